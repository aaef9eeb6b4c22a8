// RUN: tessir-opt --transform-interpreter

func.func @f(%m: memref<4x40xf32>, %x: f32) {
  scf.forall (%i) in (4) {
    scf.forall (%j) in (40) {
      memref.store %x, %m[%i, %j] : memref<4x40xf32>
    } {mapping = [#gpu.thread<x>]}
    scf.forall (%j, %k) in (2, 3) {
      %place = affine.apply affine_map<(j, k) -> (j * 3 + k)>(%j, %k)
      %old = memref.load %m[%i, %place] : memref<4x40xf32>
      %new = arith.addf %old, %x : f32
      memref.store %new, %m[%i, %place] : memref<4x40xf32>
    } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
  } {mapping = [#gpu.block<x>]}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [64, 2, 1] : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %mapped {
      transform.apply_patterns.gpu.eliminate_barriers
    } : !transform.any_op
    transform.yield
  }
}
