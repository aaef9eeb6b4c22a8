// RUN: tessir-opt --convert-vector-to-llvm --convert-math-to-llvm --convert-index-to-llvm --convert-ub-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts | tessir-translate --mlir-to-llvmir
// Each pass lowers its own dialect, and together they leave nothing that cannot be translated.
func.func @f(%v: vector<4xf32>, %i: index, %m: memref<8xf32>) -> (f32, i32) {
  %item = vector.extract %v[1] : f32 from vector<4xf32>
  %root = math.sqrt %item : f32
  %j = index.mul %i, %i
  memref.store %root, %m[%j] : memref<8xf32>
  %poison = ub.poison : i32
  return %root, %poison : f32, i32
}
