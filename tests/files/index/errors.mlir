// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f(%a: index) {
  // expected-error @+1 {{needs an index on one side and an integer on the other}}
  %0 = index.casts %a : index to index
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{must be an integer or an index}}
  %0 = index.castu %a : f32 to index
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @+1 {{one of eq, ne}}
  %0 = index.cmp oeq(%a, %a)
  return
}
