// RUN: tessir-opt --canonicalize --fold-memref-alias-ops --canonicalize | tessir-run
// A rank-reducing subview whose dynamic size turns out to be 1 must keep dropping the same dimension.
memref.global "private" constant @cube : memref<2x3x2xi32> = dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cube = memref.get_global @cube : memref<2x3x2xi32>
  %a = memref.subview %cube[1, 2, 0] [%c1, 1, 2] [1, 1, 1] : memref<2x3x2xi32> to memref<?x2xi32, strided<[6, 1], offset: 10>>
  %b = memref.subview %cube[0, 1, 1] [2, 1, %c1] [1, 1, 1] : memref<2x3x2xi32> to memref<2x?xi32, strided<[6, 1], offset: 3>>
  %x = memref.load %a[%c0, %c1] : memref<?x2xi32, strided<[6, 1], offset: 10>>
  %y = memref.load %b[%c1, %c0] : memref<2x?xi32, strided<[6, 1], offset: 3>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %a : memref<?x2xi32, strided<[6, 1], offset: 10>> -> memref<i32>, index, index, index, index, index
  vector.print %x : i32
  vector.print %y : i32
  vector.print %strides#0 : index
  return
}
