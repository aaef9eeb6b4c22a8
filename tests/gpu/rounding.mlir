// 2049, -2051 and 1e6 as f16: upward, downward, toward zero and to the nearest.
// PRINTS: 2050 2048 2048 2048 -2050 -2052 -2050 -2052 inf 65504 65504 inf
func.func @round(%x0: f32, %x1: f32, %x2: f32, %out: memref<12xf16>) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %half0 = arith.truncf %x0 upward : f32 to f16
    %at0 = arith.constant 0 : index
    memref.store %half0, %out[%at0] : memref<12xf16>
    %half1 = arith.truncf %x0 downward : f32 to f16
    %at1 = arith.constant 1 : index
    memref.store %half1, %out[%at1] : memref<12xf16>
    %half2 = arith.truncf %x0 toward_zero : f32 to f16
    %at2 = arith.constant 2 : index
    memref.store %half2, %out[%at2] : memref<12xf16>
    %half3 = arith.truncf %x0 to_nearest_even : f32 to f16
    %at3 = arith.constant 3 : index
    memref.store %half3, %out[%at3] : memref<12xf16>
    %half4 = arith.truncf %x1 upward : f32 to f16
    %at4 = arith.constant 4 : index
    memref.store %half4, %out[%at4] : memref<12xf16>
    %half5 = arith.truncf %x1 downward : f32 to f16
    %at5 = arith.constant 5 : index
    memref.store %half5, %out[%at5] : memref<12xf16>
    %half6 = arith.truncf %x1 toward_zero : f32 to f16
    %at6 = arith.constant 6 : index
    memref.store %half6, %out[%at6] : memref<12xf16>
    %half7 = arith.truncf %x1 to_nearest_even : f32 to f16
    %at7 = arith.constant 7 : index
    memref.store %half7, %out[%at7] : memref<12xf16>
    %half8 = arith.truncf %x2 upward : f32 to f16
    %at8 = arith.constant 8 : index
    memref.store %half8, %out[%at8] : memref<12xf16>
    %half9 = arith.truncf %x2 downward : f32 to f16
    %at9 = arith.constant 9 : index
    memref.store %half9, %out[%at9] : memref<12xf16>
    %half10 = arith.truncf %x2 toward_zero : f32 to f16
    %at10 = arith.constant 10 : index
    memref.store %half10, %out[%at10] : memref<12xf16>
    %half11 = arith.truncf %x2 to_nearest_even : f32 to f16
    %at11 = arith.constant 11 : index
    memref.store %half11, %out[%at11] : memref<12xf16>
    gpu.terminator
  }
  return
}

func.func @main() {
  %x0 = arith.constant 2049.0 : f32
  %x1 = arith.constant -2051.0 : f32
  %x2 = arith.constant 1.0e6 : f32
  %out = gpu.alloc host_shared () : memref<12xf16>
  call @round(%x0, %x1, %x2, %out) : (f32, f32, f32, memref<12xf16>) -> ()
  affine.for %i = 0 to 12 {
    %half = affine.load %out[%i] : memref<12xf16>
    %value = arith.extf %half : f16 to f32
    vector.print %value : f32
  }
  gpu.dealloc %out : memref<12xf16>
  return
}
