// RUN: tessir-opt --affine-expand-index-ops
func.func @split(%index: index, %n: index) -> (index, index, index) {
  %0:3 = affine.delinearize_index %index into (4, %n, 5) : index, index, index
  return %0#0, %0#1, %0#2 : index, index, index
}

// The terms that the loop does not change are added first.
func.func @join(%a: index, %b: index) {
  affine.for %i = 0 to 4 {
    %0 = affine.linearize_index disjoint [%i, %a, %b] by (4, 3, 5) : index
    vector.print %0 : index
  }
  return
}
