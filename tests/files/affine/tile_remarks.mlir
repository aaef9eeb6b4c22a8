// RUN: tessir-opt --affine-loop-tile=tile-size=4 --verify-diagnostics
func.func @matmul(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>) {
  // expected-remark @+1 {{pass --assume-distinct-arguments}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.for %k = 0 to 8 {
        %x = affine.load %a[%i, %k] : memref<8x8xf32>
        %y = affine.load %b[%k, %j] : memref<8x8xf32>
        %z = affine.load %c[%i, %j] : memref<8x8xf32>
        %sum = math.fma %x, %y, %z : f32
        affine.store %sum, %c[%i, %j] : memref<8x8xf32>
      }
    }
  }
  return
}

func.func @skewed(%a: memref<9x9xf32>) {
  // expected-remark @+1 {{is not tiled: the result may depend on the order of the iterations}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%i, %j + 1] : memref<9x9xf32>
      affine.store %x, %a[%i + 1, %j] : memref<9x9xf32>
    }
  }
  return
}

func.func @triangle() {
  // expected-remark @+1 {{depends on another loop's counter}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
    }
  }
  return
}
