// RUN: tessir-opt --affine-scalrep
func.func @forward(%a: memref<8xf32>, %x: f32, %y: f32) -> (f32, f32) {
  affine.store %y, %a[0] : memref<8xf32>
  affine.store %x, %a[0] : memref<8xf32>
  affine.for %i = 1 to 8 {
    affine.store %y, %a[%i] : memref<8xf32>
  }
  %known = affine.load %a[0] : memref<8xf32>
  %unknown = affine.load %a[1] : memref<8xf32>
  return %known, %unknown : f32, f32
}

// `%b` may be `%a`.
func.func @overlap(%a: memref<8xf32>, %b: memref<8xf32>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[0] : memref<8xf32>
  affine.store %y, %b[0] : memref<8xf32>
  %loaded = affine.load %a[0] : memref<8xf32>
  return %loaded : f32
}
