// RUN: tessir-opt --tensors-to-kernels=vectors=avx2
// Two transposes cancel, the loops of what is left are joined, and both functions then share one kernel.

func.func @twice(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %empty = tensor.empty() : tensor<8x8xf32>
  %a = linalg.square ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b = linalg.transpose ins(%a : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
  %c = linalg.transpose ins(%b : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
  return %c : tensor<8x8xf32>
}

func.func @flat(%x: tensor<64xf32>) -> tensor<64xf32> {
  %square = arith.mulf %x, %x : tensor<64xf32>
  return %square : tensor<64xf32>
}
