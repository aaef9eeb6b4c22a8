// RUN: tessir-opt --lower-vector

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32, %k: vector<2x4xi1>) {
  %0 = vector.transfer_read %m[%i, %i], %p, %k : memref<?x?xf32>, vector<2x4xf32>
  vector.transfer_write %0, %m[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x?xf32>
  return
}
