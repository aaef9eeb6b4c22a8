// Views that overlap are registered, and unregistered in another order.
// PRINTS: 7
func.func @main() {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %all = memref.alloc() : memref<8xi32>
  %middle = memref.subview %all[2] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  %any_middle = memref.cast %middle : memref<4xi32, strided<[1], offset: 2>> to memref<*xi32>
  %any = memref.cast %all : memref<8xi32> to memref<*xi32>
  gpu.host_register %any_middle : memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  gpu.host_unregister %any_middle : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %seven = arith.constant 7 : i32
    memref.store %seven, %all[%five] : memref<8xi32>
    gpu.terminator
  }
  gpu.host_unregister %any : memref<*xi32>
  %value = memref.load %all[%five] : memref<8xi32>
  vector.print %value : i32
  memref.dealloc %all : memref<8xi32>
  return
}
