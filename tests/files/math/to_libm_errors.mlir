// RUN: tessir-opt --convert-math-to-libm --verify-diagnostics
// expected-error @+1 {{takes the name @sinf, which is needed for a function (f32) -> f32}}
func.func private @sinf(i8)

func.func @clash(%x: f32) -> f32 {
  // expected-note @+1 {{this 'math.sin' becomes a call of it}}
  %0 = math.sin %x : f32
  return %0 : f32
}
