// RUN: tessir-opt --transform-interpreter | tessir-run
// Each reduction is taken apart, and prints what it does whole. Its init counts once.

!op = !transform.any_op

func.func private @data(%count: index, %seed: index) -> tensor<?xi32> {
  %data = tensor.generate %count {
  ^bb0(%i: index):
    %n = affine.apply affine_map<(i)[s] -> ((i * 7 + s * 3 + i floordiv 5) mod 11 - 4)>(%i)[%seed]
    %e = arith.index_cast %n : index to i32
    tensor.yield %e : i32
  } : tensor<?xi32>
  return %data : tensor<?xi32>
}

func.func private @show(%flat: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %base = arith.constant 31 : i32
  %count = tensor.dim %flat, %c0 : tensor<?xi32>
  %hash = scf.for %i = %c0 to %count step %c1 iter_args(%so_far = %zero) -> i32 {
    %e = tensor.extract %flat[%i] : tensor<?xi32>
    %scaled = arith.muli %so_far, %base : i32
    %next = arith.addi %scaled, %e : i32
    scf.yield %next : i32
  }
  vector.print %hash : i32
  return
}

func.func @loop(%a0: tensor<?x?xi32>, %a1: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<?x?xi32>) outs(%a1 : tensor<?xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.maxsi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @threads(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @sizes(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<5x6xi32>) outs(%a1 : tensor<5xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.addi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @outer(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<5x6xi32>) outs(%a1 : tensor<5xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.addi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @inner(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<5x6xi32>) outs(%a1 : tensor<5xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.addi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @scaled(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<5x6xi32>) outs(%a1 : tensor<5xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.addi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @main() {
  %c30 = arith.constant 30 : index
  %c0 = arith.constant 0 : index
  %t5x6_0_flat = call @data(%c30, %c0) : (index, index) -> tensor<?xi32>
  %t5x6_0_sized = tensor.cast %t5x6_0_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_0 = tensor.expand_shape %t5x6_0_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %t5x6_0_dyn = tensor.cast %t5x6_0 : tensor<5x6xi32> to tensor<?x?xi32>
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %t5_1_flat = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %t5_1 = tensor.cast %t5_1_flat : tensor<?xi32> to tensor<5xi32>
  %t5_1_dyn = tensor.cast %t5_1 : tensor<5xi32> to tensor<?xi32>
  %loop = call @loop(%t5x6_0_dyn, %t5_1_dyn) : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?xi32>
  call @show(%loop) : (tensor<?xi32>) -> ()
  %c42 = arith.constant 42 : index
  %t6x7_1_flat = call @data(%c42, %c1) : (index, index) -> tensor<?xi32>
  %t6x7_1_sized = tensor.cast %t6x7_1_flat : tensor<?xi32> to tensor<42xi32>
  %t6x7_1 = tensor.expand_shape %t6x7_1_sized [[0, 1]] output_shape [6, 7] : tensor<42xi32> into tensor<6x7xi32>
  %t6x7_1_dyn = tensor.cast %t6x7_1 : tensor<6x7xi32> to tensor<?x?xi32>
  %c35 = arith.constant 35 : index
  %c2 = arith.constant 2 : index
  %t5x7_2_flat = call @data(%c35, %c2) : (index, index) -> tensor<?xi32>
  %t5x7_2_sized = tensor.cast %t5x7_2_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_2 = tensor.expand_shape %t5x7_2_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %t5x7_2_dyn = tensor.cast %t5x7_2 : tensor<5x7xi32> to tensor<?x?xi32>
  %threads = call @threads(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %threads_flat = tensor.collapse_shape %threads [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%threads_flat) : (tensor<?xi32>) -> ()
  %sizes = call @sizes(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %sizes_any = tensor.cast %sizes : tensor<5xi32> to tensor<?xi32>
  call @show(%sizes_any) : (tensor<?xi32>) -> ()
  %outer = call @outer(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %outer_any = tensor.cast %outer : tensor<5xi32> to tensor<?xi32>
  call @show(%outer_any) : (tensor<?xi32>) -> ()
  %inner = call @inner(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %inner_any = tensor.cast %inner : tensor<5xi32> to tensor<?xi32>
  call @show(%inner_any) : (tensor<?xi32>) -> ()
  %scaled = call @scaled(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %scaled_any = tensor.cast %scaled : tensor<5xi32> to tensor<?xi32>
  call @show(%scaled_any) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match attributes {sym_name = "loop"} in %root : (!op) -> !op
    transform.foreach %loop : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4]
        : (!op) -> (!op, !op, !op, !op)
    }
    %threads = transform.structured.match attributes {sym_name = "threads"} in %root : (!op) -> !op
    transform.foreach %threads : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new:4 = transform.structured.tile_reduction_using_forall %op by num_threads = [0, 0, 4]
        : (!op) -> (!op, !op, !op, !op)
    }
    %sizes = transform.structured.match attributes {sym_name = "sizes"} in %root : (!op) -> !op
    transform.foreach %sizes : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:4 = transform.structured.tile_reduction_using_forall %op by tile_sizes = [0, 4]
        : (!op) -> (!op, !op, !op, !op)
    }
    %outer = transform.structured.match attributes {sym_name = "outer"} in %root : (!op) -> !op
    transform.foreach %outer : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:4 = transform.structured.split_reduction %op {split_factor = 2, insert_split_dimension = 1}
        : (!op) -> (!op, !op, !op, !op)
    }
    %inner = transform.structured.match attributes {sym_name = "inner"} in %root : (!op) -> !op
    transform.foreach %inner : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:4 = transform.structured.split_reduction %op {split_factor = 3, inner_parallel}
        : (!op) -> (!op, !op, !op, !op)
    }
    %scaled = transform.structured.match attributes {sym_name = "scaled"} in %root : (!op) -> !op
    transform.foreach %scaled : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:4 = transform.structured.split_reduction %op {split_factor = 2, use_scaling_algorithm}
        : (!op) -> (!op, !op, !op, !op)
    }
    transform.yield
  }
}
