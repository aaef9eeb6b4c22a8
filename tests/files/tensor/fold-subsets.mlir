// RUN: tessir-opt --fold-tensor-subset-ops
func.func @transfers(%t: tensor<?x?x8xf32>, %scratch: tensor<4xf32>, %i: index, %x: f32) -> (vector<4xf32>, tensor<?x?x8xf32>) {
  %c0 = arith.constant 0 : index
  %column = tensor.extract_slice %t[%i, 2, 3] [1, 6, 1] [1, 1, 1] : tensor<?x?x8xf32> to tensor<6xf32>
  %inside = vector.transfer_read %column[%i], %x {in_bounds = [true]} : tensor<6xf32>, vector<4xf32>
  // Past the slice's end this reads padding, and not the elements of the whole.
  %padded = vector.transfer_read %column[%i], %x : tensor<6xf32>, vector<4xf32>
  %written = vector.transfer_write %inside, %scratch[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %new = tensor.insert_slice %written into %t[0, 1, 4] [1, 1, 4] [1, 1, 1] : tensor<4xf32> into tensor<?x?x8xf32>
  return %padded, %new : vector<4xf32>, tensor<?x?x8xf32>
}

func.func @insertions(%row: tensor<4xf32>, %scratch: tensor<1x4xf32>, %t: tensor<8x8xf32>, %i: index) -> tensor<8x8xf32> {
  %wide = tensor.insert_slice %row into %scratch[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
  %new = tensor.insert_slice %wide into %t[%i, 2] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x8xf32>
  return %new : tensor<8x8xf32>
}
