// RUN: tessir-opt --convert-math-to-libm --verify-diagnostics
func.func @stay(%wide: f128, %scalable: vector<[4]xf32>) -> (f128, vector<[4]xf32>) {
  // expected-remark @+1 {{no function takes its type}}
  %a = math.sin %wide : f128
  // expected-remark @+1 {{only a number or a vector of fixed size}}
  %b = math.sin %scalable : vector<[4]xf32>
  return %a, %b : f128, vector<[4]xf32>
}
