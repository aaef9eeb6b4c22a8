// RUN: tessir-opt --canonicalize --cse
// Rewrites that would change a result are left out.

func.func @masked_copy(%from: tensor<4xi32>, %to: tensor<4xi32>, %k: vector<4xi1>, %p: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %from[%c0], %p, %k {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
  %1 = vector.transfer_write %0, %to[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  return %1 : tensor<4xi32>
}

// The vector may be longer than its type says.
func.func @scalable(%m: memref<4xf32>, %one: vector<[1]xf32>, %p: f32) -> (vector<[4]xf32>, f32) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %m[%c0], %p : memref<4xf32>, vector<[4]xf32>
  %1 = vector.reduction <add>, %one : vector<[1]xf32> into f32
  return %0, %1 : vector<[4]xf32>, f32
}

func.func @masked_and_not(%v: vector<4xi32>, %k: vector<4xi1>) -> (i32, i32) {
  %0 = vector.reduction <add>, %v : vector<4xi32> into i32
  %1 = vector.mask %k { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %0, %1 : i32, i32
}
