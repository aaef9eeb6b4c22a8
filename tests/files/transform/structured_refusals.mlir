// RUN-FAIL: tessir-opt --transform-interpreter --split-input-file
// Each of these would change what the function computes.

func.func @reversed(%a0: tensor<6xi32>, %a1: tensor<6xi32>) -> tensor<6xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (5 - i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a0 : tensor<6xi32>) outs(%a1 : tensor<6xi32>) {
  ^bb0(%x0: i32, %o: i32):
    linalg.yield %x0 : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @inside_a_pair(%a0: tensor<3xi32>, %a1: tensor<6xi32>) -> tensor<6xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a0 : tensor<3xi32>) outs(%a1 : tensor<6xi32>) {
  ^bb0(%x0: i32, %o: i32):
    linalg.yield %x0 : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @softmax_axis(%a0: tensor<2x4xf32>, %a1: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %r = linalg.softmax dimension(1) ins(%a0 : tensor<2x4xf32>) outs(%a1 : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.tile_using_for %op tile_sizes [1, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @ordered_tiles(%a0: tensor<4x4xi32>, %a1: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%a0 : tensor<4x4xi32>) outs(%a1 : tensor<i32>) {
  ^bb0(%x0: i32, %o: i32):
    %d = arith.addi %o, %o : i32
    %s = arith.addi %d, %x0 : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @ordered_loops(%a0: tensor<4x4xi32>, %a1: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%a0 : tensor<4x4xi32>) outs(%a1 : tensor<i32>) {
  ^bb0(%x0: i32, %o: i32):
    %d = arith.addi %o, %o : i32
    %s = arith.addi %d, %x0 : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %f : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.interchange %op iterator_interchange = [1, 0]
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @no_combiner(%a0: tensor<4x4xi32>, %a1: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%a0 : tensor<4x4xi32>) outs(%a1 : tensor<i32>) {
  ^bb0(%x0: i32, %o: i32):
    %d = arith.addi %o, %o : i32
    %s = arith.addi %d, %x0 : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [2, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @racing_threads(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.fuse %op tile_sizes [0, 0, 2] {use_forall}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @padded_with_ones(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [2], padding_values = [1 : i32, 1 : i32]}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @padded_too_little(%a0: tensor<5x6xi32>, %a1: tensor<6x7xi32>, %a2: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<5x6xi32>, tensor<6x7xi32>) outs(%a2 : tensor<5x7xi32>) -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @divided_by_padding(%a0: tensor<5xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.div ins(%a0, %a1 : tensor<5xi32>, tensor<5xi32>) outs(%a0 : tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.div"]} in %f : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @packed_window(%a0: tensor<2x7x8x2xi32>, %a1: tensor<2x3x2x3xi32>, %a2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>) outs(%a2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %r : tensor<2x3x4x3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.pack %op packed_sizes = [0, 2, 0, 0, 0, 0, 0]
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @returned_stack(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%f: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %f : (!transform.any_op) -> !transform.any_op
    %buffer, %ops = transform.structured.bufferize_to_allocation %op {alloc_op = "memref.alloca"} : !transform.any_op
    transform.yield
  }
}
