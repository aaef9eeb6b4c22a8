// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function is padded or packed, and prints what it does otherwise.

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

func.func @tiles(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @windows(%a0: tensor<2x7x8x2xi32>, %a1: tensor<2x3x2x3xi32>, %a2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>) outs(%a2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %r : tensor<2x3x4x3xi32>
}

func.func @hoisted(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @hoisted_transposed(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @packed_counters(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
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

func.func @packed_maximum(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<5x6xi32>) outs(%a1 : tensor<5xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %s = arith.minui %o, %x0 : i32
    linalg.yield %s : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @greedily(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @pack_transposed(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @lowered_pack(%a0: tensor<7x5xi32>, %a1: tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32> {
  %nine = arith.constant 9 : i32
  %r = linalg.pack %a0 padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a1 : tensor<7x5xi32> -> tensor<3x3x2x3xi32>
  return %r : tensor<3x3x2x3xi32>
}

func.func @lowered_unpack(%a0: tensor<3x3x2x3xi32>, %a1: tensor<7x5xi32>) -> tensor<7x5xi32> {
  %r = linalg.unpack %a0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3]
      into %a1 : tensor<3x3x2x3xi32> -> tensor<7x5xi32>
  return %r : tensor<7x5xi32>
}

func.func @main() {
  %c30 = arith.constant 30 : index
  %c0 = arith.constant 0 : index
  %t5x6_0_flat = call @data(%c30, %c0) : (index, index) -> tensor<?xi32>
  %t5x6_0_sized = tensor.cast %t5x6_0_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_0 = tensor.expand_shape %t5x6_0_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %t5x6_0_dyn = tensor.cast %t5x6_0 : tensor<5x6xi32> to tensor<?x?xi32>
  %c42 = arith.constant 42 : index
  %c1 = arith.constant 1 : index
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
  %tiles = call @tiles(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %tiles_flat = tensor.collapse_shape %tiles [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%tiles_flat) : (tensor<?xi32>) -> ()
  %c224 = arith.constant 224 : index
  %t2x7x8x2_0_flat = call @data(%c224, %c0) : (index, index) -> tensor<?xi32>
  %t2x7x8x2_0_sized = tensor.cast %t2x7x8x2_0_flat : tensor<?xi32> to tensor<224xi32>
  %t2x7x8x2_0 = tensor.expand_shape %t2x7x8x2_0_sized [[0, 1, 2, 3]] output_shape [2, 7, 8, 2] : tensor<224xi32> into tensor<2x7x8x2xi32>
  %c36 = arith.constant 36 : index
  %t2x3x2x3_1_flat = call @data(%c36, %c1) : (index, index) -> tensor<?xi32>
  %t2x3x2x3_1_sized = tensor.cast %t2x3x2x3_1_flat : tensor<?xi32> to tensor<36xi32>
  %t2x3x2x3_1 = tensor.expand_shape %t2x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [2, 3, 2, 3] : tensor<36xi32> into tensor<2x3x2x3xi32>
  %c72 = arith.constant 72 : index
  %t2x3x4x3_2_flat = call @data(%c72, %c2) : (index, index) -> tensor<?xi32>
  %t2x3x4x3_2_sized = tensor.cast %t2x3x4x3_2_flat : tensor<?xi32> to tensor<72xi32>
  %t2x3x4x3_2 = tensor.expand_shape %t2x3x4x3_2_sized [[0, 1, 2, 3]] output_shape [2, 3, 4, 3] : tensor<72xi32> into tensor<2x3x4x3xi32>
  %windows = call @windows(%t2x7x8x2_0, %t2x3x2x3_1, %t2x3x4x3_2) : (tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>, tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  %windows_flat = tensor.collapse_shape %windows [[0, 1, 2, 3]] : tensor<2x3x4x3xi32> into tensor<72xi32>
  %windows_flat_any = tensor.cast %windows_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%windows_flat_any) : (tensor<?xi32>) -> ()
  %hoisted = call @hoisted(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %hoisted_flat = tensor.collapse_shape %hoisted [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %hoisted_flat_any = tensor.cast %hoisted_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%hoisted_flat_any) : (tensor<?xi32>) -> ()
  %hoisted_transposed = call @hoisted_transposed(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %hoisted_transposed_flat = tensor.collapse_shape %hoisted_transposed [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %hoisted_transposed_flat_any = tensor.cast %hoisted_transposed_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%hoisted_transposed_flat_any) : (tensor<?xi32>) -> ()
  %c5 = arith.constant 5 : index
  %t5_1_flat = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %t5_1 = tensor.cast %t5_1_flat : tensor<?xi32> to tensor<5xi32>
  %packed_counters = call @packed_counters(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %packed_counters_any = tensor.cast %packed_counters : tensor<5xi32> to tensor<?xi32>
  call @show(%packed_counters_any) : (tensor<?xi32>) -> ()
  %packed_maximum = call @packed_maximum(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %packed_maximum_any = tensor.cast %packed_maximum : tensor<5xi32> to tensor<?xi32>
  call @show(%packed_maximum_any) : (tensor<?xi32>) -> ()
  %greedily = call @greedily(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %greedily_flat = tensor.collapse_shape %greedily [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%greedily_flat) : (tensor<?xi32>) -> ()
  %pack_transposed = call @pack_transposed(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %pack_transposed_flat = tensor.collapse_shape %pack_transposed [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %pack_transposed_flat_any = tensor.cast %pack_transposed_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%pack_transposed_flat_any) : (tensor<?xi32>) -> ()
  %t7x5_0_flat = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %t7x5_0_sized = tensor.cast %t7x5_0_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_0 = tensor.expand_shape %t7x5_0_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %c54 = arith.constant 54 : index
  %t3x3x2x3_1_flat = call @data(%c54, %c1) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_1_sized = tensor.cast %t3x3x2x3_1_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_1 = tensor.expand_shape %t3x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %lowered_pack = call @lowered_pack(%t7x5_0, %t3x3x2x3_1) : (tensor<7x5xi32>, tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32>
  %lowered_pack_flat = tensor.collapse_shape %lowered_pack [[0, 1, 2, 3]] : tensor<3x3x2x3xi32> into tensor<54xi32>
  %lowered_pack_flat_any = tensor.cast %lowered_pack_flat : tensor<54xi32> to tensor<?xi32>
  call @show(%lowered_pack_flat_any) : (tensor<?xi32>) -> ()
  %t3x3x2x3_0_flat = call @data(%c54, %c0) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_0_sized = tensor.cast %t3x3x2x3_0_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_0 = tensor.expand_shape %t3x3x2x3_0_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %t7x5_1_flat = call @data(%c35, %c1) : (index, index) -> tensor<?xi32>
  %t7x5_1_sized = tensor.cast %t7x5_1_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_1 = tensor.expand_shape %t7x5_1_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %lowered_unpack = call @lowered_unpack(%t3x3x2x3_0, %t7x5_1) : (tensor<3x3x2x3xi32>, tensor<7x5xi32>) -> tensor<7x5xi32>
  %lowered_unpack_flat = tensor.collapse_shape %lowered_unpack [[0, 1]] : tensor<7x5xi32> into tensor<35xi32>
  %lowered_unpack_flat_any = tensor.cast %lowered_unpack_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%lowered_unpack_flat_any) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %tiles = transform.structured.match attributes {sym_name = "tiles"} in %root : (!op) -> !op
    transform.foreach %tiles : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %t:4 = transform.structured.tile_using_for %op tile_sizes [2, 3, 4]
        : (!op) -> (!op, !op, !op, !op)
      %new:3 = transform.structured.pad %t#0 pad_to_multiple_of [1, 2, 1] {padding_dimensions = [0, 1, 2]}
        : (!op) -> (!op, !op, !op)
    }
    %windows = transform.structured.match attributes {sym_name = "windows"} in %root : (!op) -> !op
    transform.foreach %windows : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!op) -> !op
      %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [0, 2, 3, 0, 0, 0, 4] pad_to_multiple_of
        : (!op) -> (!op, !op)
    }
    %hoisted = transform.structured.match attributes {sym_name = "hoisted"} in %root : (!op) -> !op
    transform.foreach %hoisted : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %t:4 = transform.structured.tile_using_for %op tile_sizes [2, 3, 4]
        : (!op) -> (!op, !op, !op, !op)
      %p:3 = transform.structured.pad %t#0 {padding_dimensions = [0, 1, 2], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
      %pad = transform.get_producer_of_operand %p#0[0] : (!op) -> !op
      %new = transform.structured.hoist_pad %pad by 3 loops
        : (!op) -> !op
    }
    %hoisted_transposed = transform.structured.match attributes {sym_name = "hoisted_transposed"} in %root : (!op) -> !op
    transform.foreach %hoisted_transposed : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %t:4 = transform.structured.tile_using_for %op tile_sizes [2, 3, 4]
        : (!op) -> (!op, !op, !op, !op)
      %p:3 = transform.structured.pad %t#0 {padding_dimensions = [0, 1, 2], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
      %pad = transform.get_producer_of_operand %p#0[1] : (!op) -> !op
      %new = transform.structured.hoist_pad %pad by 2 loops, transpose by [1, 0]
        : (!op) -> !op
    }
    %packed_counters = transform.structured.match attributes {sym_name = "packed_counters"} in %root : (!op) -> !op
    transform.foreach %packed_counters : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new = transform.structured.pack %op packed_sizes = [2, 4]
        : (!op) -> !op
    }
    %packed_maximum = transform.structured.match attributes {sym_name = "packed_maximum"} in %root : (!op) -> !op
    transform.foreach %packed_maximum : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new = transform.structured.pack %op packed_sizes = [0, 4]
        : (!op) -> !op
    }
    %greedily = transform.structured.match attributes {sym_name = "greedily"} in %root : (!op) -> !op
    transform.foreach %greedily : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0, 4]
        matmul_padded_sizes_next_multiple_of = [0, 4, 0] matmul_inner_dims_order = [1, 2, 0]
        : (!op) -> !op
    }
    %pack_transposed = transform.structured.match attributes {sym_name = "pack_transposed"} in %root : (!op) -> !op
    transform.foreach %pack_transposed : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %p = transform.structured.pack %op packed_sizes = [2, 3, 4]
        : (!op) -> !op
      %u = transform.get_consumers_of_result %p[0] : (!op) -> !op
      %new:3 = transform.structured.pack_transpose %u with_compute_op(%p) outer_perm = [1, 0] inner_perm = [1, 0]
        : (!op, !op) -> (!op, !op, !op)
    }
    %lowered_pack = transform.structured.match attributes {sym_name = "lowered_pack"} in %root : (!op) -> !op
    transform.foreach %lowered_pack : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.pack"]} in %f : (!op) -> !transform.op<"linalg.pack">
      %new:3 = transform.structured.lower_pack %op : (!transform.op<"linalg.pack">)
        -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    }
    %lowered_unpack = transform.structured.match attributes {sym_name = "lowered_unpack"} in %root : (!op) -> !op
    transform.foreach %lowered_unpack : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.unpack"]} in %f : (!op) -> !transform.op<"linalg.unpack">
      %new:4 = transform.structured.lower_unpack %op : (!transform.op<"linalg.unpack">)
        -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
            !transform.op<"tensor.extract_slice">)
    }
    transform.yield
  }
}
