// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function is tiled by sizes that divide nothing, and prints what it does untiled.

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

func.func @interchanged(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @idle_threads(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @counters(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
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

func.func @windows(%a0: tensor<2x7x8x2xi32>, %a1: tensor<2x3x2x3xi32>, %a2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>) outs(%a2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %r : tensor<2x3x4x3xi32>
}

func.func @aligned_floordiv(%a0: tensor<3xi32>, %a1: tensor<6xi32>) -> tensor<6xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a0 : tensor<3xi32>) outs(%a1 : tensor<6xi32>) {
  ^bb0(%x0: i32, %o: i32):
    linalg.yield %x0 : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}

func.func @reversed_whole(%a0: tensor<5x3xi32>, %a1: tensor<5x3xi32>) -> tensor<5x3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (4 - i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a0 : tensor<5x3xi32>) outs(%a1 : tensor<5x3xi32>) {
  ^bb0(%x0: i32, %o: i32):
    linalg.yield %x0 : i32
  } -> tensor<5x3xi32>
  return %r : tensor<5x3xi32>
}

func.func @pad(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}

func.func @pack(%a0: tensor<7x5xi32>, %a1: tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32> {
  %nine = arith.constant 9 : i32
  %r = linalg.pack %a0 padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a1 : tensor<7x5xi32> -> tensor<3x3x2x3xi32>
  return %r : tensor<3x3x2x3xi32>
}

func.func @unpack(%a0: tensor<3x3x2x3xi32>, %a1: tensor<7x5xi32>) -> tensor<7x5xi32> {
  %r = linalg.unpack %a0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3]
      into %a1 : tensor<3x3x2x3xi32> -> tensor<7x5xi32>
  return %r : tensor<7x5xi32>
}

func.func @multi_size(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @split(%a0: tensor<?x?xi32>, %a1: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a0 : tensor<?x?xi32>) outs(%a1 : tensor<?xi32>) {
  ^bb0(%x0: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %w = arith.index_cast %ij : index to i32
    %t = arith.muli %x0, %w : i32
    %s = arith.addi %o, %t : i32
    linalg.yield %s : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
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
  %interchanged = call @interchanged(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %interchanged_flat = tensor.collapse_shape %interchanged [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%interchanged_flat) : (tensor<?xi32>) -> ()
  %idle_threads = call @idle_threads(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %idle_threads_flat = tensor.collapse_shape %idle_threads [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%idle_threads_flat) : (tensor<?xi32>) -> ()
  %c5 = arith.constant 5 : index
  %t5_1_flat = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %t5_1 = tensor.cast %t5_1_flat : tensor<?xi32> to tensor<5xi32>
  %counters = call @counters(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %counters_any = tensor.cast %counters : tensor<5xi32> to tensor<?xi32>
  call @show(%counters_any) : (tensor<?xi32>) -> ()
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
  %c3 = arith.constant 3 : index
  %t3_0_flat = call @data(%c3, %c0) : (index, index) -> tensor<?xi32>
  %t3_0 = tensor.cast %t3_0_flat : tensor<?xi32> to tensor<3xi32>
  %c6 = arith.constant 6 : index
  %t6_1_flat = call @data(%c6, %c1) : (index, index) -> tensor<?xi32>
  %t6_1 = tensor.cast %t6_1_flat : tensor<?xi32> to tensor<6xi32>
  %aligned_floordiv = call @aligned_floordiv(%t3_0, %t6_1) : (tensor<3xi32>, tensor<6xi32>) -> tensor<6xi32>
  %aligned_floordiv_any = tensor.cast %aligned_floordiv : tensor<6xi32> to tensor<?xi32>
  call @show(%aligned_floordiv_any) : (tensor<?xi32>) -> ()
  %c15 = arith.constant 15 : index
  %t5x3_0_flat = call @data(%c15, %c0) : (index, index) -> tensor<?xi32>
  %t5x3_0_sized = tensor.cast %t5x3_0_flat : tensor<?xi32> to tensor<15xi32>
  %t5x3_0 = tensor.expand_shape %t5x3_0_sized [[0, 1]] output_shape [5, 3] : tensor<15xi32> into tensor<5x3xi32>
  %t5x3_1_flat = call @data(%c15, %c1) : (index, index) -> tensor<?xi32>
  %t5x3_1_sized = tensor.cast %t5x3_1_flat : tensor<?xi32> to tensor<15xi32>
  %t5x3_1 = tensor.expand_shape %t5x3_1_sized [[0, 1]] output_shape [5, 3] : tensor<15xi32> into tensor<5x3xi32>
  %reversed_whole = call @reversed_whole(%t5x3_0, %t5x3_1) : (tensor<5x3xi32>, tensor<5x3xi32>) -> tensor<5x3xi32>
  %reversed_whole_flat = tensor.collapse_shape %reversed_whole [[0, 1]] : tensor<5x3xi32> into tensor<15xi32>
  %reversed_whole_flat_any = tensor.cast %reversed_whole_flat : tensor<15xi32> to tensor<?xi32>
  call @show(%reversed_whole_flat_any) : (tensor<?xi32>) -> ()
  %c12 = arith.constant 12 : index
  %t3x4_0_flat = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %t3x4_0_sized = tensor.cast %t3x4_0_flat : tensor<?xi32> to tensor<12xi32>
  %t3x4_0 = tensor.expand_shape %t3x4_0_sized [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %pad = call @pad(%t3x4_0) : (tensor<3x4xi32>) -> tensor<9x8xi32>
  %pad_flat = tensor.collapse_shape %pad [[0, 1]] : tensor<9x8xi32> into tensor<72xi32>
  %pad_flat_any = tensor.cast %pad_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%pad_flat_any) : (tensor<?xi32>) -> ()
  %t7x5_0_flat = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %t7x5_0_sized = tensor.cast %t7x5_0_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_0 = tensor.expand_shape %t7x5_0_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %c54 = arith.constant 54 : index
  %t3x3x2x3_1_flat = call @data(%c54, %c1) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_1_sized = tensor.cast %t3x3x2x3_1_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_1 = tensor.expand_shape %t3x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %pack = call @pack(%t7x5_0, %t3x3x2x3_1) : (tensor<7x5xi32>, tensor<3x3x2x3xi32>) -> tensor<3x3x2x3xi32>
  %pack_flat = tensor.collapse_shape %pack [[0, 1, 2, 3]] : tensor<3x3x2x3xi32> into tensor<54xi32>
  %pack_flat_any = tensor.cast %pack_flat : tensor<54xi32> to tensor<?xi32>
  call @show(%pack_flat_any) : (tensor<?xi32>) -> ()
  %t3x3x2x3_0_flat = call @data(%c54, %c0) : (index, index) -> tensor<?xi32>
  %t3x3x2x3_0_sized = tensor.cast %t3x3x2x3_0_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x2x3_0 = tensor.expand_shape %t3x3x2x3_0_sized [[0, 1, 2, 3]] output_shape [3, 3, 2, 3] : tensor<54xi32> into tensor<3x3x2x3xi32>
  %t7x5_1_flat = call @data(%c35, %c1) : (index, index) -> tensor<?xi32>
  %t7x5_1_sized = tensor.cast %t7x5_1_flat : tensor<?xi32> to tensor<35xi32>
  %t7x5_1 = tensor.expand_shape %t7x5_1_sized [[0, 1]] output_shape [7, 5] : tensor<35xi32> into tensor<7x5xi32>
  %unpack = call @unpack(%t3x3x2x3_0, %t7x5_1) : (tensor<3x3x2x3xi32>, tensor<7x5xi32>) -> tensor<7x5xi32>
  %unpack_flat = tensor.collapse_shape %unpack [[0, 1]] : tensor<7x5xi32> into tensor<35xi32>
  %unpack_flat_any = tensor.cast %unpack_flat : tensor<35xi32> to tensor<?xi32>
  call @show(%unpack_flat_any) : (tensor<?xi32>) -> ()
  %multi_size = call @multi_size(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %multi_size_flat = tensor.collapse_shape %multi_size [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%multi_size_flat) : (tensor<?xi32>) -> ()
  %t5_1_dyn = tensor.cast %t5_1 : tensor<5xi32> to tensor<?xi32>
  %split = call @split(%t5x6_0_dyn, %t5_1_dyn) : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?xi32>
  call @show(%split) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %interchanged = transform.structured.match attributes {sym_name = "interchanged"} in %root : (!op) -> !op
    transform.foreach %interchanged : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new:4 = transform.structured.tile_using_for %op tile_sizes [2, 3, 4] interchange = [2, 0, 1]
        : (!op) -> (!op, !op, !op, !op)
    }
    %idle_threads = transform.structured.match attributes {sym_name = "idle_threads"} in %root : (!op) -> !op
    transform.foreach %idle_threads : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new:2 = transform.structured.tile_using_forall %op num_threads [4, 5]
        : (!op) -> (!op, !op)
    }
    %counters = transform.structured.match attributes {sym_name = "counters"} in %root : (!op) -> !op
    transform.foreach %counters : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [2, 4]
        : (!op) -> (!op, !op, !op)
    }
    %windows = transform.structured.match attributes {sym_name = "windows"} in %root : (!op) -> !op
    transform.foreach %windows : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!op) -> !op
      %new:5 = transform.structured.tile_using_for %op tile_sizes [0, 2, 3, 0, 1, 2]
        : (!op) -> (!op, !op, !op, !op, !op)
    }
    %aligned_floordiv = transform.structured.match attributes {sym_name = "aligned_floordiv"} in %root : (!op) -> !op
    transform.foreach %aligned_floordiv : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:2 = transform.structured.tile_using_for %op tile_sizes [4]
        : (!op) -> (!op, !op)
    }
    %reversed_whole = transform.structured.match attributes {sym_name = "reversed_whole"} in %root : (!op) -> !op
    transform.foreach %reversed_whole : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2]
        : (!op) -> (!op, !op)
    }
    %pad = transform.structured.match attributes {sym_name = "pad"} in %root : (!op) -> !op
    transform.foreach %pad : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["tensor.pad"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [2, 3]
        : (!op) -> (!op, !op, !op)
    }
    %pack = transform.structured.match attributes {sym_name = "pack"} in %root : (!op) -> !op
    transform.foreach %pack : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.pack"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [2, 2]
        : (!op) -> (!op, !op, !op)
    }
    %unpack = transform.structured.match attributes {sym_name = "unpack"} in %root : (!op) -> !op
    transform.foreach %unpack : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.unpack"]} in %f : (!op) -> !op
      %new:3 = transform.structured.tile_using_for %op tile_sizes [4, 3]
        : (!op) -> (!op, !op, !op)
    }
    %multi_size = transform.structured.match attributes {sym_name = "multi_size"} in %root : (!op) -> !op
    transform.foreach %multi_size : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %s:3 = transform.structured.multitile_sizes %op {dimension = 1, target_size = 3}
        : (!op) -> !op
      %parts = transform.structured.split %op after %s#2 {dimension = 1} : !op, !op
      %part:2 = transform.split_handle %parts : (!op) -> (!op, !op)
      %low:2 = transform.structured.tile_using_for %part#0 tile_sizes [0, %s#0]
        : (!op, !op) -> (!op, !op)
      %high:2 = transform.structured.tile_using_for %part#1 tile_sizes [0, %s#1]
        : (!op, !op) -> (!op, !op)
    }
    %split = transform.structured.match attributes {sym_name = "split"} in %root : (!op) -> !op
    transform.foreach %split : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %parts = transform.structured.split %op after 4 {dimension = 1} : !op
    }
    transform.yield
  }
}
