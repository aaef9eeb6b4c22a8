// RUN: tessir-opt --assume-distinct-arguments --affine-loop-unroll-jam=unroll-jam-factor=2 --verify-diagnostics
func.func @rows(%a: memref<64x64xf32>, %b: memref<8xf32>, %zero: f32) {
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 64 iter_args(%s = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : memref<64x64xf32>
      %next = arith.addf %s, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum, %b[%i] : memref<8xf32>
  }
  return
}

func.func @skewed(%a: memref<64x64xf32>) {
  // expected-remark @+1 {{is not unrolled and jammed: the result may depend on the order}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%i, %j + 1] : memref<64x64xf32>
      affine.store %x, %a[%i + 1, %j] : memref<64x64xf32>
    }
  }
  return
}
