// RUN: tessir-opt --compile-tensors-for-gpu="host-ops=math.sin" --canonicalize --cse
// The weights go to the device once. The sine stays on the host, and the rest is one kernel.

func.func @scaled_sines(%x: tensor<4xf32>) -> tensor<4xf32> {
  %weights = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %sines = math.sin %x : tensor<4xf32>
  %scaled = arith.mulf %sines, %weights : tensor<4xf32>
  %shifted = arith.addf %scaled, %sines : tensor<4xf32>
  return %shifted : tensor<4xf32>
}
