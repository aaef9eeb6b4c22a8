// RUN: tessir-opt --eliminate-empty-tensors | tessir-run
// A tensor.empty whose contents end in a linalg.copy gives way to the copy's destination; one that is copied to another element type stays.
func.func @scale(%x: tensor<4xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %three = arith.constant 3 : i32
  %empty = tensor.empty() : tensor<4xi32>
  %threes = linalg.fill ins(%three : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %scaled = linalg.mul ins(%x, %threes : tensor<4xi32>, tensor<4xi32>) outs(%threes : tensor<4xi32>) -> tensor<4xi32>
  %result = linalg.copy ins(%scaled : tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  return %result : tensor<4xi32>
}
func.func @widen(%x: i8, %out: tensor<4xi32>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi8>
  %narrow = linalg.fill ins(%x : i8) outs(%empty : tensor<4xi8>) -> tensor<4xi8>
  %result = linalg.copy ins(%narrow : tensor<4xi8>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  return %result : tensor<4xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %minus = arith.constant -2 : i8
  %x = arith.constant dense<[1, -2, 5, 8]> : tensor<4xi32>
  %scaled = call @scale(%x, %x) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %wide = call @widen(%minus, %x) : (i8, tensor<4xi32>) -> tensor<4xi32>
  %scaled_all = vector.transfer_read %scaled[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %scaled_all : vector<4xi32>
  %wide_all = vector.transfer_read %wide[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %wide_all : vector<4xi32>
  %x_all = vector.transfer_read %x[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %x_all : vector<4xi32>
  return
}
