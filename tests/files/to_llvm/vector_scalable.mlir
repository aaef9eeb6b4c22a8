// RUN: tessir-opt --convert-vector-to-llvm=reassociate-fp-reductions --convert-to-llvm --reconcile-unrealized-casts

func.func @f(%m: memref<?xf32>, %i: index, %p: f32, %v: vector<2x[4]xf32>) -> (f32, vector<[4]xf32>, vector<[4]xindex>) {
  %row = vector.transfer_read %m[%i], %p : memref<?xf32>, vector<[4]xf32>
  %k = vector.create_mask %i : vector<[4]xi1>
  %sum = vector.mask %k { vector.reduction <add>, %row : vector<[4]xf32> into f32 } : vector<[4]xi1> -> f32
  %flat = vector.shape_cast %v : vector<2x[4]xf32> to vector<[8]xf32>
  %even, %odd = vector.deinterleave %flat : vector<[8]xf32> -> vector<[4]xf32>
  %steps = vector.step : vector<[4]xindex>
  return %sum, %odd, %steps : f32, vector<[4]xf32>, vector<[4]xindex>
}

// The rows of the vector are padded, so the cast stays.
func.func @padded(%m: memref<4x3xf32>) -> memref<vector<4x3xf32>> {
  %0 = vector.type_cast %m : memref<4x3xf32> to memref<vector<4x3xf32>>
  return %0 : memref<vector<4x3xf32>>
}
