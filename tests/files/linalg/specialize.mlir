// RUN: tessir-opt --linalg-morph-ops=named-to-generic --linalg-specialize-generic-ops --mlir-print-local-scope
!m = tensor<4x4xf32>
!v = tensor<4xf32>
func.func @round_trip(%a: !m, %v: !v, %s: f32, %bytes: tensor<4x4xi8>, %x: tensor<1x?x2xf32>, %w: tensor<3x2xf32>) -> (!m, tensor<1x?x2xf32>) {
  %0 = linalg.fill ins(%s : f32) outs(%a : !m) -> !m
  %1 = linalg.copy ins(%a : !m) outs(%0 : !m) -> !m
  %2 = linalg.broadcast ins(%v : !v) outs(%1 : !m) dimensions = [1]
  %3 = linalg.transpose ins(%2 : !m) outs(%a : !m) permutation = [1, 0]
  %4 = linalg.exp ins(%3 : !m) outs(%a : !m) -> !m
  %5 = linalg.matmul ins(%bytes, %4 : tensor<4x4xi8>, !m) outs(%a : !m) -> !m
  %6 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<1x?x2xf32>, tensor<3x2xf32>) outs(%x : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  %7 = linalg.pooling_nwc_max ins(%6, %v : tensor<1x?x2xf32>, !v) outs(%x : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %5, %7 : !m, tensor<1x?x2xf32>
}
func.func @swapped(%a: !m, %b: !m) -> !m {
  %0 = linalg.map ins(%a, %b : !m, !m) outs(%a : !m) (%x: f32, %y: f32, %old: f32) {
    %difference = arith.subf %y, %x : f32
    linalg.yield %difference : f32
  }
  return %0 : !m
}
func.func @permuted_inputs(%a: !m, %v: !v) -> !m {
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<add>
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
      ins(%a, %v : !m, !v) outs(%a : !m) -> !m
  return %0 : !m
}
func.func @unsigned(%bytes: tensor<4x4xi8>, %a: !m) -> !m {
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %a : tensor<4x4xi8>, !m) outs(%a : !m) -> !m
  return %0 : !m
}
// This subtracts the product, so it is no matmul.
func.func @negated(%a: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %a : !m, !m) outs(%a : !m) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %minus = arith.negf %x : f32
    %term = arith.mulf %minus, %y : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !m
  return %0 : !m
}
