// RUN: tessir-opt --int-range-optimizations
func.func @counter(%x: i8) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c300 = arith.constant 300 : index
  %end = arith.index_castui %x : i8 to index
  scf.for %i = %c0 to %end step %c3 {
    %small = arith.cmpi ult, %i, %c300 : index
    %same = arith.remui %i, %c300 : index
    vector.print %small : i1
    vector.print %same : index
  }
  return
}

// The sum wraps, and the carried value grows without end.
func.func @unknown(%x: i7, %n: i8) -> (i1, i1) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %wide = arith.extui %x : i7 to i8
  %sum = arith.addi %wide, %c1 : i8
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%c = %c0) -> i8 : i8 {
    %next = arith.addi %c, %sum : i8
    scf.yield %next : i8
  }
  %a = arith.cmpi sgt, %sum, %c0 : i8
  %b = arith.cmpi sge, %count, %c0 : i8
  return %a, %b : i1, i1
}
