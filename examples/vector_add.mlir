// Adds two vectors on a GPU, and prints [101, 101, 101, 101].
func.func private @printMemrefF32(memref<*xf32>)

func.func @main() {
  %one = arith.constant 1 : index
  %n = arith.constant 4 : index
  %small = arith.constant 1.0 : f32
  %large = arith.constant 100.0 : f32
  %a = gpu.alloc(%n) : memref<?xf32>
  %b = gpu.alloc(%n) : memref<?xf32>
  gpu.memset %a, %small : memref<?xf32>, f32
  gpu.memset %b, %large : memref<?xf32>, f32

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) {
    %i = gpu.global_id x
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %b[%i] : memref<?xf32>
    gpu.terminator
  }

  %result = memref.alloc(%n) : memref<?xf32>
  gpu.memcpy %result, %b : memref<?xf32>, memref<?xf32>
  gpu.dealloc %a : memref<?xf32>
  gpu.dealloc %b : memref<?xf32>
  %any = memref.cast %result : memref<?xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  memref.dealloc %result : memref<?xf32>
  return
}
