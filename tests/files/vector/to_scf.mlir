// RUN: tessir-opt --convert-vector-to-scf

func.func @f(%m: memref<?x?xf32>, %i: index, %p: f32, %k: vector<2x4xi1>) {
  %0 = vector.transfer_read %m[%i, %i], %p, %k : memref<?x?xf32>, vector<2x4xf32>
  vector.transfer_write %0, %m[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x?xf32>
  return
}

func.func @column(%m: memref<?x?xf32>, %i: index, %p: f32) {
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<[4]xf32>
  vector.print %0 : vector<[4]xf32>
  return
}
