// RUN: tessir-opt --split-input-file --verify-diagnostics --linalg-decompose-ops --convert-linalg-to-std
func.func @f(%a: tensor<4xi32>) {
  // expected-error @+1 {{can only be computed on floats, not on i32}}
  %0 = linalg.softmax dimension(0) ins(%a : tensor<4xi32>) outs(%a : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----
func.func @f(%a: tensor<4xf32>, %out: memref<4xf32>) {
  // expected-error @+1 {{on two tensors or on two memrefs}}
  linalg.softmax dimension(0) ins(%a : tensor<4xf32>) outs(%out : memref<4xf32>)
  return
}

// -----
func.func @f(%a: tensor<4xf32>, %out: tensor<2x2xi32>) {
  // expected-error @+1 {{needs one element type in its source and its destination}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<4xf32> -> tensor<2x2xi32>
  return
}

// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{bufferize first}}
  %0 = linalg.exp ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
// The name would not say that this converts without a sign.
func.func @f(%a: memref<4xi8>, %out: memref<4xi32>) {
  // expected-error @+1 {{has no name in a library}}
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : memref<4xi8>) outs(%out : memref<4xi32>)
  return
}

// -----
func.func @f(%s: f32, %out: memref<4xf32, affine_map<(i) -> (i mod 3)>>) {
  // expected-error @+1 {{is not strided}}
  linalg.fill ins(%s : f32) outs(%out : memref<4xf32, affine_map<(i) -> (i mod 3)>>)
  return
}

// -----
// expected-error @+1 {{takes the name @linalg_fill_f32_viewf32}}
func.func private @linalg_fill_f32_viewf32()
func.func @f(%s: f32, %out: memref<f32>) {
  // expected-note @+1 {{this op becomes a call of it}}
  linalg.fill ins(%s : f32) outs(%out : memref<f32>)
  return
}
