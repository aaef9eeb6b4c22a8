// RUN: tessir-opt --assume-distinct-arguments '--affine-data-copy-generate=generate-dma skip-non-unit-stride-loops' --verify-diagnostics
// One strided transfer in, and one out. All of the box of `%b` is written, so it is not read first.
func.func @tiles(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {
  affine.for %t = 0 to 64 step 8 {
    affine.for %i = 0 to 4 {
      affine.for %j = affine_map<(t) -> (t)>(%t) to affine_map<(t) -> (t + 8)>(%t) {
        %x = affine.load %a[%i, %j] : memref<64x64xf32>
        affine.store %x, %b[%i + 1, %j] : memref<64x64xf32>
      }
    }
  }
  return
}

// The last tile ends with the memref.
func.func @ragged(%a: memref<10xf32>, %x: f32) {
  affine.for %t = 0 to 10 step 4 {
    affine.for %i = affine_map<(t) -> (t)>(%t) to min affine_map<(t) -> (t + 4, 10)>(%t) {
      affine.store %x, %a[%i] : memref<10xf32>
    }
  }
  return
}

func.func @declined(%a: memref<?xf32>, %b: memref<8xf32>, %n: index) {
  affine.for %i = 0 to %n {
    // expected-remark @+1 {{what it accesses has no constant size}}
    %x = affine.load %a[%i] : memref<?xf32>
    // expected-remark @+1 {{another op may touch the same memory meanwhile}}
    affine.store %x, %b[0] : memref<8xf32>
    %y = memref.load %b[%n] : memref<8xf32>
  }
  return
}
