// RUN: tessir-opt --expand-strided-metadata

!any = memref<?xf32, strided<[?], offset: ?>>

func.func @subview(%m: memref<?x?xf32>, %i: index, %n: index) -> (!any, index) {
  %0 = memref.subview %m[%i, 2] [%n, 1] [3, 1] : memref<?x?xf32> to !any
  %1 = memref.extract_aligned_pointer_as_index %0 : !any -> index
  return %0, %1 : !any, index
}

func.func @reshapes(%m: memref<?x6xf32>, %n: index) -> (memref<2x?x3x2xf32>, memref<?xf32>) {
  %0 = memref.expand_shape %m [[0, 1], [2, 3]] output_shape [2, %n, 3, 2] : memref<?x6xf32> into memref<2x?x3x2xf32>
  %1 = memref.collapse_shape %m [[0, 1]] : memref<?x6xf32> into memref<?xf32>
  return %0, %1 : memref<2x?x3x2xf32>, memref<?xf32>
}

func.func @allocation(%n: index) -> (memref<f32, 1>, index, index) {
  %0 = memref.alloc(%n) : memref<2x?xf32>
  %1 = memref.memory_space_cast %0 : memref<2x?xf32> to memref<2x?xf32, 1>
  %2:6 = memref.extract_strided_metadata %1 : memref<2x?xf32, 1> -> memref<f32, 1>, index, index, index, index, index
  return %2#0, %2#2, %2#4 : memref<f32, 1>, index, index
}

func.func @two_dynamic_sizes(%m: memref<?xf32>, %a: index, %b: index) -> memref<?x?xf32> {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
  return %0 : memref<?x?xf32>
}

// If the last size is 1, the elements are 10 apart.
func.func @maybe_a_column(%m: memref<4x?xf32, strided<[10, 1]>>) -> memref<?xf32, strided<[?]>> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32, strided<[10, 1]>> into memref<?xf32, strided<[?]>>
  return %0 : memref<?xf32, strided<[?]>>
}
