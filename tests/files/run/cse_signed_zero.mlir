// RUN: tessir-opt --cse | tessir-run
// Constants are equal only when their bits are equal.
func.func @poles(%top: f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %up = arith.divf %top, %plus : f32
  %down = arith.divf %top, %minus : f32
  vector.print %up : f32
  vector.print %down : f32
  return
}
func.func @main() {
  %top = arith.constant 3.0 : f32
  call @poles(%top) : (f32) -> ()
  return
}
