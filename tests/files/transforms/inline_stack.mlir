// RUN: tessir-opt --inline
// A fixed allocation leaves the loop. One that varies, or that parallel iterations would share, keeps its call.
func.func private @fill(memref<?xi32>)
func.func private @fixed() {
  %0 = memref.alloca() : memref<4xi32>
  %1 = memref.cast %0 : memref<4xi32> to memref<?xi32>
  call @fill(%1) : (memref<?xi32>) -> ()
  return
}
func.func private @varying(%n: index) {
  %0 = memref.alloca(%n) : memref<?xi32>
  call @fill(%0) : (memref<?xi32>) -> ()
  return
}
func.func @structured(%n: index) {
  call @varying(%n) : (index) -> ()
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @fixed() : () -> ()
    func.call @varying(%i) : (index) -> ()
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @fixed() : () -> ()
  }
  return
}
func.func @branching(%c: i1) {
  cf.br ^again
^again:
  call @fixed() : () -> ()
  cf.cond_br %c, ^again, ^done
^done:
  return
}
