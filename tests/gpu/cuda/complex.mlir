// Complex functions in a kernel: exp(log(3 + 4i)), its size, and its square root.
// PRINTS: 3 4 5 2 1
func.func @apply(%re: f64, %im: f64, %out: memref<5xf64>) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %z = complex.create %re, %im : complex<f64>
    %logarithm = complex.log %z : complex<f64>
    %again = complex.exp %logarithm : complex<f64>
    %root = complex.sqrt %again : complex<f64>
    %r0 = complex.re %again : complex<f64>
    %r1 = complex.im %again : complex<f64>
    %r2 = complex.abs %again : complex<f64>
    %r3 = complex.re %root : complex<f64>
    %r4 = complex.im %root : complex<f64>
    affine.store %r0, %out[0] : memref<5xf64>
    affine.store %r1, %out[1] : memref<5xf64>
    affine.store %r2, %out[2] : memref<5xf64>
    affine.store %r3, %out[3] : memref<5xf64>
    affine.store %r4, %out[4] : memref<5xf64>
    gpu.terminator
  }
  return
}

func.func @main() {
  %re = arith.constant 3.0 : f64
  %im = arith.constant 4.0 : f64
  %out = gpu.alloc host_shared () : memref<5xf64>
  call @apply(%re, %im, %out) : (f64, f64, memref<5xf64>) -> ()
  affine.for %i = 0 to 5 {
    %value = affine.load %out[%i] : memref<5xf64>
    vector.print %value : f64
  }
  gpu.dealloc %out : memref<5xf64>
  return
}
