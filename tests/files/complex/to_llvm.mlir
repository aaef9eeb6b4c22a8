// RUN: tessir-opt --convert-complex-to-llvm=complex-range=basic
func.func @basic(%a: complex<f32>, %x: f32) -> (complex<f32>, f32) {
  %0 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %1 = complex.create %x, %x : complex<f32>
  %2 = complex.mul %a, %0 fastmath<contract> : complex<f32>
  %3 = complex.div %2, %1 : complex<f32>
  %4 = complex.abs %3 : complex<f32>
  return %3, %4 : complex<f32>, f32
}
