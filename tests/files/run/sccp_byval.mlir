// RUN: tessir-opt --sccp | tessir-run
// A `byval` argument points at a copy, so the callee's store must not reach the global that the caller passed.
llvm.mlir.global internal @settings(5 : i64) : i64
llvm.func internal @bump(%copy: !llvm.ptr {llvm.byval = i64}) -> i64 attributes {sym_visibility = "private"} {
  %one = llvm.mlir.constant(1 : i64) : i64
  %old = llvm.load %copy : !llvm.ptr -> i64
  %new = llvm.add %old, %one : i64
  llvm.store %new, %copy : i64, !llvm.ptr
  llvm.return %new : i64
}
func.func @main() {
  %p = llvm.mlir.addressof @settings : !llvm.ptr
  %r = llvm.call @bump(%p) : (!llvm.ptr {llvm.byval = i64}) -> i64
  vector.print %r : i64
  %kept = llvm.load %p : !llvm.ptr -> i64
  vector.print %kept : i64
  return
}
