// RUN: tessir-opt --affine-loop-normalize --affine-loop-unroll=unroll-factor=-1 --verify-diagnostics
func.func @two_starts(%n: index) {
  // expected-remark @+2 {{is not normalized: it has several lower bounds}}
  // expected-remark @+1 {{is not unrolled: its number of iterations is not a constant}}
  affine.for %i = max affine_map<()[s0] -> (s0, 2)>()[%n] to 8 {
    vector.print %i : index
  }
  return
}
