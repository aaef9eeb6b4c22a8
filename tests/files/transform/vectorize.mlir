// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function is vectorized, and prints what it does otherwise.

!op = !transform.any_op
!n = !transform.param<i64>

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

func.func @product() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %c15 = arith.constant 15 : index
  %c20 = arith.constant 20 : index
  %flat0 = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 4]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<3x4xi32>
  %flat1 = call @data(%c20, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[4, 5]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<4x5xi32>
  %flat2 = call @data(%c15, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<2xindex>) -> tensor<3x5xi32>
  %r = linalg.matmul
      ins(%a0, %a1 : tensor<3x4xi32>, tensor<4x5xi32>) outs(%a2 : tensor<3x5xi32>) -> tensor<3x5xi32>
  %count = arith.constant dense<15> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<3x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @masked_product() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %flat0 = call @data(%c9, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 3]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %flat1 = call @data(%c15, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x5xi32>
  %flat2 = call @data(%c15, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x5xi32>
  %r = linalg.matmul
      ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x5xi32>) outs(%a2 : tensor<?x5xi32>) -> tensor<?x5xi32>
  %count = arith.constant dense<15> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @contraction() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %flat0 = call @data(%c9, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 3]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %flat1 = call @data(%c15, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x5xi32>
  %flat2 = call @data(%c15, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x5xi32>
  %r = linalg.matmul
      ins(%a0, %a1 : tensor<?x?xi32>, tensor<?x5xi32>) outs(%a2 : tensor<?x5xi32>) -> tensor<?x5xi32>
  %count = arith.constant dense<15> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @cleaned_product() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %c15 = arith.constant 15 : index
  %c20 = arith.constant 20 : index
  %flat0 = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 4]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<3x4xi32>
  %flat1 = call @data(%c20, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[4, 5]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<4x5xi32>
  %flat2 = call @data(%c15, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<2xindex>) -> tensor<3x5xi32>
  %r = linalg.matmul
      ins(%a0, %a1 : tensor<3x4xi32>, tensor<4x5xi32>) outs(%a2 : tensor<3x5xi32>) -> tensor<3x5xi32>
  %count = arith.constant dense<15> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<3x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @masked_minimum() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c15 = arith.constant 15 : index
  %flat0 = call @data(%c15, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 5]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %flat1 = call @data(%c5, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[5]> : tensor<1xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<1xindex>) -> tensor<?xi32>
  %r = linalg.reduce {arith.minui} ins(%a0 : tensor<?x?xi32>) outs(%a1 : tensor<?xi32>) dimensions = [0]
  %count = arith.constant dense<5> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @masked_division() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %flat0 = call @data(%c6, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 2]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %flat1 = call @data(%c6, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[2, 3]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %r = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}
      ins(%a0 : tensor<?x?xi32>) outs(%a1 : tensor<?x?xi32>) {
  ^bb0(%x: i32, %o: i32):
    %one = arith.constant 1 : i32
    %odd = arith.ori %x, %one : i32
    %y = arith.divsi %o, %odd : i32
    linalg.yield %y : i32
  } -> tensor<?x?xi32>
  %count = arith.constant dense<6> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x?xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @gather() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %flat0 = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[3, 4]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<3x4xi32>
  %flat1 = call @data(%c12, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 4]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x4xi32>
  %r = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>]}
      ins(%a0 : tensor<3x4xi32>) outs(%a1 : tensor<?x4xi32>) {
  ^bb0(%x: i32, %o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %back = affine.apply affine_map<(j) -> (3 - j)>(%j)
    %e = tensor.extract %a0[%i, %back] : tensor<3x4xi32>
    %y = arith.subi %e, %x : i32
    linalg.yield %y : i32
  } -> tensor<?x4xi32>
  %count = arith.constant dense<12> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x4xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @convolution() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %c18 = arith.constant 18 : index
  %c54 = arith.constant 54 : index
  %flat0 = call @data(%c54, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 9, 3]> : tensor<3xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<3xindex>) -> tensor<2x9x3xi32>
  %flat1 = call @data(%c18, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 3, 2]> : tensor<3xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<3xindex>) -> tensor<3x3x2xi32>
  %flat2 = call @data(%c12, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[2, 3, 2]> : tensor<3xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<3xindex>) -> tensor<2x3x2xi32>
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%a0, %a1 : tensor<2x9x3xi32>, tensor<3x3x2xi32>) outs(%a2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %count = arith.constant dense<12> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<2x3x2xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @channels_first() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %c15 = arith.constant 15 : index
  %flat0 = call @data(%c12, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[1, 2, 6]> : tensor<3xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<3xindex>) -> tensor<1x2x6xi32>
  %flat1 = call @data(%c12, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 2, 2]> : tensor<3xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<3xindex>) -> tensor<3x2x2xi32>
  %flat2 = call @data(%c15, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[1, 3, 5]> : tensor<3xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<3xindex>) -> tensor<1x3x5xi32>
  %r = linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%a0, %a1 : tensor<1x2x6xi32>, tensor<3x2x2xi32>) outs(%a2 : tensor<1x3x5xi32>) -> tensor<1x3x5xi32>
  %count = arith.constant dense<15> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<1x3x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @plain_convolution() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %flat0 = call @data(%c8, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[8]> : tensor<1xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<1xindex>) -> tensor<8xi32>
  %flat1 = call @data(%c3, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3]> : tensor<1xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<1xindex>) -> tensor<3xi32>
  %flat2 = call @data(%c6, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[6]> : tensor<1xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<1xindex>) -> tensor<6xi32>
  %r = linalg.conv_1d
      ins(%a0, %a1 : tensor<8xi32>, tensor<3xi32>) outs(%a2 : tensor<6xi32>) -> tensor<6xi32>
  %count = arith.constant dense<6> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<6xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @depthwise() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %c21 = arith.constant 21 : index
  %flat0 = call @data(%c21, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[1, 7, 3]> : tensor<3xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<3xindex>) -> tensor<1x7x3xi32>
  %flat1 = call @data(%c6, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[2, 3]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<2x3xi32>
  %flat2 = call @data(%c9, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[1, 3, 3]> : tensor<3xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<3xindex>) -> tensor<1x3x3xi32>
  %r = linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%a0, %a1 : tensor<1x7x3xi32>, tensor<2x3xi32>) outs(%a2 : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  %count = arith.constant dense<9> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<1x3x3xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @pooling() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %c28 = arith.constant 28 : index
  %flat0 = call @data(%c28, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 7, 2]> : tensor<3xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<3xindex>) -> tensor<2x7x2xi32>
  %flat1 = call @data(%c3, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3]> : tensor<1xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<1xindex>) -> tensor<3xi32>
  %flat2 = call @data(%c12, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[2, 3, 2]> : tensor<3xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<3xindex>) -> tensor<2x3x2xi32>
  %r = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%a0, %a1 : tensor<2x7x2xi32>, tensor<3xi32>) outs(%a2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %count = arith.constant dense<12> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<2x3x2xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @pad() {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %flat0 = call @data(%c6, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 3]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x3xi32>
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[0, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<?x3xi32> to tensor<?x4xi32>
  %count = arith.constant dense<16> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x4xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @pad_before() {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %flat0 = call @data(%c6, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 3]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<2x3xi32>
  %nine = arith.constant 9 : i32
  %r = tensor.pad %a0 low[1, 2] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<2x3xi32> to tensor<5x6xi32>
  %count = arith.constant dense<30> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<5x6xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @pack() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c35 = arith.constant 35 : index
  %c54 = arith.constant 54 : index
  %flat0 = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[7, 5]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<7x5xi32>
  %flat1 = call @data(%c54, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 3, 2, 3]> : tensor<4xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<4xindex>) -> tensor<3x3x2x3xi32>
  %nine = arith.constant 9 : i32
  %r = linalg.pack %a0 padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, 3] into %a1 : tensor<7x5xi32> -> tensor<3x3x2x3xi32>
  %count = arith.constant dense<54> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<3x3x2x3xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @unpack() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c35 = arith.constant 35 : index
  %c48 = arith.constant 48 : index
  %flat0 = call @data(%c48, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 3, 2, 4]> : tensor<4xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<4xindex>) -> tensor<?x?x2x4xi32>
  %flat1 = call @data(%c35, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[5, 7]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %r = linalg.unpack %a0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
      into %a1 : tensor<?x?x2x4xi32> -> tensor<?x?xi32>
  %count = arith.constant dense<35> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<?x?xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @insertion() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c30 = arith.constant 30 : index
  %flat0 = call @data(%c6, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[2, 3]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<2x3xi32>
  %flat1 = call @data(%c30, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[3, 2, 5]> : tensor<3xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<3xindex>) -> tensor<3x2x5xi32>
  %r = tensor.insert_slice %a0 into %a1[1, 1, 2] [2, 1, 3] [1, 1, 1] : tensor<2x3xi32> into tensor<3x2x5xi32>
  %count = arith.constant dense<30> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<3x2x5xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @padded_sums() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c15 = arith.constant 15 : index
  %c21 = arith.constant 21 : index
  %c35 = arith.constant 35 : index
  %flat0 = call @data(%c35, %c0) : (index, index) -> tensor<?xi32>
  %shape0 = arith.constant dense<[7, 5]> : tensor<2xindex>
  %a0 = tensor.reshape %flat0(%shape0) : (tensor<?xi32>, tensor<2xindex>) -> tensor<7x5xi32>
  %flat1 = call @data(%c15, %c1) : (index, index) -> tensor<?xi32>
  %shape1 = arith.constant dense<[5, 3]> : tensor<2xindex>
  %a1 = tensor.reshape %flat1(%shape1) : (tensor<?xi32>, tensor<2xindex>) -> tensor<5x3xi32>
  %flat2 = call @data(%c21, %c2) : (index, index) -> tensor<?xi32>
  %shape2 = arith.constant dense<[7, 3]> : tensor<2xindex>
  %a2 = tensor.reshape %flat2(%shape2) : (tensor<?xi32>, tensor<2xindex>) -> tensor<7x3xi32>
  %r = linalg.matmul
      ins(%a0, %a1 : tensor<7x5xi32>, tensor<5x3xi32>) outs(%a2 : tensor<7x3xi32>) -> tensor<7x3xi32>
  %count = arith.constant dense<21> : tensor<1xindex>
  %flat = tensor.reshape %r(%count) : (tensor<7x3xi32>, tensor<1xindex>) -> tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @main() {
  call @product() : () -> ()
  call @masked_product() : () -> ()
  call @contraction() : () -> ()
  call @cleaned_product() : () -> ()
  call @masked_minimum() : () -> ()
  call @masked_division() : () -> ()
  call @gather() : () -> ()
  call @convolution() : () -> ()
  call @channels_first() : () -> ()
  call @plain_convolution() : () -> ()
  call @depthwise() : () -> ()
  call @pooling() : () -> ()
  call @pad() : () -> ()
  call @pad_before() : () -> ()
  call @pack() : () -> ()
  call @unpack() : () -> ()
  call @insertion() : () -> ()
  call @padded_sums() : () -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @some(%found: !op {transform.readonly}) {
    %count = transform.num_associations %found : (!op) -> !n
    %zero = transform.param.constant 0 : i64 -> !n
    transform.match.param.cmpi gt %count, %zero : !n
    transform.yield
  }

  transform.named_sequence @none(%found: !op {transform.readonly}) {
    %count = transform.num_associations %found : (!op) -> !n
    %zero = transform.param.constant 0 : i64 -> !n
    transform.match.param.cmpi eq %count, %zero : !n
    transform.yield
  }

  transform.named_sequence @__transform_main(%root: !op) {
    %product = transform.structured.match attributes {sym_name = "product"} in %root : (!op) -> !op
    %product.op = transform.structured.match ops{["linalg.matmul"]} in %product : (!op) -> !op
    transform.structured.vectorize %product.op : !op
    %product.found = transform.structured.match ops{["vector.transfer_write"]} in %product : (!op) -> !op
    transform.include @some failures(propagate) (%product.found) : (!op) -> ()

    %masked_product = transform.structured.match attributes {sym_name = "masked_product"} in %root : (!op) -> !op
    %masked_product.op = transform.structured.match ops{["linalg.matmul"]} in %masked_product : (!op) -> !op
    transform.structured.vectorize %masked_product.op vector_sizes [4, 8, 4] : !op
    %masked_product.found = transform.structured.match ops{["vector.mask"]} in %masked_product : (!op) -> !op
    transform.include @some failures(propagate) (%masked_product.found) : (!op) -> ()

    %contraction = transform.structured.match attributes {sym_name = "contraction"} in %root : (!op) -> !op
    %contraction.op = transform.structured.match ops{["linalg.matmul"]} in %contraction : (!op) -> !op
    transform.structured.vectorize %contraction.op vector_sizes [4, 8, 4] {create_named_contraction} : !op
    %contraction.found = transform.structured.match ops{["vector.contract"]} in %contraction : (!op) -> !op
    transform.include @some failures(propagate) (%contraction.found) : (!op) -> ()

    %cleaned_product = transform.structured.match attributes {sym_name = "cleaned_product"} in %root : (!op) -> !op
    %cleaned_product.new = transform.structured.vectorize_children_and_apply_patterns %cleaned_product
        : (!op) -> !op
    %cleaned_product.found = transform.structured.match ops{["vector.contract"]} in %cleaned_product.new : (!op) -> !op
    transform.include @some failures(propagate) (%cleaned_product.found) : (!op) -> ()

    %masked_minimum = transform.structured.match attributes {sym_name = "masked_minimum"} in %root : (!op) -> !op
    %masked_minimum.op = transform.structured.match ops{["linalg.reduce"]} in %masked_minimum : (!op) -> !op
    transform.structured.vectorize %masked_minimum.op vector_sizes [4, 8] : !op
    %masked_minimum.found = transform.structured.match ops{["vector.transfer_write"]} in %masked_minimum : (!op) -> !op
    transform.include @some failures(propagate) (%masked_minimum.found) : (!op) -> ()

    %masked_division = transform.structured.match attributes {sym_name = "masked_division"} in %root : (!op) -> !op
    %masked_division.op = transform.structured.match ops{["linalg.generic"]} in %masked_division : (!op) -> !op
    transform.structured.vectorize %masked_division.op vector_sizes [4, 4] : !op
    %masked_division.found = transform.structured.match ops{["vector.transfer_write"]} in %masked_division : (!op) -> !op
    transform.include @some failures(propagate) (%masked_division.found) : (!op) -> ()

    %gather = transform.structured.match attributes {sym_name = "gather"} in %root : (!op) -> !op
    %gather.op = transform.structured.match ops{["linalg.generic"]} in %gather : (!op) -> !op
    transform.structured.vectorize %gather.op vector_sizes [4, 4] {vectorize_nd_extract} : !op
    %gather.found = transform.structured.match ops{["vector.gather"]} in %gather : (!op) -> !op
    transform.include @some failures(propagate) (%gather.found) : (!op) -> ()

    %convolution = transform.structured.match attributes {sym_name = "convolution"} in %root : (!op) -> !op
    %convolution.op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %convolution : (!op) -> !op
    transform.structured.vectorize %convolution.op : !op
    %convolution.found = transform.structured.match ops{["vector.transfer_write"]} in %convolution : (!op) -> !op
    transform.include @some failures(propagate) (%convolution.found) : (!op) -> ()

    %channels_first = transform.structured.match attributes {sym_name = "channels_first"} in %root : (!op) -> !op
    %channels_first.op = transform.structured.match ops{["linalg.conv_1d_ncw_fcw"]} in %channels_first : (!op) -> !op
    transform.structured.vectorize %channels_first.op : !op
    %channels_first.found = transform.structured.match ops{["vector.transfer_write"]} in %channels_first : (!op) -> !op
    transform.include @some failures(propagate) (%channels_first.found) : (!op) -> ()

    %plain_convolution = transform.structured.match attributes {sym_name = "plain_convolution"} in %root : (!op) -> !op
    %plain_convolution.op = transform.structured.match ops{["linalg.conv_1d"]} in %plain_convolution : (!op) -> !op
    transform.structured.vectorize %plain_convolution.op : !op
    %plain_convolution.found = transform.structured.match ops{["vector.transfer_write"]} in %plain_convolution : (!op) -> !op
    transform.include @some failures(propagate) (%plain_convolution.found) : (!op) -> ()

    %depthwise = transform.structured.match attributes {sym_name = "depthwise"} in %root : (!op) -> !op
    %depthwise.op = transform.structured.match ops{["linalg.depthwise_conv_1d_nwc_wc"]} in %depthwise : (!op) -> !op
    transform.structured.vectorize %depthwise.op : !op
    %depthwise.found = transform.structured.match ops{["vector.transfer_write"]} in %depthwise : (!op) -> !op
    transform.include @some failures(propagate) (%depthwise.found) : (!op) -> ()

    %pooling = transform.structured.match attributes {sym_name = "pooling"} in %root : (!op) -> !op
    %pooling.op = transform.structured.match ops{["linalg.pooling_nwc_max"]} in %pooling : (!op) -> !op
    transform.structured.vectorize %pooling.op : !op
    %pooling.found = transform.structured.match ops{["vector.transfer_write"]} in %pooling : (!op) -> !op
    transform.include @some failures(propagate) (%pooling.found) : (!op) -> ()

    %pad = transform.structured.match attributes {sym_name = "pad"} in %root : (!op) -> !op
    %pad.op = transform.structured.match ops{["tensor.pad"]} in %pad : (!op) -> !op
    transform.structured.vectorize %pad.op vector_sizes [8, 4] : !op
    %pad.found = transform.structured.match ops{["vector.transfer_write"]} in %pad : (!op) -> !op
    transform.include @some failures(propagate) (%pad.found) : (!op) -> ()

    %pad_before = transform.structured.match attributes {sym_name = "pad_before"} in %root : (!op) -> !op
    %pad_before.new = transform.structured.vectorize_children_and_apply_patterns %pad_before {vectorize_padding}
        : (!op) -> !op
    %pad_before.found = transform.structured.match ops{["tensor.pad"]} in %pad_before.new : (!op) -> !op
    transform.include @none failures(propagate) (%pad_before.found) : (!op) -> ()

    %pack = transform.structured.match attributes {sym_name = "pack"} in %root : (!op) -> !op
    %pack.op = transform.structured.match ops{["linalg.pack"]} in %pack : (!op) -> !op
    transform.structured.vectorize %pack.op : !op
    %pack.found = transform.structured.match ops{["vector.transfer_write"]} in %pack : (!op) -> !op
    transform.include @some failures(propagate) (%pack.found) : (!op) -> ()

    %unpack = transform.structured.match attributes {sym_name = "unpack"} in %root : (!op) -> !op
    %unpack.op = transform.structured.match ops{["linalg.unpack"]} in %unpack : (!op) -> !op
    transform.structured.vectorize %unpack.op vector_sizes [2, 4, 2, 4] : !op
    %unpack.found = transform.structured.match ops{["vector.transfer_write"]} in %unpack : (!op) -> !op
    transform.include @some failures(propagate) (%unpack.found) : (!op) -> ()

    %insertion = transform.structured.match attributes {sym_name = "insertion"} in %root : (!op) -> !op
    %insertion.op = transform.structured.match ops{["tensor.insert_slice"]} in %insertion : (!op) -> !op
    transform.structured.vectorize %insertion.op : !op
    %insertion.found = transform.structured.match ops{["vector.transfer_write"]} in %insertion : (!op) -> !op
    transform.include @some failures(propagate) (%insertion.found) : (!op) -> ()

    %padded_sums = transform.structured.match attributes {sym_name = "padded_sums"} in %root : (!op) -> !op
    %padded_sums.op = transform.structured.match ops{["linalg.matmul"]} in %padded_sums : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %padded_sums.op tile_sizes [4, 0, 2] : (!op) -> (!op, !op, !op)
    %padded, %pads, %back = transform.structured.pad %tile pad_to_multiple_of [4, 1, 2]
        {padding_values = [0 : i32, 0 : i32, 0 : i32], padding_dimensions = [0, 1, 2], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    %sums = transform.get_producer_of_operand %padded[2] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %sums by 1 loops : (!op) -> !op
    transform.structured.vectorize %padded : !op
    %padded_sums.found = transform.structured.match ops{["vector.transfer_write"]} in %padded_sums : (!op) -> !op
    transform.include @some failures(propagate) (%padded_sums.found) : (!op) -> ()
    transform.yield
  }
}
