// RUN: tessir-opt --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --mlir-print-local-scope
!m = tensor<2x6xf32>
!t = tensor<6x2xf32>
!c = tensor<2x2x3xf32>
func.func @chain(%a: !m, %t: !t, %v: tensor<6xf32>) -> tensor<6xf32> {
  %two = arith.constant dense<2.0> : !m
  %0 = linalg.mul ins(%a, %two : !m, !m) outs(%a : !m) -> !m
  %1 = linalg.add ins(%0, %a : !m, !m) outs(%a : !m) -> !m
  %2 = linalg.transpose ins(%1 : !m) outs(%t : !t) permutation = [1, 0]
  %3 = linalg.reduce { arith.addf } ins(%2 : !t) outs(%v : tensor<6xf32>) dimensions = [1]
  return %3 : tensor<6xf32>
}
func.func @used_twice(%a: !m) -> (!m, !m) {
  %0 = linalg.exp ins(%a : !m) outs(%a : !m) -> !m
  %1 = linalg.log ins(%0 : !m) outs(%a : !m) -> !m
  return %0, %1 : !m, !m
}
func.func @across_a_reshape(%a: tensor<2x6xindex>, %c: tensor<2x2x3xindex>) -> tensor<2x2x3xindex> {
  %0 = linalg.map ins(%a : tensor<2x6xindex>) outs(%a : tensor<2x6xindex>) (%x: index, %old: index) {
    %j = linalg.index 1 : index
    %sum = arith.addi %x, %j : index
    linalg.yield %sum : index
  }
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [2, 2, 3] : tensor<2x6xindex> into tensor<2x2x3xindex>
  %2 = linalg.map { arith.muli } ins(%1, %c : tensor<2x2x3xindex>, tensor<2x2x3xindex>) outs(%c : tensor<2x2x3xindex>)
  return %2 : tensor<2x2x3xindex>
}
func.func @collapse_moves_down(%c: !c, %s: f32) -> tensor<1x3x6xf32> {
  %0 = tensor.collapse_shape %c [[0], [1, 2]] : !c into !m
  %1 = tensor.pad %0 low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %s : f32
  } : !m to tensor<3x6xf32>
  %2 = tensor.expand_shape %1 [[0, 1], [2]] output_shape [1, 3, 6] : tensor<3x6xf32> into tensor<1x3x6xf32>
  return %2 : tensor<1x3x6xf32>
}
func.func @constant(%out: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %weights = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = linalg.transpose ins(%weights : tensor<2x3xi32>) outs(%out : tensor<3x2xi32>) permutation = [1, 0]
  return %0 : tensor<3x2xi32>
}
func.func @dead_result(%a: !m, %v: tensor<2xf32>) -> tensor<2xf32> {
  %0:2 = linalg.reduce ins(%a, %a : !m, !m) outs(%v, %v : tensor<2xf32>, tensor<2xf32>) dimensions = [1]
      (%x: f32, %y: f32, %sum: f32, %product: f32) {
    %p = arith.addf %sum, %x : f32
    %q = arith.mulf %product, %y : f32
    linalg.yield %p, %q : f32, f32
  }
  return %0#1 : tensor<2xf32>
}
