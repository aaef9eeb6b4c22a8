// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function prints what it does unfused. A fill is not repeated for each tile of a reduction.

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

func.func @parallel(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %nine = arith.constant 9 : i32
  %fill = linalg.fill ins(%nine : i32) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  %sq = linalg.mul ins(%a0, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%a0 : tensor<5x6xi32>) -> tensor<5x6xi32>
  %r = linalg.matmul ins(%sq, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%fill : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @reduction(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %nine = arith.constant 9 : i32
  %fill = linalg.fill ins(%nine : i32) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  %sq = linalg.mul ins(%a0, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%a0 : tensor<5x6xi32>) -> tensor<5x6xi32>
  %r = linalg.matmul ins(%sq, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%fill : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @into_forall(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %nine = arith.constant 9 : i32
  %fill = linalg.fill ins(%nine : i32) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  %sq = linalg.mul ins(%a0, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%a0 : tensor<5x6xi32>) -> tensor<5x6xi32>
  %r = linalg.matmul ins(%sq, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%fill : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @main() {
  %c30 = arith.constant 30 : index
  %c0 = arith.constant 0 : index
  %t5x6_0_flat = call @data(%c30, %c0) : (index, index) -> tensor<?xi32>
  %t5x6_0_sized = tensor.cast %t5x6_0_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_0 = tensor.expand_shape %t5x6_0_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %c42 = arith.constant 42 : index
  %c1 = arith.constant 1 : index
  %t6x7_1_flat = call @data(%c42, %c1) : (index, index) -> tensor<?xi32>
  %t6x7_1_sized = tensor.cast %t6x7_1_flat : tensor<?xi32> to tensor<42xi32>
  %t6x7_1 = tensor.expand_shape %t6x7_1_sized [[0, 1]] output_shape [6, 7] : tensor<42xi32> into tensor<6x7xi32>
  %c35 = arith.constant 35 : index
  %c2 = arith.constant 2 : index
  %t5x7_2_flat = call @data(%c35, %c2) : (index, index) -> tensor<?xi32>
  %t5x7_2_sized = tensor.cast %t5x7_2_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_2 = tensor.expand_shape %t5x7_2_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %parallel = call @parallel(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %parallel_flat = tensor.collapse_shape %parallel [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %parallel_flat_any = tensor.cast %parallel_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%parallel_flat_any) : (tensor<?xi32>) -> ()
  %reduction = call @reduction(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %reduction_flat = tensor.collapse_shape %reduction [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %reduction_flat_any = tensor.cast %reduction_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%reduction_flat_any) : (tensor<?xi32>) -> ()
  %into_forall = call @into_forall(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %into_forall_flat = tensor.collapse_shape %into_forall [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %into_forall_flat_any = tensor.cast %into_forall_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%into_forall_flat_any) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %parallel = transform.structured.match attributes {sym_name = "parallel"} in %root : (!op) -> !op
    transform.foreach %parallel : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new:3 = transform.structured.fuse %op tile_sizes [2, 3]
        : (!op) -> (!op, !op, !op)
    }
    %reduction = transform.structured.match attributes {sym_name = "reduction"} in %root : (!op) -> !op
    transform.foreach %reduction : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new:3 = transform.structured.fuse %op tile_sizes [2, 0, 4]
        : (!op) -> (!op, !op, !op)
    }
    %into_forall = transform.structured.match attributes {sym_name = "into_forall"} in %root : (!op) -> !op
    transform.foreach %into_forall : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %t:2 = transform.structured.tile_using_forall %op tile_sizes [2, 3]
        : (!op) -> (!op, !op)
      %all = transform.structured.match ops{["linalg.fill", "linalg.mul"]} in %f
        : (!op) -> !op
      %new:2 = transform.structured.fuse_into_containing_op %all into %t#1
        : (!op, !op) -> (!op, !op)
    }
    transform.yield
  }
}
