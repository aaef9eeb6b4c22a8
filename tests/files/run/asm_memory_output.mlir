// RUN: tessir-opt --canonicalize | tessir-run
// Inline assembly with an output in memory writes it, so it is not dead although it has no result. The text is x86-64.
func.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %p : i64, !llvm.ptr
  llvm.inline_asm operand_attrs = [{elementtype = i64}] "movq $$7, $0", "=*m" %p : (!llvm.ptr) -> ()
  %after = llvm.load %p : !llvm.ptr -> i64
  vector.print %after : i64
  return
}
