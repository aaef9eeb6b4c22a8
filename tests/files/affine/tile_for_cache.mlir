// RUN: tessir-opt --affine-loop-tile=cache-size=1

// The nest touches 4 KiB.
func.func @square(%a: memref<64x64xf32>, %n: index) {
  affine.for %i = 1 to 33 {
    affine.for %j = 1 to 33 {
      %v = affine.load %a[%i, %j] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
