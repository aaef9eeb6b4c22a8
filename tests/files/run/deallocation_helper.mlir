// RUN: tessir-opt --convert-bufferization-to-memref --finalize-memref-to-llvm=use-generic-functions | tessir-run
// A buffer that is listed twice is freed once, also where only its second condition holds.
func.func @main() {
  %no = arith.constant false
  %yes = arith.constant true
  %twice = memref.alloc() : memref<i64>
  %kept = memref.alloc() : memref<i64>
  %owned = bufferization.dealloc (%twice, %twice, %twice, %kept : memref<i64>, memref<i64>, memref<i64>, memref<i64>)
    if (%no, %yes, %yes, %yes) retain (%kept : memref<i64>)
  vector.print %owned : i1
  call @print_live() : () -> ()
  %any = memref.cast %kept : memref<i64> to memref<*xi64>
  %clone = bufferization.clone %any : memref<*xi64> to memref<*xi64>
  call @print_live() : () -> ()
  return
}

// Counts the buffers that are not freed, and spoils those that are.
llvm.mlir.global internal @live(0 : i64) : i64
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %old = llvm.atomicrmw add %live, %one monotonic : !llvm.ptr, i64
  %buffer = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %buffer : !llvm.ptr
}
llvm.func @_mlir_memref_to_llvm_free(%buffer: !llvm.ptr) {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %minus_one = llvm.mlir.constant(-1 : i64) : i64
  %old = llvm.atomicrmw add %live, %minus_one monotonic : !llvm.ptr, i64
  llvm.store %minus_one, %buffer : i64, !llvm.ptr
  llvm.return
}
func.func @print_live() {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %count = llvm.load %live : !llvm.ptr -> i64
  vector.print %count : i64
  return
}
