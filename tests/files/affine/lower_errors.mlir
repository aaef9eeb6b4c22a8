// RUN: tessir-opt --lower-affine --split-input-file --verify-diagnostics
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{the divisor of `mod` must be positive, but is -2}}
  %0 = affine.apply affine_map<(d) -> (d mod -2)>(%n)
  return
}

// -----
func.func @f(%n: index, %x: complex<f32>, %m: memref<?xf32>) {
  // expected-error @+1 {{for which `arith` has no op}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("assign") -> complex<f32> { affine.yield %x : complex<f32> }
  return
}
