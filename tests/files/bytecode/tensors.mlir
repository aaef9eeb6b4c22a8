// RUN: tessir-opt --emit-bytecode | tessir-opt
// `tensors.mlirbc` has this function as written by a release that knew these ops only in generic form.
func.func @f(%t: tensor<4x4xf32>, %i: index, %x: f32) -> tensor<4x4xf32> {
  %0 = tensor.extract_slice %t[%i, 0] [2, 4] [1, 1] : tensor<4x4xf32> to tensor<2x4xf32>
  %1 = bufferization.alloc_tensor() copy(%0) : tensor<2x4xf32>
  %2 = linalg.matmul ins(%0, %t : tensor<2x4xf32>, tensor<4x4xf32>) outs(%1 : tensor<2x4xf32>) -> tensor<2x4xf32>
  %3 = vector.transfer_read %2[%i, %i], %x {in_bounds = [true]} : tensor<2x4xf32>, vector<2xf32>
  %4 = vector.reduction <add>, %3 : vector<2xf32> into f32
  %5 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%t : tensor<4x4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %4 : f32
  } -> tensor<4x4xf32>
  return %5 : tensor<4x4xf32>
}
