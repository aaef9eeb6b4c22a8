// RUN: tessir-opt --convert-complex-to-standard | tessir-run
func.func @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  vector.print %re : f32
  vector.print %im : f32
  return
}

func.func @all(%a: complex<f32>, %b: complex<f32>) {
  %quotient = complex.div %a, %b : complex<f32>
  %root = complex.sqrt %a : complex<f32>
  %square = complex.mul %a, %a : complex<f32>
  %length = complex.abs %a : complex<f32>
  call @show(%quotient) : (complex<f32>) -> ()
  call @show(%root) : (complex<f32>) -> ()
  call @show(%square) : (complex<f32>) -> ()
  vector.print %length : f32
  return
}

func.func @main() {
  %a = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %b = complex.constant [0.0 : f32, 2.0 : f32] : complex<f32>
  call @all(%a, %b) : (complex<f32>, complex<f32>) -> ()
  return
}
