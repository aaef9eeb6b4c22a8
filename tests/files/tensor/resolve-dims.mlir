// RUN: tessir-opt --resolve-shaped-type-result-dims --resolve-ranked-shaped-type-result-dims
func.func @sizes(%t: tensor<?x?xf32>, %n: index, %x: f32) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %padded = tensor.pad %t low[1, 0] high[%n, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %joined = tensor.concat dim(0) %t, %padded : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %row = tensor.extract_slice %t[0, 0] [1, %n] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %a = tensor.dim %padded, %c0 : tensor<?x?xf32>
  %b = tensor.dim %joined, %c0 : tensor<?x?xf32>
  %c = tensor.dim %flat, %c0 : tensor<?xf32>
  %d = tensor.dim %row, %c0 : tensor<?xf32>
  return %a, %b, %c, %d : index, index, index, index
}
