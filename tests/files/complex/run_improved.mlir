// RUN: tessir-opt --convert-complex-to-llvm=complex-range=improved | tessir-run
!c = complex<f64>

func.func @show(%z: !c) {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  vector.print %re : f64 punctuation <comma>
  vector.print %im : f64
  return
}

func.func @divide(%a: !c, %b: !c) {
  %quotient = complex.div %a, %b : !c
  call @show(%quotient) : (!c) -> ()
  return
}

func.func @main() {
  %small = complex.constant [1.0, 2.0] : !c
  %flat = complex.constant [4.0e200, 3.0e200] : !c
  %steep = complex.constant [3.0e200, 4.0e200] : !c
  %zero = complex.constant [0.0, 0.0] : !c
  %infinite = complex.constant [0x7FF0000000000000 : f64, 0x7FF0000000000000 : f64] : !c
  %two = complex.constant [2.0, 0.0] : !c
  call @divide(%flat, %steep) : (!c, !c) -> ()
  call @divide(%steep, %flat) : (!c, !c) -> ()
  call @divide(%small, %zero) : (!c, !c) -> ()
  call @divide(%small, %infinite) : (!c, !c) -> ()
  call @divide(%infinite, %two) : (!c, !c) -> ()
  return
}
