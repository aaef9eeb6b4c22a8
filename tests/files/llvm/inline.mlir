// RUN: tessir-opt --inline
#scope = #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>>
llvm.func @use(!llvm.ptr)

llvm.func @larger(%a: i32, %b: i32) -> i32 {
  %c = llvm.icmp "sgt" %a, %b : i32
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.return %a : i32
^b:
  llvm.return %b : i32
}
llvm.func @fixed() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @varying(%n: i32) {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @copied(%p: !llvm.ptr {llvm.byval = i32}) {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @scoped(%p: !llvm.ptr) {
  llvm.call @use(%p) {alias_scopes = [#scope]} : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func weak @replaceable() {
  llvm.return
}
llvm.func @unwanted() attributes {no_inline} {
  llvm.return
}
llvm.func @throws() attributes {personality = @use} {
  llvm.return
}

llvm.func @caller(%n: i32, %m: i32, %p: !llvm.ptr, %again: i1) -> i32 {
  llvm.br ^loop
^loop:
  llvm.call @fixed() : () -> ()
  llvm.call @varying(%n) : (i32) -> ()
  llvm.cond_br %again, ^loop, ^end
^end:
  llvm.call @copied(%p) : (!llvm.ptr) -> ()
  llvm.call @scoped(%p) : (!llvm.ptr) -> ()
  llvm.call @replaceable() : () -> ()
  llvm.call @unwanted() : () -> ()
  llvm.call @throws() : () -> ()
  %r = llvm.call @larger(%n, %m) : (i32, i32) -> i32
  llvm.return %r : i32
}
