// RUN: tessir-opt --convert-scf-to-cf --split-input-file --verify-diagnostics
func.func @f(%c: i1, %t: tensor<4xf32>) {
  affine.for %i = 0 to 4 {
  // expected-error @+1 {{cannot become branches in 'affine.for'}}
    scf.if %c {}
  }
  return
}

// -----
func.func @f(%c: i1, %t: tensor<4xf32>) {
  // expected-error @+1 {{has shared outputs}}
  %0 = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xf32> { scf.forall.in_parallel {} }
  return
}
