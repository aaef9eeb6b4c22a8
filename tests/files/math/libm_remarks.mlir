// RUN: tessir-opt --convert-math-to-libm --verify-diagnostics
func.func @stay(%wide: tf32, %scalable: vector<[4]xf32>) -> (tf32, vector<[4]xf32>) {
  // expected-remark @+1 {{no function takes its type}}
  %a = math.sin %wide : tf32
  // expected-remark @+1 {{only a number or a vector of fixed size}}
  %b = math.sin %scalable : vector<[4]xf32>
  return %a, %b : tf32, vector<[4]xf32>
}
