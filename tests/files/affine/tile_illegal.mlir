// RUN: tessir-opt --affine-loop-tile=tile-size=4
// Every nest stays as it is.
func.func private @unknown(index)

// The distances have mixed signs.
func.func @skewed(%a: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i - 1, %j + 1] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// The arguments may overlap.
func.func @arguments(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i, %j] : memref<64x64xf32>
      affine.store %v, %b[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// A view shifts the rows.
func.func @view(%n: index) {
  %a = memref.alloc() : memref<64x64xf32>
  %b = memref.subview %a[1, 0] [63, 64] [1, 1] : memref<64x64xf32> to memref<63x64xf32, strided<[64, 1], offset: 64>>
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i, %j + 1] : memref<64x64xf32>
      affine.store %v, %b[%i, %j] : memref<63x64xf32, strided<[64, 1], offset: 64>>
    }
  }
  return
}

// Different subscripts name one element.
func.func @layout(%a: memref<64x64xf32, strided<[1, 1]>>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i, %j] : memref<64x64xf32, strided<[1, 1]>>
      affine.store %v, %a[%i, %j] : memref<64x64xf32, strided<[1, 1]>>
    }
  }
  return
}

// The callee may do anything.
func.func @call(%n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      func.call @unknown(%i) : (index) -> ()
    }
  }
  return
}

// Iterations on an antidiagonal store to one element.
func.func @plain_store(%a: memref<64x64xf32>, %v: f32, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %sum = arith.addi %i, %j : index
      memref.store %v, %a[%n, %sum] : memref<64x64xf32>
    }
  }
  return
}

// The inner bound depends on the outer counter.
func.func @triangle(%a: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to affine_map<(d0) -> (d0)>(%i) {
      %v = affine.load %a[%i, %j] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
