// A network of two layers that computes exclusive or. For each row of two bits, it gives the probabilities of 0 and 1.
//
//   python -c "import numpy; numpy.save('x.npy', numpy.float32([[0, 0], [0, 1], [1, 0], [1, 1]]))"
//   tessir-run examples/xor_model.mlir -e forward --input x.npy

#same = affine_map<(row, column) -> (row, column)>

// x * weights + bias
func.func private @linear(%x: tensor<?x2xf32>, %weights: tensor<2x2xf32>, %bias: tensor<2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %empty = tensor.empty(%rows) : tensor<?x2xf32>
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<?x2xf32>) dimensions = [0]
  %sum = linalg.matmul ins(%x, %weights : tensor<?x2xf32>, tensor<2x2xf32>) outs(%start : tensor<?x2xf32>)
    -> tensor<?x2xf32>
  return %sum : tensor<?x2xf32>
}

func.func @forward(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %weights1 = arith.constant dense<[[1.0, 1.0], [1.0, 1.0]]> : tensor<2x2xf32>
  %bias1 = arith.constant dense<[0.0, -1.0]> : tensor<2xf32>
  %weights2 = arith.constant dense<[[-4.0, 4.0], [8.0, -8.0]]> : tensor<2x2xf32>
  %bias2 = arith.constant dense<[2.0, -2.0]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f32

  %hidden = call @linear(%x, %weights1, %bias1)
    : (tensor<?x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  %active = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}
      outs(%hidden : tensor<?x2xf32>) {
  ^bb0(%element: f32):
    %positive = arith.maximumf %element, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<?x2xf32>
  %scores = call @linear(%active, %weights2, %bias2)
    : (tensor<?x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  %chances = linalg.softmax dimension(1) ins(%scores : tensor<?x2xf32>) outs(%scores : tensor<?x2xf32>)
    -> tensor<?x2xf32>
  return %chances : tensor<?x2xf32>
}
