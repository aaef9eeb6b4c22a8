// RUN: tessir-opt --assume-distinct-arguments --affine-loop-invariant-code-motion
func.func @hoisted(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[0] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

func.func @written(%a: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[0] : memref<8xf32>
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}

func.func @may_not_run(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[0] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}
