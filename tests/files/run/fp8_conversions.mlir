// RUN: tessir-run
// Rounding to the two common 8-bit float formats and widening again.
func.func @round_trip(%x: f32) {
  %a = arith.truncf %x : f32 to f8E4M3FN
  %b = arith.truncf %x : f32 to f8E5M2
  %wide_a = arith.extf %a : f8E4M3FN to f32
  %wide_b = arith.extf %b : f8E5M2 to f32
  vector.print %wide_a : f32
  vector.print %wide_b : f32
  return
}
func.func @main() {
  %x = arith.constant 21.5 : f32
  func.call @round_trip(%x) : (f32) -> ()
  return
}
