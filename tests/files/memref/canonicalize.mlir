// RUN: tessir-opt --canonicalize

func.func @allocations(%n: index, %f: f32) -> (memref<?x?xf32>, index, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloc(%c4, %n) {alignment = 8} : memref<?x?xf32>
  %unread = memref.alloc() : memref<4xf32>
  memref.store %f, %unread[%n] : memref<4xf32>
  memref.dealloc %unread : memref<4xf32>
  memref.copy %a, %a : memref<?x?xf32> to memref<?x?xf32>
  %d = memref.dim %a, %c1 : memref<?x?xf32>
  %r = memref.rank %a : memref<?x?xf32>
  return %a, %d, %r : memref<?x?xf32>, index, index
}

!any = memref<?xf32, strided<[?], offset: ?>>

func.func @subviews(%m: memref<4x8xf32>) -> (!any, memref<4x8xf32, strided<[8, 1]>>) {
  %c2 = arith.constant 2 : index
  %0 = memref.cast %m : memref<4x8xf32> to memref<?x?xf32>
  %1 = memref.subview %0[%c2, 0] [1, %c2] [1, %c2] : memref<?x?xf32> to !any
  %2 = memref.subview %m[0, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32, strided<[8, 1]>>
  return %1, %2 : !any, memref<4x8xf32, strided<[8, 1]>>
}

func.func @metadata(%m: memref<?xf32>) -> (index, !any) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xf32> -> memref<f32>, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<f32> to !any
  return %stride, %0 : index, !any
}

func.func @reshapes(%m: memref<2x3x4xf32>, %v: memref<?xf32>, %n: index) -> (memref<6x4xf32>, memref<?x2xf32>) {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  %2 = memref.expand_shape %v [[0, 1, 2]] output_shape [%n, 3, 2] : memref<?xf32> into memref<?x3x2xf32>
  %3 = memref.collapse_shape %2 [[0, 1], [2]] : memref<?x3x2xf32> into memref<?x2xf32>
  return %1, %3 : memref<6x4xf32>, memref<?x2xf32>
}

func.func @transposes(%m: memref<2x3x4xf32>) -> memref<3x2x4xf32, strided<[4, 12, 1]>> {
  %0 = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %1 = memref.transpose %0 (i, j, k) -> (i, k, j) : memref<3x4x2xf32, strided<[4, 1, 12]>> to memref<3x2x4xf32, strided<[4, 12, 1]>>
  return %1 : memref<3x2x4xf32, strided<[4, 12, 1]>>
}

func.func @reshaped_dim(%m: memref<*xf32>, %shape: memref<?xi32>, %i: index) -> index {
  %0 = memref.reshape %m(%shape) : (memref<*xf32>, memref<?xi32>) -> memref<*xf32>
  %zero = arith.constant 0 : i32
  memref.store %zero, %shape[%i] : memref<?xi32>
  %1 = memref.dim %0, %i : memref<*xf32>
  return %1 : index
}
