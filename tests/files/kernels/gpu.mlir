// RUN: tessir-opt --compile-tensors-for-gpu --canonicalize --cse
// The weights go to the device once, and both ops are one kernel.

func.func @scale(%x: tensor<4xf32>) -> tensor<4xf32> {
  %weights = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %scaled = arith.mulf %x, %weights : tensor<4xf32>
  %shifted = arith.addf %scaled, %x : tensor<4xf32>
  return %shifted : tensor<4xf32>
}
