// RUN: tessir-run
// Vectors, globals and buffers agree with scalar accesses on where each element is.
memref.global "private" @words : memref<5xi24> = dense<[70000, -2, 3, -400000, 5]>
memref.global "private" @wide : memref<3xi96> = dense<[1, -2, 3]>
memref.global "private" @flags : memref<5xi1> = dense<[true, false, false, true, true]>
memref.global "private" @tiny : memref<3xf4E2M1FN> = dense<[0.5, -6.0, 3.0]>
memref.global "private" @scalar : memref<f8E4M3FN> = dense<-1.5>
memref.global "private" @number : memref<complex<f32>> = dense<(1.0, 2.0)>
memref.global "private" @loose : memref<2xvector<16xf32>> = uninitialized {alignment = 4}

func.func @misalignment(%m: memref<2xvector<16xf32>>) {
  %c64 = arith.constant 64 : index
  %address = memref.extract_aligned_pointer_as_index %m : memref<2xvector<16xf32>> -> index
  %excess = arith.remui %address, %c64 : index
  vector.print %excess : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %words = memref.get_global @words : memref<5xi24>
  %w = vector.load %words[%c1] : memref<5xi24>, vector<3xi24>
  vector.store %w, %words[%c0] : memref<5xi24>, vector<3xi24>
  %all_words = vector.load %words[%c0] : memref<5xi24>, vector<5xi24>
  vector.print %all_words : vector<5xi24>
  %word = affine.load %words[2] : memref<5xi24>
  vector.print %word : i24

  %wide = memref.get_global @wide : memref<3xi96>
  %x = vector.load %wide[%c0] : memref<3xi96>, vector<3xi96>
  %low = arith.trunci %x : vector<3xi96> to vector<3xi32>
  vector.print %low : vector<3xi32>

  %flags = memref.get_global @flags : memref<5xi1>
  %f = arith.constant dense<[true, true, false]> : vector<3xi1>
  vector.store %f, %flags[%c1] : memref<5xi1>, vector<3xi1>
  affine.for %i = 0 to 5 {
    %flag = affine.load %flags[%i] : memref<5xi1>
    vector.print %flag : i1 punctuation <no_punctuation>
  }
  vector.print str "\n"

  %tiny = memref.get_global @tiny : memref<3xf4E2M1FN>
  %t = vector.load %tiny[%c0] : memref<3xf4E2M1FN>, vector<3xf4E2M1FN>
  vector.print %t : vector<3xf4E2M1FN>
  %scalar = memref.get_global @scalar : memref<f8E4M3FN>
  %s = memref.load %scalar[] : memref<f8E4M3FN>
  %square = arith.mulf %s, %s : f8E4M3FN
  vector.print %square : f8E4M3FN
  %number = memref.get_global @number : memref<complex<f32>>
  %z = memref.load %number[] : memref<complex<f32>>
  %im = complex.im %z : complex<f32>
  vector.print %im : f32

  %odd = memref.alloca() : memref<3xi8>
  %stack = memref.alloca() {alignment = 4} : memref<2xvector<16xf32>>
  %heap = memref.alloc() {alignment = 4} : memref<2xvector<16xf32>>
  %loose = memref.get_global @loose : memref<2xvector<16xf32>>
  func.call @misalignment(%stack) : (memref<2xvector<16xf32>>) -> ()
  func.call @misalignment(%heap) : (memref<2xvector<16xf32>>) -> ()
  func.call @misalignment(%loose) : (memref<2xvector<16xf32>>) -> ()
  return
}
