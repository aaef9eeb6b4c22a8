// RUN: tessir-opt --affine-loop-tile=tile-sizes=8,4

// Both distances are positive.
func.func @diagonal(%a: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i - 1, %j - 1] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// New memory is no argument.
func.func @allocated(%a: memref<64x64xf32>, %n: index) {
  %b = memref.alloc() : memref<64x64xf32>
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to 3 {
      %v = affine.load %a[%j, %i] : memref<64x64xf32>
      affine.store %v, %b[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// The caller promises that they are apart.
func.func @distinct(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %n: index) {
  %x, %y = memref.distinct_objects %a, %b : memref<64x64xf32>, memref<64x64xf32>
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to 9 {
      %v = affine.load %x[%j, %i] : memref<64x64xf32>
      affine.store %v, %y[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// No row reaches into the next.
func.func @flat(%a: memref<512xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to 9 {
      %v = affine.load %a[%i * 8 + %j] : memref<512xf32>
      affine.store %v, %a[%i * 8 + %j] : memref<512xf32>
    }
  }
  return
}
