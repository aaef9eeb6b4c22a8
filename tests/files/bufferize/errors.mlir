// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries --allow-unregistered-dialect --split-input-file --verify-diagnostics
func.func @elementwise(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{run --convert-elementwise-to-linalg first}}
  %0 = arith.addf %t, %t : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----
func.func @unknown(%t: tensor<4xf32>) {
  // expected-error @+1 {{give the option allow-unknown-ops}}
  "other.use"(%t) : (tensor<4xf32>) -> ()
  return
}

// -----
func.func @new_buffer(%t: tensor<4xf32>, %x: f32, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<4xf32> {
    %new = tensor.splat %x : tensor<4xf32>
    // expected-error @+1 {{give the option allow-return-allocs-from-loops}}
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----
func.func @needed_destination(%s: tensor<4xf32>, %t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-error @+1 {{cannot write its destination in place}}
  %r = bufferization.materialize_in_destination %s in %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // expected-note @+1 {{'func.return' still needs the old elements}}
  return %r, %t : tensor<4xf32>, tensor<4xf32>
}

// -----
func.func @two_spaces(%c: i1) -> tensor<4xf32> {
  %a = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  %b = bufferization.alloc_tensor() : tensor<4xf32>
  // expected-error @+1 {{different memory spaces}}
  %r = arith.select %c, %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----
func.func private @change(tensor<*xf32>)
func.func @unranked(%t: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{cannot copy a tensor of unknown rank}}
  call @change(%t) : (tensor<*xf32>) -> ()
  return %t : tensor<*xf32>
}
