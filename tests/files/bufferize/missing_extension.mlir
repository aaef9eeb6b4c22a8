// RUN: tessir-opt --one-shot-bufferize --without-extension=tensor-bufferization --verify-diagnostics
func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {
  // expected-error @+1 {{tensor-bufferization}}
  %0 = tensor.extract %t[%i] : tensor<4xf32>
  return %0 : f32
}
