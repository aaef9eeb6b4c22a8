// RUN: tessir-opt --convert-vector-to-scf="full-unroll lower-tensors lower-scalable"

func.func @tensor(%t: tensor<?x4xf32>, %i: index, %v: vector<2x4xf32>) -> tensor<?x4xf32> {
  %0 = vector.transfer_write %v, %t[%i, %i] : vector<2x4xf32>, tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

func.func @scalable_transpose(%m: memref<?x?xf32>, %i: index, %v: vector<2x[4]xf32>) {
  %0 = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  vector.transfer_write %0, %m[%i, %i] {in_bounds = [true, true]} : vector<[4]x2xf32>, memref<?x?xf32>
  return
}
