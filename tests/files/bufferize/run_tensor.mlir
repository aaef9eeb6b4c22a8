// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Slices, reshapes, pad and concat become views and copies; a strided slice is collapsed, and a slice is inserted over its own source.
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %minus = arith.constant -1 : i32
  %line = tensor.generate {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    %x = arith.index_cast %square : index to i32
    tensor.yield %x : i32
  } : tensor<12xi32>
  %grid = tensor.expand_shape %line [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %corner = tensor.extract_slice %grid[1, 1] [2, 2] [1, 2] : tensor<3x4xi32> to tensor<2x2xi32>
  %flat = tensor.collapse_shape %corner [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %padded = tensor.pad %flat low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %minus : i32
  } : tensor<4xi32> to tensor<7xi32>
  %head = tensor.extract_slice %line[0] [5] [1] : tensor<12xi32> to tensor<5xi32>
  %shifted = tensor.insert_slice %head into %line[2] [5] [2] : tensor<5xi32> into tensor<12xi32>
  %joined = tensor.concat dim(0) %padded, %head : (tensor<7xi32>, tensor<5xi32>) -> tensor<12xi32>
  %shifted_all = vector.transfer_read %shifted[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %shifted_all : vector<12xi32>
  %joined_all = vector.transfer_read %joined[%c0], %zero : tensor<12xi32>, vector<12xi32>
  vector.print %joined_all : vector<12xi32>
  %grid_all = vector.transfer_read %grid[%c0, %c0], %zero : tensor<3x4xi32>, vector<3x4xi32>
  vector.print %grid_all : vector<3x4xi32>
  return
}
