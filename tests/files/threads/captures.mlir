// RUN: tessir-run --threads=3

// A threaded loop gets a value of any type that has a lowering.
func.func @fill(%unranked: memref<*xf32>, %n: index, %holds: i1, %half: f16, %z: complex<f32>, %v: vector<2x3xf32>) {
  scf.forall (%i) in (%n) {
    %list = memref.cast %unranked : memref<*xf32> to memref<?xf32>
    %wide = arith.extf %half : f16 to f32
    %im = complex.im %z : complex<f32>
    %lane = vector.extract %v[1, 2] : f32 from vector<2x3xf32>
    %chosen = arith.select %holds, %lane, %im : f32
    %product = arith.mulf %chosen, %im : f32
    %sum = arith.addf %product, %wide : f32
    memref.store %sum, %list[%i] : memref<?xf32>
  }
  return
}

func.func @main() {
  %n = arith.constant 200000 : index
  %last = arith.constant 199999 : index
  %true = arith.constant true
  %half = arith.constant 0.5 : f16
  %z = complex.constant [1.0 : f32, 10.0 : f32] : complex<f32>
  %v = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %list = memref.alloc(%n) : memref<?xf32>
  %unranked = memref.cast %list : memref<?xf32> to memref<*xf32>
  call @fill(%unranked, %n, %true, %half, %z, %v)
    : (memref<*xf32>, index, i1, f16, complex<f32>, vector<2x3xf32>) -> ()
  %x = memref.load %list[%last] : memref<?xf32>
  vector.print %x : f32
  return
}
