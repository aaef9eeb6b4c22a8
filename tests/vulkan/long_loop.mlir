// Counts in a kernel, up to numbers on both sides of lavapipe's limit.
!cell = memref<i32, #gpu.address_space<global>>

func.func @count(%cell: !cell, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  gpu.memset %cell, %zero : !cell, i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %c0 to %end step %c1 {
      %old = memref.atomic_rmw addi %one, %cell[] : (i32, !cell) -> i32
    }
    gpu.terminator
  }
  %count = memref.load %cell[] : !cell
  vector.print %count : i32
  return
}

func.func @main() {
  %below = arith.constant 60000 : index
  %above = arith.constant 100000 : index
  %cell = gpu.alloc host_shared () : !cell
  call @count(%cell, %below) : (!cell, index) -> ()
  call @count(%cell, %above) : (!cell, index) -> ()
  return
}
