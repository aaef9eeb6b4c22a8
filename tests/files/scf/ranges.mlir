// RUN: tessir-opt --scf-for-loop-specialization --scf-for-loop-range-folding
func.func @specialized(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = affine.min affine_map<()[n] -> (8, n)>()[%n]
  %last = scf.for %i = %c0 to %end step %c1 iter_args(%seen = %n) -> index {
    scf.yield %i : index
  }
  return %last : index
}

// A factor that may be negative stays in the loop.
func.func @folded(%n: index, %factor: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c1 to %n step %c1 {
    %scaled = arith.muli %i, %c4 : index
    %other = arith.muli %scaled, %factor : index
    vector.print %other : index
  }
  return
}
