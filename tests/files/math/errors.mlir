// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f(%a: i8) {
  // expected-error @+1 {{must be a float}}
  %0 = math.sin %a : i8
  return
}

// -----

func.func @f(%a: vector<2xf32>, %n: i8) {
  // expected-error @+1 {{of one shape}}
  %0 = math.fpowi %a, %n : vector<2xf32>, i8
  return
}
