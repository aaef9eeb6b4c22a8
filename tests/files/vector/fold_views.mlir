// RUN: tessir-opt --fold-memref-alias-ops

// The second read gets padding where the view ends, and so stays.
func.func @f(%m: memref<8x8xf32>, %i: index, %p: f32, %k: vector<4xi1>) {
  %view = memref.subview %m[2, %i] [1, 4] [1, 1] : memref<8x8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %0 = vector.transfer_read %view[%i], %p {in_bounds = [true]} : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
  %1 = vector.transfer_read %view[%i], %p : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
  vector.maskedstore %view[%i], %k, %0 : memref<4xf32, strided<[1], offset: ?>>, vector<4xi1>, vector<4xf32>
  vector.mask %k { vector.transfer_write %1, %view[%i] {in_bounds = [true]} : vector<4xf32>, memref<4xf32, strided<[1], offset: ?>> }
    : vector<4xi1>
  return
}
