// RUN: tessir-opt --mlir-print-op-generic | tessir-opt
func.func private @declared(i32 {x.a}, f32) -> (i32 {x.b})
func.func nested @higher() -> ((i32, f32) -> i32) attributes {no_inline, x.c} {
  %f = constant @declared : (i32, f32) -> i32
  return %f : (i32, f32) -> i32
}
func.func @"quoted name"(%i: i32, %x: f32 {x.d = 1}) -> (i32, i32) {
  %f = call @higher() : () -> ((i32, f32) -> i32)
  %a = func.call_indirect %f(%i, %x) : (i32, f32) -> i32
  %b = call @declared(%a, %x) {no_inline} : (i32, f32) -> i32
  return %a, %b : i32, i32
}
