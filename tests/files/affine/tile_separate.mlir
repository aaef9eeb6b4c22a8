// RUN: tessir-opt --affine-loop-tile="tile-size=5 separate"

// Both loops may end in a partial tile.
func.func @ragged(%a: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to %n {
      %v = affine.load %a[%i, %j] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
