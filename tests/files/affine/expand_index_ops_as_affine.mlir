// RUN: tessir-opt --affine-expand-index-ops-as-affine
func.func @digits(%i: index, %n: index) -> (index, index, index, index) {
  %d:3 = affine.delinearize_index %i into (4, %n, 8) : index, index, index
  %joined = affine.linearize_index [%i, %n] by (3, 5) : index
  return %d#0, %d#1, %d#2, %joined : index, index, index, index
}
