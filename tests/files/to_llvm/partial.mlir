// RUN: tessir-opt --convert-arith-to-llvm=index-bitwidth=32 --convert-func-to-llvm="use-bare-ptr-memref-call-conv index-bitwidth=32"
// Casts stand between the ops that are lowered and those that are not.
func.func @f(%m: memref<4xf32>, %i: index) -> f32 {
  %j = arith.addi %i, %i overflow<nsw> : index
  %x = memref.load %m[%j] : memref<4xf32>
  return %x : f32
}
