// RUN: tessir-opt --lower-vector-mask

func.func @f(%m: memref<?xf32>, %i: index, %p: f32, %k: vector<4xi1>, %own: vector<4xi1>, %v: vector<4xf32>) {
  %0 = vector.mask %k, %v { vector.transfer_read %m[%i], %p : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %0, %m[%i], %own : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  return
}
