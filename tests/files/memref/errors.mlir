// RUN: tessir-opt --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{needs 1 dynamic sizes, but has 0}}
  memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 symbols for its layout}}
  memref.alloc() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{power of two}}
  memref.alloc() {alignment = 3} : memref<4xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{same element type}}
  memref.realloc %row : memref<8xf32> to memref<8xi32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{needs the identity layout}}
  memref.realloc %row : memref<8xf32> to memref<8xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @+1 {{needs 2 indices, but has 1}}
  memref.load %m[%i] : memref<4x8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %row: memref<8xf32>) {
  // expected-error @+1 {{same shape}}
  memref.copy %m, %row : memref<4x8xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<8xf32>) {
  // expected-error @+1 {{locality from 0 to 3}}
  memref.prefetch %row[%i], read, locality<4>, data : memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @+1 {{expected a memref of rank 1}}
  memref.prefetch %m[%i], read, locality<1>, data : memref<4x8xf32>
  return
}

// -----

func.func @f(%i: index, %f: f32, %row: memref<8xf32>) {
  // expected-error @+1 {{cannot apply 'addi' to 'f32'}}
  memref.atomic_rmw addi %f, %row[%i] : (f32, memref<8xf32>) -> f32
  return
}

// -----

func.func @f(%i: index, %f: f32, %row: memref<8xf32>) {
  // expected-error @+1 {{needs its region 'atomic_body' to take (f32), but it takes ()}}
  memref.generic_atomic_rmw %row[%i] : memref<8xf32> { memref.atomic_yield %f : f32 }
  return
}

// -----

func.func @f(%i: index, %row: memref<8xf32>) {
  // expected-error @+1 {{has effects}}
  memref.generic_atomic_rmw %row[%i] : memref<8xf32> { ^bb0(%x: f32): vector.print memref.atomic_yield %x : f32 }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{its parent's results are (f32)}}
  memref.alloca_scope -> f32 { }
  return
}

// -----

func.func @f(%m: memref<4x8xf32>, %i: index) {
  // expected-error @+1 {{needs a source, a target}}
  "memref.dma_start"(%m, %i) : (memref<4x8xf32>, index) -> ()
  return
}

// -----

func.func @f(%i: index, %f: f32, %row: memref<8xf32>) {
  // expected-error @+1 {{needs 'index' for indices}}
  "memref.dma_start"(%row, %i, %row, %i, %f, %row, %i) : (memref<8xf32>, index, memref<8xf32>, index, f32, memref<8xf32>, index) -> ()
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{power of two}}
  memref.assume_alignment %m, 6 : memref<4x8xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{at least one operand}}
  "memref.distinct_objects"() : () -> ()
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{cannot cast}}
  memref.cast %row : memref<8xf32> to memref<9xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{cannot cast}}
  memref.memory_space_cast %row : memref<8xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{needs 6 results}}
  memref.extract_strided_metadata %m : memref<4x8xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%i: index, %row: memref<8xf32>) {
  // expected-error @+1 {{lists a value as size #0, but its result's type says 4}}
  memref.reinterpret_cast %row to offset: [0], sizes: [%i], strides: [1] : memref<8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{needs 2 offsets, but has 1}}
  memref.subview %m[0] [1] [1] : memref<4x8xf32> to memref<1xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{negative offset or size -1}}
  memref.subview %row[-1] [1] [1] : memref<8xf32> to memref<1xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{needs 1 operands for its dynamic sizes}}
  memref.subview %row[0] [-9223372036854775808] [1] : memref<8xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{needs the result type 'memref<2xf32, strided<[1], offset: 1>>'}}
  memref.subview %row[1] [2] [1] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{reaches index 8 of dimension 0}}
  memref.subview %row[0] [3] [4] : memref<8xf32> to memref<3xf32, strided<[4]>>
  return
}

// -----

func.func @f(%i: index, %bytes: memref<8xi8>) {
  // expected-error @+1 {{same memory space}}
  memref.view %bytes[%i][] : memref<8xi8> to memref<f32, 1>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{needs a permutation of 2 dimensions}}
  memref.transpose %m (i, j) -> (i, i) : memref<4x8xf32> to memref<4x8xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>, %shape: memref<2xi32>) {
  // expected-error @+1 {{static length 1}}
  memref.reshape %row(%shape) : (memref<8xf32>, memref<2xi32>) -> memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{groups of consecutive dimensions}}
  memref.collapse_shape %m [[1, 0]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{needs 1 groups}}
  memref.collapse_shape %m [[0], [1]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{cover 2 expanded dimensions}}
  memref.collapse_shape %m [[0, 1, 2]] : memref<4x8xf32> into memref<32xf32>
  return
}

// -----

func.func @f(%m: memref<4x8xf32>) {
  // expected-error @+1 {{only if all sizes are 1}}
  memref.collapse_shape %m [] : memref<4x8xf32> into memref<f32>
  return
}

// -----

func.func @f(%padded: memref<4x8xf32, strided<[9, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  memref.collapse_shape %padded [[0, 1]] : memref<4x8xf32, strided<[9, 1]>> into memref<32xf32>
  return
}

// -----

func.func @f(%row: memref<8xf32>) {
  // expected-error @+1 {{multiply to 8}}
  memref.expand_shape %row [[0, 1]] output_shape [3, 3] : memref<8xf32> into memref<3x3xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<8xf32>) {
  // expected-error @+1 {{dynamic exactly if}}
  memref.expand_shape %row [[0, 1]] output_shape [%i, 2] : memref<8xf32> into memref<?x2xf32>
  return
}

// -----

// expected-error @+1 {{inside an allocation scope}}
memref.alloca() : memref<f32>

// -----

// expected-error @+1 {{static shape}}
memref.global @g : memref<?xf32>

// -----

// expected-error @+1 {{elements of 'tensor<2xf32>'}}
memref.global @g : memref<2xf32> = "text"

// -----

// expected-error @+1 {{which is no 'memref.global'}}
memref.get_global @g : memref<f32>

// -----

memref.global @g : memref<i8>
// expected-error @+1 {{needs the result type 'memref<i8>'}}
memref.get_global @g : memref<f32>
