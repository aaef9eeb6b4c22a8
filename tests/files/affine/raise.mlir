// RUN: tessir-opt --affine-raise-from-memref --affine-fold-memref-alias-ops --verify-diagnostics
func.func @raise(%a: memref<64x64xf32>, %n: index) {
  %row = memref.subview %a[%n, 1] [1, 16] [1, 2] : memref<64x64xf32> to memref<16xf32, strided<[2], offset: ?>>
  affine.for %i = 0 to 4 {
    %sum = arith.addi %i, %n : index
    %square = arith.muli %i, %i : index
    %x = memref.load %row[%sum] : memref<16xf32, strided<[2], offset: ?>>
    // expected-remark @+1 {{is not raised: an index is no affine function}}
    memref.store %x, %a[%i, %square] : memref<64x64xf32>
  }
  return
}
