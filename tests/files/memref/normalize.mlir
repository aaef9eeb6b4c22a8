// RUN: tessir-opt --normalize-memrefs --verify-diagnostics
!tiled = memref<?xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!shifted = memref<8xf32, affine_map<(i) -> (i + 1)>>

func.func @read(%m: !tiled, %i: index) -> f32 {
  %x = affine.load %m[%i + 1] : !tiled
  return %x : f32
}

func.func @write(%n: index, %x: f32) -> f32 {
  %m = memref.alloc(%n) : !tiled
  memref.store %x, %m[%n] : !tiled
  %y = call @read(%m, %n) : (!tiled, index) -> f32
  %kept = memref.alloc() : !shifted
  call @elsewhere(%kept) : (!shifted) -> ()
  return %y : f32
}

// expected-remark @+1 {{so that type stays as it is}}
func.func private @elsewhere(!shifted)
