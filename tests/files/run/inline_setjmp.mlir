// RUN: tessir-opt --inline --mem2reg | tessir-run
// A function that calls `setjmp` must keep its own frame: its caller's variable holds what was stored before `longjmp`.
llvm.func @_setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @longjmp(!llvm.ptr, i32)
llvm.func internal @attempt(%buffer: !llvm.ptr, %status: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %again = llvm.call @_setjmp(%buffer) : (!llvm.ptr) -> i32
  %first = llvm.icmp "eq" %again, %zero : i32
  llvm.cond_br %first, ^fail, ^done
^fail:
  llvm.store %two, %status : i32, !llvm.ptr
  llvm.call @longjmp(%buffer, %two) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^done:
  llvm.return
}
llvm.func @run() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %buffer = llvm.alloca %one x !llvm.array<64 x i64> {alignment = 16} : (i32) -> !llvm.ptr
  %status = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %status : i32, !llvm.ptr
  llvm.call @attempt(%buffer, %status) : (!llvm.ptr, !llvm.ptr) -> ()
  %r = llvm.load %status : !llvm.ptr -> i32
  llvm.return %r : i32
}
func.func @main() {
  %r = llvm.call @run() : () -> i32
  vector.print %r : i32
  return
}
