// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @+1 {{must be #ub.poison}}
  %0 = ub.poison <1> : i8
  return
}
