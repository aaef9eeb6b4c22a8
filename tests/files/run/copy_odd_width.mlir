// RUN: tessir-run
// memref.copy of 24-bit integers, contiguous and strided; an element takes four bytes, not three.
memref.global "private" constant @source : memref<4xi24> = dense<[70000, -2, 3, -400000]>
func.func @main() {
  %src = memref.get_global @source : memref<4xi24>
  %whole = memref.alloc() : memref<4xi24>
  memref.copy %src, %whole : memref<4xi24> to memref<4xi24>
  %wide = memref.alloc() : memref<9xi24>
  %odd = memref.subview %wide[1] [4] [2] : memref<9xi24> to memref<4xi24, strided<[2], offset: 1>>
  memref.copy %whole, %odd : memref<4xi24> to memref<4xi24, strided<[2], offset: 1>>
  affine.for %i = 0 to 4 {
    %x = affine.load %wide[2 * %i + 1] : memref<9xi24>
    vector.print %x : i24
  }
  return
}
