// RUN: tessir-opt --mlir-print-op-generic | tessir-opt
// The custom form of each kind of op comes back from the generic one.
!m = tensor<4x4xf32>
!v = tensor<4xf32>
func.func @nests(%a: !m, %v: !v, %s: f32, %buffer: memref<4x4xf32>) {
  linalg.generic {doc = "keeps", library_call = "keep", indexing_maps = [affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]} outs(%buffer : memref<4x4xf32>) attrs = {tag} {
  ^bb0(%old: f32):
    %i = linalg.index 1 : index
    linalg.yield %old {tag} : f32
  }
  %0 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%a, %a : !m, !m) outs(%a : !m) {tag}
  %1 = linalg.map outs(%a : !m) (%old: f32) { linalg.yield %s : f32 }
  %2 = linalg.reduce { arith.mulf } ins(%a : !m) outs(%v : !v) dimensions = [1]
  %3:2 = linalg.reduce ins(%a, %a : !m, !m) outs(%v, %v : !v, !v) dimensions = [0] (%p: f32, %q: f32, %x: f32, %y: f32) {
    linalg.yield %q, %p : f32, f32
  }
  %4 = linalg.transpose ins(%a : !m) outs(%a : !m) permutation = [1, 0] {tag}
  %5 = linalg.broadcast ins(%v : !v) outs(%a : !m) dimensions = [0]
  return
}
func.func @named(%a: !m, %v: !v, %bytes: tensor<4x4xi8>, %image: tensor<1x9x9x2xf32>, %filter: tensor<2x2x2x3xf32>,
    %out: tensor<1x3x4x3xf32>) {
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %a : tensor<4x4xi8>, !m) outs(%a : !m) -> !m
  %1 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (n, k)>,
      affine_map<(m, n, k) -> (m, n)>] ins(%v, %a : !v, !m) outs(%a : !m) -> !m
  %2 = linalg.contract indexing_maps = [affine_map<(k, m) -> (m, k)>, affine_map<(k, m) -> (k)>,
      affine_map<(k, m) -> (m)>] ins(%a, %v : !m, !v) outs(%v : !v) -> !v
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%a : !m) outs(%a : !m) -> !m
  %4 = linalg.conv_2d_nhwc_hwcf <{strides = dense<[3, 2]> : tensor<2xi64>}> {tag}
      ins(%image, %filter : tensor<1x9x9x2xf32>, tensor<2x2x2x3xf32>) outs(%out : tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32>
  return
}
func.func @others(%a: !m, %s: f32, %n: index, %tiles: tensor<?x2x3x?xf32>, %filter: tensor<2x3x3x5xf32>,
    %out: tensor<6x6x5x2xf32>) {
  %0 = linalg.softmax dimension(1) ins(%a : !m) outs(%a : !m) -> !m
  %1 = linalg.pack %a padding_value(%s : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [3, %n]
      into %tiles : !m -> tensor<?x2x3x?xf32>
  %2 = linalg.unpack %1 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [3, %n] into %a
      : tensor<?x2x3x?xf32> -> !m
  %3 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x5xf32>) outs(%out : tensor<6x6x5x2xf32>)
      -> tensor<6x6x5x2xf32>
  return
}
