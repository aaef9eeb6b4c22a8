// RUN: tessir-opt --inline --verify-diagnostics
func.func private @use(memref<131072xi8>)
func.func private @apply((index) -> ())
llvm.func @setjmp(!llvm.ptr) -> i32

func.func @weak() attributes {llvm.linkage = #llvm.linkage<weak>} {
  return
}
func.func @jumps(%buffer: !llvm.ptr) {
  %again = llvm.call @setjmp(%buffer) : (!llvm.ptr) -> i32
  return
}
func.func @scratch() {
  %buffer = memref.alloca() : memref<131072xi8>
  func.call @use(%buffer) : (memref<131072xi8>) -> ()
  return
}

func.func @caller(%buffer: !llvm.ptr) {
  // expected-remark @+1 {{the callee's linkage or attributes}}
  func.call @weak() : () -> ()
  // expected-remark @+1 {{for a function that returns twice}}
  func.call @jumps(%buffer) : (!llvm.ptr) -> ()
  func.call @scratch() : () -> ()
  func.call @scratch() : () -> ()
  // expected-remark @+1 {{could exceed 256 KiB}}
  func.call @scratch() : () -> ()
  return
}

func.func @calls_back(%depth: index) {
  // expected-remark @+1 {{would join each frame of a recursion}}
  func.call @scratch() : () -> ()
  %self = func.constant @calls_back : (index) -> ()
  func.call @apply(%self) : ((index) -> ()) -> ()
  return
}
