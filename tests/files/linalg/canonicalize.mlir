// RUN: tessir-opt --canonicalize --mlir-print-local-scope
!m = tensor<2x3xf32>
!t = tensor<3x2xf32>
!any = tensor<?x?xf32>
#same = affine_map<(i, j) -> (i, j)>
func.func @static_sizes_spread(%a: !m, %b: !any) -> (!any, !any) {
  %cast = tensor.cast %a : !m to !any
  %0 = linalg.add ins(%cast, %b : !any, !any) outs(%b : !any) -> !any
  %1 = linalg.transpose ins(%cast : !any) outs(%b : !any) permutation = [1, 0]
  return %0, %1 : !any, !any
}
func.func @cast_of_result(%a: !any) -> !m {
  %0 = linalg.exp ins(%a : !any) outs(%a : !any) -> !any
  %1 = tensor.cast %0 : !any to !m
  return %1 : !m
}
func.func @buffers(%a: memref<4xf32>, %none: memref<0xf32>, %s: f32) {
  %cast = memref.cast %a : memref<4xf32> to memref<?xf32>
  linalg.fill ins(%s : f32) outs(%cast : memref<?xf32>)
  linalg.fill ins(%s : f32) outs(%none : memref<0xf32>)
  linalg.copy ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}
func.func @identities(%a: !m, %b: !m, %t: !t) -> (!m, !m, !m) {
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]} ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> !m
  %1 = linalg.transpose ins(%a : !m) outs(%t : !t) permutation = [1, 0]
  %2 = linalg.transpose ins(%1 : !t) outs(%b : !m) permutation = [1, 0]
  %3 = linalg.broadcast ins(%a : !m) outs(%b : !m) dimensions = []
  return %0, %2, %3 : !m, !m, !m
}
func.func @broadcasts(%v: tensor<2xf32>, %a: !m, %c: tensor<4x2x3xf32>, %d: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %0 = linalg.broadcast ins(%v : tensor<2xf32>) outs(%a : !m) dimensions = [1]
  %1 = linalg.broadcast ins(%0 : !m) outs(%c : tensor<4x2x3xf32>) dimensions = [0]
  %2 = linalg.transpose ins(%1 : tensor<4x2x3xf32>) outs(%d : tensor<3x4x2xf32>) permutation = [2, 0, 1]
  return %2 : tensor<3x4x2xf32>
}
func.func @fills(%s: f32, %a: !m, %b: !m, %t: !t, %i: index) -> (f32, tensor<6xf32>, !t, !m, !m, tensor<3x3xf32>, tensor<4x3xf32>) {
  %fill = linalg.fill ins(%s : f32) outs(%a : !m) -> !m
  %0 = tensor.extract %fill[%i, %i] : !m
  %1 = tensor.collapse_shape %fill [[0, 1]] : !m into tensor<6xf32>
  %2 = linalg.transpose ins(%fill : !m) outs(%t : !t) permutation = [1, 0]
  %3 = linalg.copy ins(%fill : !m) outs(%b : !m) -> !m
  %4 = linalg.copy ins(%b : !m) outs(%fill : !m) -> !m
  %5 = tensor.pad %fill low[1, 0] high[0, 0] {
  ^bb0(%p: index, %q: index):
    tensor.yield %s : f32
  } : !m to tensor<3x3xf32>
  %6 = tensor.concat dim(0) %fill, %fill : (!m, !m) -> tensor<4x3xf32>
  return %0, %1, %2, %3, %4, %5, %6 : f32, tensor<6xf32>, !t, !m, !m, tensor<3x3xf32>, tensor<4x3xf32>
}
func.func @unit_index(%out: tensor<1xindex>) -> tensor<1xindex> {
  %0 = linalg.map outs(%out : tensor<1xindex>) (%old: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return %0 : tensor<1xindex>
}
!line = tensor<8xf32>
!tiles = tensor<2x4xf32>
func.func @relayouts(%a: !line, %b: !line, %t: !tiles, %u: !tiles, %s: f32) -> (!line, !tiles, !tiles, tensor<7xf32>) {
  %0 = linalg.pack %a padding_value(%s : f32) inner_dims_pos = [0] inner_tiles = [4] into %t : !line -> !tiles
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %b : !tiles -> !line
  %ones = arith.constant dense<1.0> : !line
  %2 = linalg.pack %ones inner_dims_pos = [0] inner_tiles = [4] into %t : !line -> !tiles
  %fill = linalg.fill ins(%s : f32) outs(%a : !line) -> !line
  %3 = linalg.pack %fill inner_dims_pos = [0] inner_tiles = [4] into %u : !line -> !tiles
  %4 = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [4] into %fill : !tiles -> !line
  %5 = tensor.extract_slice %4[0] [7] [1] : !line to tensor<7xf32>
  return %1, %2, %3, %5 : !line, !tiles, !tiles, tensor<7xf32>
}
func.func @static_tiles(%a: !any, %t: tensor<5x2x4xf32>) -> tensor<?x?x?xf32> {
  %four = arith.constant 4 : index
  %cast = tensor.cast %t : tensor<5x2x4xf32> to tensor<?x?x?xf32>
  %0 = linalg.pack %a inner_dims_pos = [1] inner_tiles = [%four] into %cast : !any -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
