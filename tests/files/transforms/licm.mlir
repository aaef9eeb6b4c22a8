// RUN: tessir-opt --loop-invariant-code-motion
func.func @nest(%n: index, %a: index, %m: memref<index>) {
  scf.for %i = %a to %n step %a {
    affine.for %j = 0 to 8 {
      %both = arith.muli %a, %a : index
      %inner = arith.addi %both, %i : index
      %may_trap = arith.divui %a, %n : index
      %read = memref.load %m[] : memref<index>
      %0 = arith.addi %inner, %may_trap : index
      %1 = arith.addi %0, %read : index
      memref.store %1, %m[] : memref<index>
    }
  }
  return
}
