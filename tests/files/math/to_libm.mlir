// RUN: tessir-opt --convert-math-to-libm --split-input-file --verify-diagnostics
func.func private @cos(f64) -> f64

func.func @scalars(%x: f64, %h: f16) -> (f64, f16) {
  %0 = math.cos %x : f64
  %1 = math.fma %0, %x, %x : f64
  %2 = math.absf %h : f16
  return %1, %2 : f64, f16
}

module @inner {
  func.func @elements(%v: vector<1x2xf32>) -> vector<1x2xf32> {
    %0 = math.powf %v, %v : vector<1x2xf32>
    return %0 : vector<1x2xf32>
  }
}

// -----

func.func @no_function(%x: f80, %v: vector<[2]xf32>, %i: i8) -> (f80, vector<[2]xf32>, i8) {
  %0 = math.sin %x : f80
  %1 = math.sin %v : vector<[2]xf32>
  %2 = math.absi %i : i8
  return %0, %1, %2 : f80, vector<[2]xf32>, i8
}

// -----

// expected-error @+1 {{takes the name @sinf, which is needed for a function (f32) -> f32}}
func.func private @sinf(i8)

func.func @clash(%x: f32) -> f32 {
  // expected-note @+1 {{this 'math.sin' becomes a call of it}}
  %0 = math.sin %x : f32
  return %0 : f32
}
