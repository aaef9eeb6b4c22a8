// RUN: tessir-opt --scf-for-loop-peeling | tessir-run
func.func @tiles(%start: index, %end: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %start to %end step %c4 {
    %size = affine.min affine_map<(i)[end] -> (4, end - i)>(%i)[%end]
    vector.print %size : index
  }
  return
}

// A loop whose end lies before its start runs neither part.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  call @tiles(%c10, %c1) : (index, index) -> ()
  call @tiles(%c1, %c10) : (index, index) -> ()
  return
}
