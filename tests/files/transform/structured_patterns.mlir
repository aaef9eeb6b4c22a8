// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function is rewritten by patterns or gets other destinations, and prints what it does as written.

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

func.func @transposed_pack(%a0: tensor<5x7xi32>, %a1: tensor<7x5xi32>, %a2: tensor<3x3x2x3xi32>, %a3: tensor<3x3x3x2xi32>) -> tensor<3x3x3x2xi32> {
  %nine = arith.constant 9 : i32
  %t = linalg.transpose ins(%a0 : tensor<5x7xi32>) outs(%a1 : tensor<7x5xi32>) permutation = [1, 0]
  %p = linalg.pack %t padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a2 : tensor<7x5xi32> -> tensor<3x3x2x3xi32>
  %r = linalg.transpose ins(%p : tensor<3x3x2x3xi32>) outs(%a3 : tensor<3x3x3x2xi32>) permutation = [1, 0, 3, 2]
  return %r : tensor<3x3x3x2xi32>
}

func.func @transposed_unpack(%a0: tensor<3x3x3x2xi32>, %a1: tensor<3x3x2x3xi32>, %a2: tensor<7x5xi32>, %a3: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %t = linalg.transpose ins(%a0 : tensor<3x3x3x2xi32>) outs(%a1 : tensor<3x3x2x3xi32>) permutation = [1, 0, 3, 2]
  %u = linalg.unpack %t outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3]
      into %a2 : tensor<3x3x2x3xi32> -> tensor<7x5xi32>
  %r = linalg.transpose ins(%u : tensor<7x5xi32>) outs(%a3 : tensor<5x7xi32>) permutation = [1, 0]
  return %r : tensor<5x7xi32>
}

func.func @pad_and_slice(%a0: tensor<7x5xi32>, %a1: tensor<3x3x2x3xi32>, %a2: tensor<9x6xi32>) -> tensor<8x5xi32> {
  %nine = arith.constant 9 : i32
  %q = tensor.pad %a0 low[0, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<7x5xi32> to tensor<9x6xi32>
  %p = linalg.pack %q padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a1 : tensor<9x6xi32> -> tensor<3x3x2x3xi32>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3]
      into %a2 : tensor<3x3x2x3xi32> -> tensor<9x6xi32>
  %r = tensor.extract_slice %u[0, 0] [8, 5] [1, 1] : tensor<9x6xi32> to tensor<8x5xi32>
  return %r : tensor<8x5xi32>
}

func.func @one_tile(%a0: tensor<7x5xi32>, %a1: tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32> {
  %nine = arith.constant 9 : i32
  %r = linalg.pack %a0 padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a1 : tensor<7x5xi32> -> tensor<3x3x2x3xi32>
  return %r : tensor<3x3x2x3xi32>
}

func.func @units(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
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

func.func @unit_slices(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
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

func.func @sum(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %zeros = arith.constant dense<0> : tensor<5x7xi32>
  %p = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%zeros : tensor<5x7xi32>) -> tensor<5x7xi32>
  %r = linalg.add ins(%a2, %p : tensor<5x7xi32>, tensor<5x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @unread_init(%a0: tensor<5x6xi32>, %a1: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %e = tensor.empty() : tensor<5x6xi32>
  %sq = linalg.mul ins(%a0, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%e : tensor<5x6xi32>) -> tensor<5x6xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%sq, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%a1 : tensor<5x6xi32>) {
  ^bb0(%x0: i32, %x1: i32, %o: i32):
    %s = arith.subi %x0, %x1 : i32
    linalg.yield %s : i32
  } -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

func.func @copied(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @continuous(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @round_trip(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @replaced(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}

func.func @threads(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}

func.func @main() {
  %c35 = arith.constant 35 : index
  %c0 = arith.constant 0 : index
  %t5x7_0_flat = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %t5x7_0_sized = tensor.cast %t5x7_0_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_0 = tensor.expand_shape %t5x7_0_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %c1 = arith.constant 1 : index
  %t7x5_1_flat = call @data(%c35, %c1) : (index, index) -> tensor<?xi32>
  %t7x5_1_sized = tensor.cast %t7x5_1_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_1 = tensor.expand_shape %t7x5_1_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %c54 = arith.constant 54 : index
  %c2 = arith.constant 2 : index
  %t3x3x2x3_2_flat = call @data(%c54, %c2) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_2_sized = tensor.cast %t3x3x2x3_2_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_2 = tensor.expand_shape %t3x3x2x3_2_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %c3 = arith.constant 3 : index
  %t3x3x3x2_3_flat = call @data(%c54, %c3) : (index, index) -> tensor<?xi32>
  %t3x3x3x2_3_sized = tensor.cast %t3x3x3x2_3_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x3x2_3 = tensor.expand_shape %t3x3x3x2_3_sized [[0, 1, 2, 3]] output_shape [3, 3, 3, 2] : tensor<54xi32> into tensor<3x3x3x2xi32>
  %transposed_pack = call @transposed_pack(%t5x7_0, %t7x5_1, %t3x3x2x3_2, %t3x3x3x2_3) : (tensor<5x7xi32>, tensor<7x5xi32>, tensor<3x3x2x3xi32>, tensor<3x3x3x2xi32>) -> tensor<3x3x3x2xi32>
  %transposed_pack_flat = tensor.collapse_shape %transposed_pack [[0, 1, 2, 3]] : tensor<3x3x3x2xi32> into tensor<54xi32>
  %transposed_pack_flat_any = tensor.cast %transposed_pack_flat : tensor<54xi32> to tensor<?xi32>
  call @show(%transposed_pack_flat_any) : (tensor<?xi32>) -> ()
  %t3x3x3x2_0_flat = call @data(%c54, %c0) : (index, index) -> tensor<?xi32>
  %t3x3x3x2_0_sized = tensor.cast %t3x3x3x2_0_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x3x2_0 = tensor.expand_shape %t3x3x3x2_0_sized [[0, 1, 2, 3]] output_shape [3, 3, 3, 2] : tensor<54xi32> into tensor<3x3x3x2xi32>
  %t3x3x2x3_1_flat = call @data(%c54, %c1) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_1_sized = tensor.cast %t3x3x2x3_1_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_1 = tensor.expand_shape %t3x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %t7x5_2_flat = call @data(%c35, %c2) : (index, index) -> tensor<?xi32>
  %t7x5_2_sized = tensor.cast %t7x5_2_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_2 = tensor.expand_shape %t7x5_2_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %t5x7_3_flat = call @data(%c35, %c3) : (index, index) -> tensor<?xi32>
  %t5x7_3_sized = tensor.cast %t5x7_3_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_3 = tensor.expand_shape %t5x7_3_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %transposed_unpack = call @transposed_unpack(%t3x3x3x2_0, %t3x3x2x3_1, %t7x5_2, %t5x7_3) : (tensor<3x3x3x2xi32>, tensor<3x3x2x3xi32>, tensor<7x5xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %transposed_unpack_flat = tensor.collapse_shape %transposed_unpack [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %transposed_unpack_flat_any = tensor.cast %transposed_unpack_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%transposed_unpack_flat_any) : (tensor<?xi32>) -> ()
  %t7x5_0_flat = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %t7x5_0_sized = tensor.cast %t7x5_0_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_0 = tensor.expand_shape %t7x5_0_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %t9x6_2_flat = call @data(%c54, %c2) : (index, index) -> tensor<?xi32>
  %t9x6_2_sized = tensor.cast %t9x6_2_flat : tensor<?xi32> to tensor<54xi32>
  %t9x6_2 = tensor.expand_shape %t9x6_2_sized [[0, 1]] output_shape [9, 6] : tensor<54xi32> into tensor<9x6xi32>
  %pad_and_slice = call @pad_and_slice(%t7x5_0, %t3x3x2x3_1, %t9x6_2) : (tensor<7x5xi32>, tensor<3x3x2x3xi32>, tensor<9x6xi32>) -> tensor<8x5xi32>
  %pad_and_slice_flat = tensor.collapse_shape %pad_and_slice [[0, 1]] : tensor<8x5xi32> into tensor<40xi32>
  %pad_and_slice_flat_any = tensor.cast %pad_and_slice_flat : tensor<40xi32> to tensor<?xi32>
  call @show(%pad_and_slice_flat_any) : (tensor<?xi32>) -> ()
  %one_tile = call @one_tile(%t7x5_0, %t3x3x2x3_1) : (tensor<7x5xi32>, tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32>
  %one_tile_flat = tensor.collapse_shape %one_tile [[0, 1, 2, 3]] : tensor<3x3x2x3xi32> into tensor<54xi32>
  %one_tile_flat_any = tensor.cast %one_tile_flat : tensor<54xi32> to tensor<?xi32>
  call @show(%one_tile_flat_any) : (tensor<?xi32>) -> ()
  %c30 = arith.constant 30 : index
  %t5x6_0_flat = call @data(%c30, %c0) : (index, index) -> tensor<?xi32>
  %t5x6_0_sized = tensor.cast %t5x6_0_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_0 = tensor.expand_shape %t5x6_0_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %c5 = arith.constant 5 : index
  %t5_1_flat = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %t5_1 = tensor.cast %t5_1_flat : tensor<?xi32> to tensor<5xi32>
  %units = call @units(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %units_any = tensor.cast %units : tensor<5xi32> to tensor<?xi32>
  call @show(%units_any) : (tensor<?xi32>) -> ()
  %unit_slices = call @unit_slices(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %unit_slices_any = tensor.cast %unit_slices : tensor<5xi32> to tensor<?xi32>
  call @show(%unit_slices_any) : (tensor<?xi32>) -> ()
  %c42 = arith.constant 42 : index
  %t6x7_1_flat = call @data(%c42, %c1) : (index, index) -> tensor<?xi32>
  %t6x7_1_sized = tensor.cast %t6x7_1_flat : tensor<?xi32> to tensor<42xi32>
  %t6x7_1 = tensor.expand_shape %t6x7_1_sized [[0, 1]] output_shape [6, 7] : tensor<42xi32> into tensor<6x7xi32>
  %t5x7_2_flat = call @data(%c35, %c2) : (index, index) -> tensor<?xi32>
  %t5x7_2_sized = tensor.cast %t5x7_2_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_2 = tensor.expand_shape %t5x7_2_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %sum = call @sum(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %sum_flat = tensor.collapse_shape %sum [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %sum_flat_any = tensor.cast %sum_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%sum_flat_any) : (tensor<?xi32>) -> ()
  %t5x6_1_flat = call @data(%c30, %c1) : (index, index) -> tensor<?xi32>
  %t5x6_1_sized = tensor.cast %t5x6_1_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_1 = tensor.expand_shape %t5x6_1_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %unread_init = call @unread_init(%t5x6_0, %t5x6_1) : (tensor<5x6xi32>, tensor<5x6xi32>) -> tensor<5x6xi32>
  %unread_init_flat = tensor.collapse_shape %unread_init [[0, 1]] : tensor<5x6xi32> into tensor<30xi32>
  %unread_init_flat_any = tensor.cast %unread_init_flat : tensor<30xi32> to tensor<?xi32>
  call @show(%unread_init_flat_any) : (tensor<?xi32>) -> ()
  %t5x6_0_dyn = tensor.cast %t5x6_0 : tensor<5x6xi32> to tensor<?x?xi32>
  %t6x7_1_dyn = tensor.cast %t6x7_1 : tensor<6x7xi32> to tensor<?x?xi32>
  %t5x7_2_dyn = tensor.cast %t5x7_2 : tensor<5x7xi32> to tensor<?x?xi32>
  %copied = call @copied(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %copied_flat = tensor.collapse_shape %copied [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%copied_flat) : (tensor<?xi32>) -> ()
  %continuous = call @continuous(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %continuous_flat = tensor.collapse_shape %continuous [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%continuous_flat) : (tensor<?xi32>) -> ()
  %round_trip = call @round_trip(%t5x6_0, %t6x7_1, %t5x7_2) : (tensor<5x6xi32>, tensor<6x7xi32>, tensor<5x7xi32>) -> tensor<5x7xi32>
  %round_trip_flat = tensor.collapse_shape %round_trip [[0, 1]] : tensor<5x7xi32> into tensor<35xi32>
  %round_trip_flat_any = tensor.cast %round_trip_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%round_trip_flat_any) : (tensor<?xi32>) -> ()
  %c12 = arith.constant 12 : index
  %t3x4_0_flat = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %t3x4_0_sized = tensor.cast %t3x4_0_flat : tensor<?xi32> to tensor<12xi32>
  %t3x4_0 = tensor.expand_shape %t3x4_0_sized [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %replaced = call @replaced(%t3x4_0) : (tensor<3x4xi32>) -> tensor<9x8xi32>
  %replaced_flat = tensor.collapse_shape %replaced [[0, 1]] : tensor<9x8xi32> into tensor<72xi32>
  %replaced_flat_any = tensor.cast %replaced_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%replaced_flat_any) : (tensor<?xi32>) -> ()
  %threads = call @threads(%t3x4_0) : (tensor<3x4xi32>) -> tensor<9x8xi32>
  %threads_flat = tensor.collapse_shape %threads [[0, 1]] : tensor<9x8xi32> into tensor<72xi32>
  %threads_flat_any = tensor.cast %threads_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%threads_flat_any) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %transposed_pack = transform.structured.match attributes {sym_name = "transposed_pack"} in %root : (!op) -> !op
    transform.foreach %transposed_pack : !op {
    ^bb0(%f: !op):
      transform.apply_patterns to %f {
        transform.apply_patterns.tensor.fold_into_pack_and_unpack
      } : !op
    }
    %transposed_unpack = transform.structured.match attributes {sym_name = "transposed_unpack"} in %root : (!op) -> !op
    transform.foreach %transposed_unpack : !op {
    ^bb0(%f: !op):
      transform.apply_patterns to %f {
        transform.apply_patterns.tensor.fold_into_pack_and_unpack
      } : !op
    }
    %pad_and_slice = transform.structured.match attributes {sym_name = "pad_and_slice"} in %root : (!op) -> !op
    transform.foreach %pad_and_slice : !op {
    ^bb0(%f: !op):
      transform.apply_patterns to %f {
        transform.apply_patterns.tensor.fold_into_pack_and_unpack
      } : !op
    }
    %one_tile = transform.structured.match attributes {sym_name = "one_tile"} in %root : (!op) -> !op
    transform.foreach %one_tile : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.pack"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [1, 1]
        : (!op) -> (!op, !op, !op)
      transform.apply_patterns to %f {
        transform.apply_patterns.linalg.decompose_pack_unpack
        transform.apply_patterns.linalg.decompose_pad
        transform.apply_patterns.linalg.tiling_canonicalization
      } : !op
    }
    %units = transform.structured.match attributes {sym_name = "units"} in %root : (!op) -> !op
    transform.foreach %units : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [1, 4]
        : (!op) -> (!op, !op, !op)
      transform.apply_patterns to %f {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
        transform.apply_patterns.linalg.erase_unnecessary_inputs
      } : !op
    }
    %unit_slices = transform.structured.match attributes {sym_name = "unit_slices"} in %root : (!op) -> !op
    transform.foreach %unit_slices : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [1, 4]
        : (!op) -> (!op, !op, !op)
      transform.apply_patterns to %f {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
      } : !op
    }
    %sum = transform.structured.match attributes {sym_name = "sum"} in %root : (!op) -> !op
    transform.foreach %sum : !op {
    ^bb0(%f: !op):
      transform.apply_patterns to %f {
        transform.apply_patterns.linalg.fold_add_into_dest
      } : !op
    }
    %unread_init = transform.structured.match attributes {sym_name = "unread_init"} in %root : (!op) -> !op
    transform.foreach %unread_init : !op {
    ^bb0(%f: !op):
      transform.structured.eliminate_empty_tensors %f : !op
    }
    %copied = transform.structured.match attributes {sym_name = "copied"} in %root : (!op) -> !op
    transform.foreach %copied : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %init = transform.get_operand %op[2] : (!op) -> !transform.any_value
      %own = transform.structured.promote_tensor %init : !transform.any_value
      %new = transform.structured.scalarize %op
        : (!op) -> !op
      %insert = transform.structured.match ops{["tensor.insert_slice"]} in %f : (!op) -> !op
      %copy = transform.structured.insert_slice_to_copy %insert
        : (!op) -> !op
    }
    %continuous = transform.structured.match attributes {sym_name = "continuous"} in %root : (!op) -> !op
    transform.foreach %continuous : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %s:2 = transform.structured.continuous_tile_sizes %op {dimension = 1, target_size = 5}
        : (!op) -> !op
      %parts = transform.structured.split %op after %s#1 {dimension = 1, multiway} : !op, !op
    }
    %round_trip = transform.structured.match attributes {sym_name = "round_trip"} in %root : (!op) -> !op
    transform.foreach %round_trip : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %g = transform.structured.generalize %op
        : (!op) -> !op
      %new = transform.structured.specialize %g
        : (!op) -> !op
    }
    %replaced = transform.structured.match attributes {sym_name = "replaced"} in %root : (!op) -> !op
    transform.foreach %replaced : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["tensor.pad"]} in %f : (!op) -> !op
      %old = transform.structured.match ops{["arith.constant"]} in %f : (!op) -> !op
      %new = transform.structured.replace %old {
        %same = arith.constant {new} 9 : i32
      } : (!op) -> !op
    }
    %threads = transform.structured.match attributes {sym_name = "threads"} in %root : (!op) -> !op
    transform.foreach %threads : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["tensor.pad"]} in %f : (!op) -> !op
      %new:2 = transform.structured.gpu.map_copy_to_threads %op total_num_threads = 32 desired_bit_alignment = 128
        : (!op) -> (!op, !op)
    }
    transform.yield
  }
}
