// RUN: tessir-opt --scf-forall-to-parallel
func.func @grid(%n: index) {
  scf.forall (%i, %j) = (1, 0) to (%n, 8) step (2, 1) {
    scf.forall (%k) in (%j) { vector.print %i : index }
  }
  return
}
