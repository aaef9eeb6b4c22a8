// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function gets another form, and prints what it does in its own.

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

func.func @interchanged(%a0: tensor<5x6xi32>, %a1: tensor<5xi32>) -> tensor<5xi32> {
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

func.func @columns(%a0: tensor<2x7x8x2xi32>, %a1: tensor<2x3x2x3xi32>, %a2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>) outs(%a2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %r : tensor<2x3x4x3xi32>
}

func.func @channel_columns(%a0: tensor<2x2x7x8xi32>, %a1: tensor<3x2x2x3xi32>, %a2: tensor<2x3x3x4xi32>) -> tensor<2x3x3x4xi32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x2x7x8xi32>, tensor<3x2x2x3xi32>) outs(%a2 : tensor<2x3x3x4xi32>) -> tensor<2x3x3x4xi32>
  return %r : tensor<2x3x3x4xi32>
}

func.func @depthwise_columns(%a0: tensor<2x7x8x2xi32>, %a1: tensor<2x3x2xi32>, %a2: tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<2x3x2xi32>) outs(%a2 : tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  return %r : tensor<2x3x4x2xi32>
}

func.func @one_window(%a0: tensor<2x1x8x2xi32>, %a1: tensor<1x3x2x3xi32>, %a2: tensor<2x1x4x3xi32>) -> tensor<2x1x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x1x8x2xi32>, tensor<1x3x2x3xi32>) outs(%a2 : tensor<2x1x4x3xi32>) -> tensor<2x1x4x3xi32>
  return %r : tensor<2x1x4x3xi32>
}

func.func @filter(%a0: tensor<2x7x8x2xi32>, %a1: tensor<3x2x3x2xi32>, %a2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<2x7x8x2xi32>, tensor<3x2x3x2xi32>) outs(%a2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %r : tensor<2x3x4x3xi32>
}

func.func @winograd(%a0: tensor<1x7x8x2xf32>, %a1: tensor<3x3x3x2xf32>, %a2: tensor<1x5x6x3xf32>) -> tensor<1x5x6x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%a0, %a1 : tensor<1x7x8x2xf32>, tensor<3x3x3x2xf32>) outs(%a2 : tensor<1x5x6x3xf32>) -> tensor<1x5x6x3xf32>
  return %r : tensor<1x5x6x3xf32>
}

func.func @transposed(%a0: tensor<?x?xi32>, %a1: tensor<?x?xi32>, %a2: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a2 : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @flat(%a0: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %r = linalg.mul ins(%a0, %a0 : tensor<5x6xi32>, tensor<5x6xi32>) outs(%a0 : tensor<5x6xi32>) -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

func.func @destination(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}

func.func @allocated(%a0: tensor<3x4xi32>) -> tensor<9x8xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[4, 1] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<3x4xi32> to tensor<9x8xi32>
  return %r : tensor<9x8xi32>
}

func.func @main() {
  %c30 = arith.constant 30 : index
  %c0 = arith.constant 0 : index
  %t5x6_0_flat = call @data(%c30, %c0) : (index, index) -> tensor<?xi32>
  %t5x6_0_sized = tensor.cast %t5x6_0_flat : tensor<?xi32> to tensor<30xi32>
  %t5x6_0 = tensor.expand_shape %t5x6_0_sized [[0, 1]] output_shape [5, 6] : tensor<30xi32> into tensor<5x6xi32>
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %t5_1_flat = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %t5_1 = tensor.cast %t5_1_flat : tensor<?xi32> to tensor<5xi32>
  %interchanged = call @interchanged(%t5x6_0, %t5_1) : (tensor<5x6xi32>, tensor<5xi32>) -> tensor<5xi32>
  %interchanged_any = tensor.cast %interchanged : tensor<5xi32> to tensor<?xi32>
  call @show(%interchanged_any) : (tensor<?xi32>) -> ()
  %c224 = arith.constant 224 : index
  %t2x7x8x2_0_flat = call @data(%c224, %c0) : (index, index) -> tensor<?xi32>
  %t2x7x8x2_0_sized = tensor.cast %t2x7x8x2_0_flat : tensor<?xi32> to tensor<224xi32>
  %t2x7x8x2_0 = tensor.expand_shape %t2x7x8x2_0_sized [[0, 1, 2, 3]] output_shape [2, 7, 8, 2] : tensor<224xi32> into tensor<2x7x8x2xi32>
  %c36 = arith.constant 36 : index
  %t2x3x2x3_1_flat = call @data(%c36, %c1) : (index, index) -> tensor<?xi32>
  %t2x3x2x3_1_sized = tensor.cast %t2x3x2x3_1_flat : tensor<?xi32> to tensor<36xi32>
  %t2x3x2x3_1 = tensor.expand_shape %t2x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [2, 3, 2, 3] : tensor<36xi32> into tensor<2x3x2x3xi32>
  %c72 = arith.constant 72 : index
  %c2 = arith.constant 2 : index
  %t2x3x4x3_2_flat = call @data(%c72, %c2) : (index, index) -> tensor<?xi32>
  %t2x3x4x3_2_sized = tensor.cast %t2x3x4x3_2_flat : tensor<?xi32> to tensor<72xi32>
  %t2x3x4x3_2 = tensor.expand_shape %t2x3x4x3_2_sized [[0, 1, 2, 3]] output_shape [2, 3, 4, 3] : tensor<72xi32> into tensor<2x3x4x3xi32>
  %columns = call @columns(%t2x7x8x2_0, %t2x3x2x3_1, %t2x3x4x3_2) : (tensor<2x7x8x2xi32>, tensor<2x3x2x3xi32>, tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  %columns_flat = tensor.collapse_shape %columns [[0, 1, 2, 3]] : tensor<2x3x4x3xi32> into tensor<72xi32>
  %columns_flat_any = tensor.cast %columns_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%columns_flat_any) : (tensor<?xi32>) -> ()
  %t2x2x7x8_0_flat = call @data(%c224, %c0) : (index, index) -> tensor<?xi32>
  %t2x2x7x8_0_sized = tensor.cast %t2x2x7x8_0_flat : tensor<?xi32> to tensor<224xi32>
  %t2x2x7x8_0 = tensor.expand_shape %t2x2x7x8_0_sized [[0, 1, 2, 3]] output_shape [2, 2, 7, 8] : tensor<224xi32> into tensor<2x2x7x8xi32>
  %t3x2x2x3_1_flat = call @data(%c36, %c1) : (index, index) -> tensor<?xi32>
  %t3x2x2x3_1_sized = tensor.cast %t3x2x2x3_1_flat : tensor<?xi32> to tensor<36xi32>
  %t3x2x2x3_1 = tensor.expand_shape %t3x2x2x3_1_sized [[0, 1, 2, 3]] output_shape [3, 2, 2, 3] : tensor<36xi32> into tensor<3x2x2x3xi32>
  %t2x3x3x4_2_flat = call @data(%c72, %c2) : (index, index) -> tensor<?xi32>
  %t2x3x3x4_2_sized = tensor.cast %t2x3x3x4_2_flat : tensor<?xi32> to tensor<72xi32>
  %t2x3x3x4_2 = tensor.expand_shape %t2x3x3x4_2_sized [[0, 1, 2, 3]] output_shape [2, 3, 3, 4] : tensor<72xi32> into tensor<2x3x3x4xi32>
  %channel_columns = call @channel_columns(%t2x2x7x8_0, %t3x2x2x3_1, %t2x3x3x4_2) : (tensor<2x2x7x8xi32>, tensor<3x2x2x3xi32>, tensor<2x3x3x4xi32>) -> tensor<2x3x3x4xi32>
  %channel_columns_flat = tensor.collapse_shape %channel_columns [[0, 1, 2, 3]] : tensor<2x3x3x4xi32> into tensor<72xi32>
  %channel_columns_flat_any = tensor.cast %channel_columns_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%channel_columns_flat_any) : (tensor<?xi32>) -> ()
  %c12 = arith.constant 12 : index
  %t2x3x2_1_flat = call @data(%c12, %c1) : (index, index) -> tensor<?xi32>
  %t2x3x2_1_sized = tensor.cast %t2x3x2_1_flat : tensor<?xi32> to tensor<12xi32>
  %t2x3x2_1 = tensor.expand_shape %t2x3x2_1_sized [[0, 1, 2]] output_shape [2, 3, 2] : tensor<12xi32> into tensor<2x3x2xi32>
  %c48 = arith.constant 48 : index
  %t2x3x4x2_2_flat = call @data(%c48, %c2) : (index, index) -> tensor<?xi32>
  %t2x3x4x2_2_sized = tensor.cast %t2x3x4x2_2_flat : tensor<?xi32> to tensor<48xi32>
  %t2x3x4x2_2 = tensor.expand_shape %t2x3x4x2_2_sized [[0, 1, 2, 3]] output_shape [2, 3, 4, 2] : tensor<48xi32> into tensor<2x3x4x2xi32>
  %depthwise_columns = call @depthwise_columns(%t2x7x8x2_0, %t2x3x2_1, %t2x3x4x2_2) : (tensor<2x7x8x2xi32>, tensor<2x3x2xi32>, tensor<2x3x4x2xi32>) -> tensor<2x3x4x2xi32>
  %depthwise_columns_flat = tensor.collapse_shape %depthwise_columns [[0, 1, 2, 3]] : tensor<2x3x4x2xi32> into tensor<48xi32>
  %depthwise_columns_flat_any = tensor.cast %depthwise_columns_flat : tensor<48xi32> to tensor<?xi32>
  call @show(%depthwise_columns_flat_any) : (tensor<?xi32>) -> ()
  %c32 = arith.constant 32 : index
  %t2x1x8x2_0_flat = call @data(%c32, %c0) : (index, index) -> tensor<?xi32>
  %t2x1x8x2_0_sized = tensor.cast %t2x1x8x2_0_flat : tensor<?xi32> to tensor<32xi32>
  %t2x1x8x2_0 = tensor.expand_shape %t2x1x8x2_0_sized [[0, 1, 2, 3]] output_shape [2, 1, 8, 2] : tensor<32xi32> into tensor<2x1x8x2xi32>
  %c18 = arith.constant 18 : index
  %t1x3x2x3_1_flat = call @data(%c18, %c1) : (index, index) -> tensor<?xi32>
  %t1x3x2x3_1_sized = tensor.cast %t1x3x2x3_1_flat : tensor<?xi32> to tensor<18xi32>
  %t1x3x2x3_1 = tensor.expand_shape %t1x3x2x3_1_sized [[0, 1, 2, 3]] output_shape [1, 3, 2, 3] : tensor<18xi32> into tensor<1x3x2x3xi32>
  %c24 = arith.constant 24 : index
  %t2x1x4x3_2_flat = call @data(%c24, %c2) : (index, index) -> tensor<?xi32>
  %t2x1x4x3_2_sized = tensor.cast %t2x1x4x3_2_flat : tensor<?xi32> to tensor<24xi32>
  %t2x1x4x3_2 = tensor.expand_shape %t2x1x4x3_2_sized [[0, 1, 2, 3]] output_shape [2, 1, 4, 3] : tensor<24xi32> into tensor<2x1x4x3xi32>
  %one_window = call @one_window(%t2x1x8x2_0, %t1x3x2x3_1, %t2x1x4x3_2) : (tensor<2x1x8x2xi32>, tensor<1x3x2x3xi32>, tensor<2x1x4x3xi32>) -> tensor<2x1x4x3xi32>
  %one_window_flat = tensor.collapse_shape %one_window [[0, 1, 2, 3]] : tensor<2x1x4x3xi32> into tensor<24xi32>
  %one_window_flat_any = tensor.cast %one_window_flat : tensor<24xi32> to tensor<?xi32>
  call @show(%one_window_flat_any) : (tensor<?xi32>) -> ()
  %t3x2x3x2_1_flat = call @data(%c36, %c1) : (index, index) -> tensor<?xi32>
  %t3x2x3x2_1_sized = tensor.cast %t3x2x3x2_1_flat : tensor<?xi32> to tensor<36xi32>
  %t3x2x3x2_1 = tensor.expand_shape %t3x2x3x2_1_sized [[0, 1, 2, 3]] output_shape [3, 2, 3, 2] : tensor<36xi32> into tensor<3x2x3x2xi32>
  %filter = call @filter(%t2x7x8x2_0, %t3x2x3x2_1, %t2x3x4x3_2) : (tensor<2x7x8x2xi32>, tensor<3x2x3x2xi32>, tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  %filter_flat = tensor.collapse_shape %filter [[0, 1, 2, 3]] : tensor<2x3x4x3xi32> into tensor<72xi32>
  %filter_flat_any = tensor.cast %filter_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%filter_flat_any) : (tensor<?xi32>) -> ()
  %c112 = arith.constant 112 : index
  %t1x7x8x2_0_flat = call @data(%c112, %c0) : (index, index) -> tensor<?xi32>
  %t1x7x8x2_0_sized = tensor.cast %t1x7x8x2_0_flat : tensor<?xi32> to tensor<112xi32>
  %t1x7x8x2_0 = tensor.expand_shape %t1x7x8x2_0_sized [[0, 1, 2, 3]] output_shape [1, 7, 8, 2] : tensor<112xi32> into tensor<1x7x8x2xi32>
  %t1x7x8x2_0_float = arith.sitofp %t1x7x8x2_0 : tensor<1x7x8x2xi32> to tensor<1x7x8x2xf32>
  %c54 = arith.constant 54 : index
  %t3x3x3x2_1_flat = call @data(%c54, %c1) : (index, index) -> tensor<?xi32>
  %t3x3x3x2_1_sized = tensor.cast %t3x3x3x2_1_flat : tensor<?xi32> to tensor<54xi32>
  %t3x3x3x2_1 = tensor.expand_shape %t3x3x3x2_1_sized [[0, 1, 2, 3]] output_shape [3, 3, 3, 2] : tensor<54xi32> into tensor<3x3x3x2xi32>
  %t3x3x3x2_1_float = arith.sitofp %t3x3x3x2_1 : tensor<3x3x3x2xi32> to tensor<3x3x3x2xf32>
  %c90 = arith.constant 90 : index
  %t1x5x6x3_2_flat = call @data(%c90, %c2) : (index, index) -> tensor<?xi32>
  %t1x5x6x3_2_sized = tensor.cast %t1x5x6x3_2_flat : tensor<?xi32> to tensor<90xi32>
  %t1x5x6x3_2 = tensor.expand_shape %t1x5x6x3_2_sized [[0, 1, 2, 3]] output_shape [1, 5, 6, 3] : tensor<90xi32> into tensor<1x5x6x3xi32>
  %t1x5x6x3_2_float = arith.sitofp %t1x5x6x3_2 : tensor<1x5x6x3xi32> to tensor<1x5x6x3xf32>
  %winograd = call @winograd(%t1x7x8x2_0_float, %t3x3x3x2_1_float, %t1x5x6x3_2_float) : (tensor<1x7x8x2xf32>, tensor<3x3x3x2xf32>, tensor<1x5x6x3xf32>) -> tensor<1x5x6x3xf32>
  %winograd_near = math.round %winograd : tensor<1x5x6x3xf32>
  %winograd_int = arith.fptosi %winograd_near : tensor<1x5x6x3xf32> to tensor<1x5x6x3xi32>
  %winograd_int_flat = tensor.collapse_shape %winograd_int [[0, 1, 2, 3]] : tensor<1x5x6x3xi32> into tensor<90xi32>
  %winograd_int_flat_any = tensor.cast %winograd_int_flat : tensor<90xi32> to tensor<?xi32>
  call @show(%winograd_int_flat_any) : (tensor<?xi32>) -> ()
  %t5x6_0_dyn = tensor.cast %t5x6_0 : tensor<5x6xi32> to tensor<?x?xi32>
  %c42 = arith.constant 42 : index
  %t6x7_1_flat = call @data(%c42, %c1) : (index, index) -> tensor<?xi32>
  %t6x7_1_sized = tensor.cast %t6x7_1_flat : tensor<?xi32> to tensor<42xi32>
  %t6x7_1 = tensor.expand_shape %t6x7_1_sized [[0, 1]] output_shape [6, 7] : tensor<42xi32> into tensor<6x7xi32>
  %t6x7_1_dyn = tensor.cast %t6x7_1 : tensor<6x7xi32> to tensor<?x?xi32>
  %c35 = arith.constant 35 : index
  %t5x7_2_flat = call @data(%c35, %c2) : (index, index) -> tensor<?xi32>
  %t5x7_2_sized = tensor.cast %t5x7_2_flat : tensor<?xi32> to tensor<35xi32>
  %t5x7_2 = tensor.expand_shape %t5x7_2_sized [[0, 1]] output_shape [5, 7] : tensor<35xi32> into tensor<5x7xi32>
  %t5x7_2_dyn = tensor.cast %t5x7_2 : tensor<5x7xi32> to tensor<?x?xi32>
  %transposed = call @transposed(%t5x6_0_dyn, %t6x7_1_dyn, %t5x7_2_dyn) : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %transposed_flat = tensor.collapse_shape %transposed [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%transposed_flat) : (tensor<?xi32>) -> ()
  %flat = call @flat(%t5x6_0) : (tensor<5x6xi32>) -> tensor<5x6xi32>
  %flat_flat = tensor.collapse_shape %flat [[0, 1]] : tensor<5x6xi32> into tensor<30xi32>
  %flat_flat_any = tensor.cast %flat_flat : tensor<30xi32> to tensor<?xi32>
  call @show(%flat_flat_any) : (tensor<?xi32>) -> ()
  %t3x4_0_flat = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %t3x4_0_sized = tensor.cast %t3x4_0_flat : tensor<?xi32> to tensor<12xi32>
  %t3x4_0 = tensor.expand_shape %t3x4_0_sized [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %destination = call @destination(%t3x4_0) : (tensor<3x4xi32>) -> tensor<9x8xi32>
  %destination_flat = tensor.collapse_shape %destination [[0, 1]] : tensor<9x8xi32> into tensor<72xi32>
  %destination_flat_any = tensor.cast %destination_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%destination_flat_any) : (tensor<?xi32>) -> ()
  %allocated = call @allocated(%t3x4_0) : (tensor<3x4xi32>) -> tensor<9x8xi32>
  %allocated_flat = tensor.collapse_shape %allocated [[0, 1]] : tensor<9x8xi32> into tensor<72xi32>
  %allocated_flat_any = tensor.cast %allocated_flat : tensor<72xi32> to tensor<?xi32>
  call @show(%allocated_flat_any) : (tensor<?xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %interchanged = transform.structured.match attributes {sym_name = "interchanged"} in %root : (!op) -> !op
    transform.foreach %interchanged : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
      %new = transform.structured.interchange %op iterator_interchange = [1, 0]
        : (!op) -> !op
    }
    %columns = transform.structured.match attributes {sym_name = "columns"} in %root : (!op) -> !op
    transform.foreach %columns : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!op) -> !op
      %new:2 = transform.structured.convert_conv2d_to_img2col %op
        : (!op) -> (!op, !op)
    }
    %channel_columns = transform.structured.match attributes {sym_name = "channel_columns"} in %root : (!op) -> !op
    transform.foreach %channel_columns : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nchw_fchw"]} in %f : (!op) -> !op
      %new:2 = transform.structured.convert_conv2d_to_img2col %op
        : (!op) -> (!op, !op)
    }
    %depthwise_columns = transform.structured.match attributes {sym_name = "depthwise_columns"} in %root : (!op) -> !op
    transform.foreach %depthwise_columns : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.depthwise_conv_2d_nhwc_hwc"]} in %f : (!op) -> !op
      %new:2 = transform.structured.convert_conv2d_to_img2col %op
        : (!op) -> (!op, !op)
    }
    %one_window = transform.structured.match attributes {sym_name = "one_window"} in %root : (!op) -> !op
    transform.foreach %one_window : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %f : (!op) -> !op
      %new = transform.structured.decompose %op
        : (!op) -> !op
    }
    %filter = transform.structured.match attributes {sym_name = "filter"} in %root : (!op) -> !op
    transform.foreach %filter : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %f : (!op) -> !op
      %new = transform.structured.transpose_conv2d %op
        : (!op) -> !op
    }
    %winograd = transform.structured.match attributes {sym_name = "winograd"} in %root : (!op) -> !op
    transform.foreach %winograd : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %f : (!op) -> !op
      %w = transform.structured.winograd_conv2d %op {fmr = 1 : i32}
        : (!op) -> !op
      %in = transform.structured.match ops{["linalg.winograd_input_transform"]} in %f : (!op) -> !op
      %out = transform.structured.match ops{["linalg.winograd_output_transform"]} in %f : (!op) -> !op
      %weights = transform.structured.match ops{["linalg.winograd_filter_transform"]} in %f : (!op) -> !op
      %t0:3 = transform.structured.tile_using_for %in tile_sizes [0, 0, 1, 1]
        : (!op) -> (!op, !op, !op)
      %t1:3 = transform.structured.tile_using_for %out tile_sizes [0, 0, 1, 1]
        : (!op) -> (!op, !op, !op)
      %t2:3 = transform.structured.tile_using_for %weights tile_sizes [2, 0, 0, 1]
        : (!op) -> (!op, !op, !op)
    }
    %transposed = transform.structured.match attributes {sym_name = "transposed"} in %root : (!op) -> !op
    transform.foreach %transposed : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
      %new = transform.structured.transpose_matmul %op <rhs>
        : (!op) -> !op
    }
    %flat = transform.structured.match attributes {sym_name = "flat"} in %root : (!op) -> !op
    transform.foreach %flat : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["linalg.mul"]} in %f : (!op) -> !op
      %new = transform.structured.flatten_elementwise %op
        : (!op) -> !op
    }
    %destination = transform.structured.match attributes {sym_name = "destination"} in %root : (!op) -> !op
    transform.foreach %destination : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["tensor.pad"]} in %f : (!op) -> !op
      %new = transform.structured.rewrite_in_destination_passing_style %op
        : (!op) -> !op
    }
    %allocated = transform.structured.match attributes {sym_name = "allocated"} in %root : (!op) -> !op
    transform.foreach %allocated : !op {
    ^bb0(%f: !op):
      %op = transform.structured.match ops{["tensor.pad"]} in %f : (!op) -> !op
      %buffer, %ops = transform.structured.bufferize_to_allocation %op {emit_dealloc} : !op
    }
    transform.yield
  }
}
