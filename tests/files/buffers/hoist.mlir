// RUN: tessir-opt --buffer-hoisting --buffer-loop-hoisting
func.func private @fill(memref<?xf32>)

func.func @branches(%c: i1, %n: index, %given: memref<?xf32>) -> memref<?xf32> {
  %m = scf.if %c -> memref<?xf32> {
    %local = memref.alloc(%n) : memref<?xf32>
    %leaving = memref.alloc(%n) : memref<?xf32>
    memref.copy %local, %leaving : memref<?xf32> to memref<?xf32>
    scf.yield %leaving : memref<?xf32>
  } else {
    scf.yield %given : memref<?xf32>
  }
  cf.cond_br %c, ^make, ^join(%m : memref<?xf32>)
^make:
  %new = memref.alloc(%n) : memref<?xf32>
  cf.br ^join(%new : memref<?xf32>)
^join(%result: memref<?xf32>):
  return %result : memref<?xf32>
}

func.func @loops(%n: index, %given: memref<?xf32>) {
  scf.for %i = %n to %n step %n {
    %last = scf.for %j = %n to %n step %n iter_args(%old = %given) -> memref<?xf32> {
      %invariant = memref.alloc(%n) : memref<?xf32>
      %per_row = memref.alloc(%i) : memref<?xf32>
      %freed = memref.alloc(%n) : memref<?xf32>
      %carried = memref.alloc(%n) : memref<?xf32>
      memref.dealloc %freed : memref<?xf32>
      scf.yield %carried : memref<?xf32>
    }
  }
  scf.forall (%i) in (%n) {
    %per_thread = memref.alloc(%n) : memref<?xf32>
  }
  return
}
