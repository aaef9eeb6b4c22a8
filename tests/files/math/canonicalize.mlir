// RUN: tessir-opt --canonicalize
func.func @exact_values() -> (vector<2xf32>, f64, f64, f64, f64) {
  %v = arith.constant dense<[1.0, 8.0]> : vector<2xf32>
  %zero = arith.constant 0.0 : f64
  %0 = math.log2 %v : vector<2xf32>
  %1 = math.cosh %zero : f64
  %2 = math.erfc %zero : f64
  %3 = math.asinh %zero : f64
  %4 = math.log %zero : f64
  return %0, %1, %2, %3, %4 : vector<2xf32>, f64, f64, f64, f64
}

func.func @left_alone() -> (f32, f16, i8) {
  %negative = arith.constant -1.0 : f32
  %half = arith.constant 1.0 : f16
  %zero = arith.constant 0 : i8
  %minus_one = arith.constant -1 : i8
  %0 = math.sqrt %negative : f32
  %1 = math.exp %half : f16
  %2 = math.ipowi %zero, %minus_one : i8
  return %0, %1, %2 : f32, f16, i8
}
