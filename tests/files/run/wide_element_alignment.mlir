// RUN: tessir-run
// Stack, heap and global buffers of 64-byte vectors are aligned for their element type.
memref.global "private" @small : memref<1xi8> = dense<1>
memref.global "private" @fixed : memref<2xvector<16xf32>> = uninitialized
func.func @misalignment(%m: memref<2xvector<16xf32>>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %v = arith.constant dense<2.5> : vector<16xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<2xvector<16xf32>> -> index
  %off = arith.remui %p, %c64 : index
  vector.print %off : index
  memref.store %v, %m[%c1] : memref<2xvector<16xf32>>
  return
}
func.func @main() {
  %odd = memref.alloca() : memref<3xi8>
  %stack = memref.alloca() : memref<2xvector<16xf32>>
  %heap = memref.alloc() : memref<2xvector<16xf32>>
  %fixed = memref.get_global @fixed : memref<2xvector<16xf32>>
  func.call @misalignment(%stack) : (memref<2xvector<16xf32>>) -> ()
  func.call @misalignment(%heap) : (memref<2xvector<16xf32>>) -> ()
  func.call @misalignment(%fixed) : (memref<2xvector<16xf32>>) -> ()
  return
}
