// RUN: tessir-opt --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error@+1 {{needs 1 dynamic sizes, but has 0}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%x: f32, %n: index) {
  // expected-error@+1 {{needs 0 dynamic sizes, but has 1}}
  %0 = tensor.splat %x[%n] : tensor<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{needs 2 elements, but has 1}}
  %0 = "tensor.from_elements"(%x) : (f32) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{must yield 'i32', its element type}}
  %0 = tensor.generate {
  ^bb0(%i: index):
    // expected-note@+1 {{this yields 'f32'}}
    tensor.yield %x : f32
  } : tensor<2xi32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %x: f32) {
  // expected-error@+1 {{needs the result type 'tensor<7xf32>'}}
  %0 = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<8xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %x: f32) {
  // expected-error@+1 {{negative or too large}}
  %0 = tensor.pad %t low[9223372036854775807] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %x: f32) {
  // expected-error@+1 {{needs 1 low paddings, but has 2}}
  %0 = tensor.pad %t low[1, 1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<7xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{needs at least one operand}}
  %0 = tensor.concat dim(0) : () -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{cannot join along dimension -1}}
  %0 = tensor.concat dim(-1) %t : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{dimensions in each operand}}
  %0 = tensor.concat dim(0) %t : (tensor<4xf32>) -> tensor<4x1xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error@+1 {{sizes agree in all dimensions but 0}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs the result type 'tensor<8xf32>'}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs 1 indices, but has 0}}
  %0 = tensor.extract %t[] : tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %x: f32) {
  // expected-error@+1 {{needs 1 indices, but has 0}}
  %0 = tensor.insert %x into %t[] : tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs 1 strides, but has 2}}
  %0 = tensor.extract_slice %t[0] [2] [1, 1] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{negative offset or size -1}}
  %0 = tensor.extract_slice %t[-1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs the result type 'tensor<2xf32>', less any dimensions of size 1}}
  %0 = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{reaches index 5 of dimension 0}}
  %0 = tensor.extract_slice %t[1] [3] [2] : tensor<4xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs the source type 'tensor<2xf32>'}}
  %0 = tensor.insert_slice %t into %t[0] [2] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{scf.forall.in_parallel}}
  tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %at: tensor<3x1xindex>) {
  // expected-error@+1 {{all increasing and below 1}}
  %0 = tensor.gather %t[%at] gather_dims([1]) : (tensor<4xf32>, tensor<3x1xindex>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %at: tensor<3x2xindex>) {
  // expected-error@+1 {{needs indices whose last size is 1}}
  %0 = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xf32>, tensor<3x2xindex>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %at: tensor<3x1xindex>) {
  // expected-error@+1 {{needs the result type 'tensor<3x1xf32>'}}
  %0 = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xf32>, tensor<3x1xindex>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %at: tensor<4x1xindex>) {
  // expected-error@+1 {{must be marked `unique`}}
  %0 = tensor.scatter %t into %t[%at] scatter_dims([0])
    : (tensor<4xf32>, tensor<4xf32>, tensor<4x1xindex>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{tensor<5xf32>}}
  %0 = tensor.cast %t : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{tensor<4xi16>}}
  %0 = tensor.bitcast %t : tensor<4xf32> to tensor<4xi16>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %s: tensor<2xindex>) {
  // expected-error@+1 {{cannot reshape 4 elements to 6}}
  %0 = tensor.reshape %t(%s) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %s: tensor<?xindex>) {
  // expected-error@+1 {{needs a shape of the static length 2}}
  %0 = tensor.reshape %t(%s) : (tensor<4xf32>, tensor<?xindex>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{multiply to 4}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<4xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{only if all sizes are 1}}
  %0 = tensor.collapse_shape %t [] : tensor<4xf32> into tensor<f32>
  return
}
