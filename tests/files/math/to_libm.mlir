// RUN: tessir-opt --convert-math-to-libm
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

func.func @no_function(%x: tf32, %v: vector<[2]xf32>, %i: i8) -> (tf32, vector<[2]xf32>, i8) {
  %0 = math.sin %x : tf32
  %1 = math.sin %v : vector<[2]xf32>
  %2 = math.absi %i : i8
  return %0, %1, %2 : tf32, vector<[2]xf32>, i8
}
