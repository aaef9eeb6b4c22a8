// RUN: tessir-opt --fold-memref-alias-ops

!row = memref<4xf32, strided<[1], offset: ?>>

func.func @subviews(%m: memref<8x8xf32>, %i: index, %j: index) -> (f32, vector<4xf32>, !row) {
  %0 = memref.subview %m[%i, 2] [4, 6] [1, 1] : memref<8x8xf32> to memref<4x6xf32, strided<[8, 1], offset: ?>>
  %1 = memref.subview %0[1, %j] [1, 4] [1, 1] : memref<4x6xf32, strided<[8, 1], offset: ?>> to !row
  %2 = memref.load %1[%j] : !row
  %3 = vector.load %1[%i] : !row, vector<4xf32>
  return %2, %3, %1 : f32, vector<4xf32>, !row
}

func.func @reshapes(%m: memref<?x6xf32>, %i: index, %n: index) {
  %0 = memref.expand_shape %m [[0], [1, 2]] output_shape [%n, 2, 3] : memref<?x6xf32> into memref<?x2x3xf32>
  %1 = memref.collapse_shape %m [[0, 1]] : memref<?x6xf32> into memref<?xf32>
  %2 = memref.load %0[%i, %n, %i] : memref<?x2x3xf32>
  memref.store %2, %1[%i] : memref<?xf32>
  return
}

// The rows of the vector are not neighbours in the source.
func.func @every_other_row(%m: memref<8x8xf32>, %i: index) -> vector<2x8xf32> {
  %0 = memref.subview %m[0, 0] [4, 8] [2, 1] : memref<8x8xf32> to memref<4x8xf32, strided<[16, 1]>>
  %1 = vector.load %0[%i, %i] : memref<4x8xf32, strided<[16, 1]>>, vector<2x8xf32>
  return %1 : vector<2x8xf32>
}
