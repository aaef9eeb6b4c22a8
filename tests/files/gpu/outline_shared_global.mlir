// RUN: tessir-opt --gpu-kernel-outlining --split-input-file --verify-diagnostics
memref.global "private" @counter : memref<i32> = dense<0>

func.func private @reset(%value: i32) {
  %counter = memref.get_global @counter : memref<i32>
  memref.store %value, %counter[] : memref<i32>
  return
}

func.func @both(%one: index, %value: i32) {
  call @reset(%value) : (i32) -> ()
  // expected-error @+1 {{would change a copy of @counter, which others use too; pass it to the function}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    func.call @reset(%value) : (i32) -> ()
    gpu.terminator
  }
  return
}

// -----
llvm.mlir.global external @exported(0 : i32) : i32

func.func @raw(%one: index, %value: i32) {
  // expected-error @+1 {{would change a copy of @exported, which others use too; keep the data in memory from}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %address = llvm.mlir.addressof @exported : !llvm.ptr
    llvm.store %value, %address : i32, !llvm.ptr
    gpu.terminator
  }
  return
}
