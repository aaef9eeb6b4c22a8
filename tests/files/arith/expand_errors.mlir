// RUN: tessir-opt --arith-expand=include-bf16 --split-input-file --verify-diagnostics
func.func @f(%a: tensor<?xi8>) {
  // expected-error @+1 {{needs constants to be expanded, and tensor<?xi8> has none}}
  %0 = arith.ceildivsi %a, %a : tensor<?xi8>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{rounds upward, but its expansion can only round to_nearest_even}}
  %0 = arith.truncf %a upward : f32 to bf16
  return
}

// -----

func.func @f(%a: f8E5M2) {
  // expected-error @+1 {{a scale of f8E8M0FNU or of 16 bits or more}}
  %0 = arith.scaling_extf %a, %a : f8E5M2, f8E5M2 to f32
  return
}

// -----

func.func @f(%a: vector<2xf8E5M2>, %s: f16) {
  // expected-error @+1 {{does not extend to vector<2xf32>}}
  %0 = arith.scaling_extf %a, %s : vector<2xf8E5M2>, f16 to vector<2xf32>
  return
}
