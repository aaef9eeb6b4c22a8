// RUN: tessir-opt --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error@+1 {{needs 1 dynamic sizes, but has 0}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{needs a ranked result, or a tensor to copy}}
  %0 = bufferization.alloc_tensor() : tensor<*xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error@+1 {{must be `writable`}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{only if its destination is a memref}}
  %0 = bufferization.materialize_in_destination %t in restrict %t
    : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{needs 1 results for this destination}}
  bufferization.materialize_in_destination %t in %t : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %m: memref<5xf32>) {
  // expected-error@+1 {{to have the same shape}}
  bufferization.materialize_in_destination %t in writable %m : (tensor<4xf32>, memref<5xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{to have the same shape}}
  %0 = bufferization.to_tensor %m : memref<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error@+1 {{to have the same element type}}
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %c: i1) {
  // expected-error@+1 {{needs 1 conditions}}
  bufferization.dealloc (%m : memref<4xf32>) if (%c, %c)
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{is only for ops that allocate or free}}
  %0 = arith.constant {bufferization.manual_deallocation} 0 : i32
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{does not define for ops}}
  %0 = arith.constant {bufferization.writable = true} 0 : i32
  return
}

// -----

// expected-error@+1 {{must be true or false}}
func.func private @f(tensor<4xf32> {bufferization.writable = 1})

// -----

// expected-error@+1 {{is only for functions with a body}}
func.func private @f(tensor<4xf32> {bufferization.writable = true})

// -----

// expected-error@+1 {{"read-write"}}
func.func private @f(tensor<4xf32> {bufferization.access = "all"})

// -----

// expected-error@+1 {{must be the layout of a memref}}
func.func private @f(tensor<4xf32> {bufferization.buffer_layout = 1})

// -----

// expected-error@+1 {{does not define for arguments}}
func.func private @f(tensor<4xf32> {bufferization.other})
