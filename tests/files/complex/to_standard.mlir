// RUN: tessir-opt --convert-complex-to-standard=complex-range=basic
func.func @product(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %product = complex.mul %a, %b fastmath<nnan> : complex<f32>
  return %product : complex<f32>
}
