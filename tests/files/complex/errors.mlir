// RUN: tessir-opt --split-input-file --verify-diagnostics

// expected-error @+1 {{needs an array of two numbers of type f32}}
%0 = complex.constant [1.0, 2.0] : complex<f32>

// -----

// expected-error @+1 {{needs an array of two numbers of type f64}}
%0 = complex.constant [1.0] : complex<f64>

// -----

func.func @f(%a: i64) {
  // expected-error @+1 {{exactly one of them must be complex}}
  %0 = complex.bitcast %a : i64 to f64
  return
}

// -----

func.func @f(%a: i64) {
  // expected-error @+1 {{their widths differ}}
  %0 = complex.bitcast %a : i64 to complex<f64>
  return
}

// -----

func.func @f(%a: complex<i32>) {
  // expected-error @+1 {{a complex type of floats}}
  %0 = complex.neg %a : complex<i32>
  return
}

// -----

// expected-error @+1 {{expected the float type of the number's parts}}
module attributes {a.number = #complex.number<:i32 1, 2>} {}
