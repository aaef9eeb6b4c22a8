// RUN: tessir-opt --ownership-based-buffer-deallocation=private-function-dynamic-ownership
func.func private @own_or_given(%c: i1, %given: memref<4xf32>) -> memref<4xf32> {
  %m = scf.if %c -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  return %m : memref<4xf32>
}

func.func @caller(%c: i1) -> memref<4xf32> {
  %mine = memref.alloc() : memref<4xf32>
  %m = call @own_or_given(%c, %mine) : (i1, memref<4xf32>) -> memref<4xf32>
  return %m : memref<4xf32>
}

func.func @launch(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %m = memref.alloc() : memref<4xf32>
    gpu.terminator
  }
  return
}
