// RUN: tessir-opt --linalg-generalize-named-ops --linalg-fold-unit-extent-dims
func.func @generic(%a: tensor<?x1x3xindex>, %out: tensor<1x?xindex>) -> tensor<1x?xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j, i)>],
      iterator_types = ["parallel", "parallel", "reduction"]} ins(%a : tensor<?x1x3xindex>) outs(%out : tensor<1x?xindex>) {
  ^bb0(%x: index, %sum: index):
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %factor = arith.addi %j, %k : index
    %term = arith.muli %x, %factor : index
    %next = arith.addi %sum, %term : index
    linalg.yield %next : index
  } -> tensor<1x?xindex>
  return %0 : tensor<1x?xindex>
}
func.func @reduction_of_one(%a: tensor<2x1xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.reduce { arith.addf } ins(%a : tensor<2x1xf32>) outs(%out : tensor<2xf32>) dimensions = [1]
  return %0 : tensor<2xf32>
}
func.func @buffer(%a: memref<1x4xf32>) {
  linalg.exp ins(%a : memref<1x4xf32>) outs(%a : memref<1x4xf32>)
  return
}
func.func @pad(%a: tensor<4x4xf32>, %s: f32) -> tensor<4x4xf32> {
  %0 = tensor.extract_slice %a[1, 0] [1, 2] [1, 1] : tensor<4x4xf32> to tensor<1x2xf32>
  %1 = tensor.pad %0 low[0, 1] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %s : f32
  } : tensor<1x2xf32> to tensor<1x4xf32>
  %2 = tensor.insert_slice %1 into %a[2, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}
