// RUN: tessir-opt --scf-for-loop-canonicalization
func.func @tiles(%t: tensor<?xf32>, %n: index, %x: f32, %m: memref<?xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %0 = scf.for %i = %c0 to %c16 step %c4 iter_args(%carried = %t) -> tensor<?xf32> {
    %always_full = affine.min affine_map<(i) -> (4, 16 - i)>(%i)
    %last_is_short = affine.min affine_map<(i) -> (4, 15 - i)>(%i)
    %size = tensor.dim %carried, %c0 : tensor<?xf32>
    memref.store %always_full, %m[%last_is_short] : memref<?xindex>
    %next = tensor.insert %x into %carried[%size] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  return %size : index
}
