// RUN: tessir-opt --generate-runtime-verification=verbose-level=0 --strip-debuginfo --cse
func.func @checked(%any: tensor<*xf32>, %i: index) -> (index, tensor<4xf32>, tensor<2xf32>) {
  %size = tensor.dim %any, %i : tensor<*xf32>
  %t = tensor.cast %any : tensor<*xf32> to tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  %new = tensor.insert %x into %t[%size] : tensor<4xf32>
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %size, %new, %part : index, tensor<4xf32>, tensor<2xf32>
}
