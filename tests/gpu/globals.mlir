// The host and two kernels share a global, which the host has registered too. The kernels' names have dots.
// PRINTS: 42 47
memref.global "private" @counter : memref<i32> = dense<0>

func.func @step.double.0() {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %counter = memref.get_global @counter : memref<i32>
    %old = memref.load %counter[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %counter[] : memref<i32>
    gpu.terminator
  }
  return
}

func.func @"1 more-step"() {
  %one = arith.constant 1 : index
  %done = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %five = arith.constant 5 : i32
    %counter = memref.get_global @counter : memref<i32>
    %old = memref.atomic_rmw addi %five, %counter[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  gpu.wait [%done]
  return
}

func.func @main() {
  %start = arith.constant 21 : i32
  %counter = memref.get_global @counter : memref<i32>
  memref.store %start, %counter[] : memref<i32>
  call @step.double.0() : () -> ()
  %doubled = memref.load %counter[] : memref<i32>
  vector.print %doubled : i32
  %any = memref.cast %counter : memref<i32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  call @"1 more-step"() : () -> ()
  gpu.host_unregister %any : memref<*xi32>
  %raised = memref.load %counter[] : memref<i32>
  vector.print %raised : i32
  return
}
