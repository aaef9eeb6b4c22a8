// RUN: tessir-opt --transform-interpreter | tessir-run
// Full tiles are used for the sum, whose zeros add nothing, and not for the minimum. The threads of a reduction are one.

!op = !transform.any_op
#all = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>

memref.global "private" constant @numbers : memref<5xi32> = dense<[7, 3, 9, 4, 5]>

func.func @main() {
  %numbers = memref.get_global @numbers : memref<5xi32>
  %start = arith.constant 100 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %start, %total[] : memref<i32>
  linalg.generic {indexing_maps = [#all, #none], iterator_types = ["reduction"]}
      ins(%numbers : memref<5xi32>) outs(%total : memref<i32>) {
  ^bb0(%x: i32, %so_far: i32):
    %next = arith.addi %so_far, %x : i32
    linalg.yield %next : i32
  }
  %sum = memref.load %total[] : memref<i32>
  vector.print %sum : i32
  linalg.generic {indexing_maps = [#all, #none], iterator_types = ["reduction"]}
      ins(%numbers : memref<5xi32>) outs(%total : memref<i32>) {
  ^bb0(%x: i32, %so_far: i32):
    %next = arith.minsi %so_far, %x : i32
    linalg.yield %next : i32
  }
  %least = memref.load %total[] : memref<i32>
  vector.print %least : i32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %ops = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %whole, %forall = transform.structured.tile_using_forall %ops num_threads [2] : (!op) -> (!op, !op)
    %tiled, %loop = transform.structured.tile_using_for %whole tile_sizes [3] : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tiled {operands_to_promote = [0], use_full_tiles_by_default} : (!op) -> !op
    %loops = transform.structured.convert_to_loops %promoted : (!op) -> !op
    transform.yield
  }
}
