// RUN: tessir-opt --scf-for-loop-peeling
func.func @tiles(%start: index, %end: index) {
  %c4 = arith.constant 4 : index
  scf.for %i = %start to %end step %c4 {
    %size = affine.min affine_map<(i)[end] -> (4, end - i)>(%i)[%end]
    vector.print %size : index
  }
  return
}

func.func @unsigned(%start: i8, %end: i8, %step: i8) {
  scf.for unsigned %i = %start to %end step %step : i8 {
    vector.print %i : i8
  }
  return
}
