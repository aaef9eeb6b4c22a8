// RUN: tessir-opt --symbol-privatize=exclude=main --symbol-dce --strip-debuginfo --mlir-print-debuginfo
func.func @ping() {
  call @pong() : () -> ()
  return
}
func.func @pong() {
  call @ping() : () -> ()
  return
}
module @library {
  func.func nested @named()
  func.func nested @unnamed()
}
func.func @used(%x: i32) attributes {user.table = [{entry = @library::@named}]} {
  return
}
func.func @main(%x: i32) {
  call @used(%x) : (i32) -> ()
  return
}
