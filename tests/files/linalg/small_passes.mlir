// RUN: tessir-opt --linalg-inline-scalar-operands --simplify-depthwise-conv --convert-tensor-to-linalg
func.func @scalar(%a: tensor<3xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<3xf32>) outs(%out : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %sum = arith.addf %x, %old : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @multiplier(%x: tensor<1x5x5x2xf32>, %w: tensor<3x3x2x1xf32>, %out: tensor<1x2x2x2x1xf32>) -> tensor<1x2x2x2x1xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>, tag}
      ins(%x, %w : tensor<1x5x5x2xf32>, tensor<3x3x2x1xf32>) outs(%out : tensor<1x2x2x2x1xf32>) -> tensor<1x2x2x2x1xf32>
  return %0 : tensor<1x2x2x2x1xf32>
}
func.func @pads(%a: tensor<?xindex>, %n: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %0 = tensor.pad %a low[2] high[%n] {
  ^bb0(%i: index):
    tensor.yield %n : index
  } : tensor<?xindex> to tensor<?xindex>
  %1 = tensor.pad %a low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex> to tensor<?xindex>
  return %0, %1 : tensor<?xindex>, tensor<?xindex>
}
