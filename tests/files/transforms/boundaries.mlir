// RUN: tessir-opt --sccp --remove-dead-values
// Only the result of `@exact` is folded, and only it loses its argument.
func.func private @exact(%x: i32) -> i32 {
  return %x : i32
}
func.func private @weak(%x: i32) -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %c1 = arith.constant 1 : i32
  return %c1 : i32
}
func.func private @shared(%x: i32) -> i32 attributes {llvm.linkage = #llvm.linkage<linkonce_odr>} {
  return %x : i32
}
func.func private @from_c(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
  return %x : i32
}
llvm.func available_externally @elsewhere() -> i32 {
  %c1 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %c1 : i32
}
func.func private @never_reached(%x: i32) {
  vector.print %x : i32
  return
}
func.func @caller() -> (i32, i32, i32, i32, i32) {
  %c7 = arith.constant 7 : i32
  %false = arith.constant false
  %a = func.call @exact(%c7) : (i32) -> i32
  %b = func.call @weak(%c7) : (i32) -> i32
  %c = func.call @shared(%c7) : (i32) -> i32
  %d = func.call @from_c(%c7) : (i32) -> i32
  %e = llvm.call @elsewhere() : () -> i32
  scf.if %false {
    func.call @never_reached(%c7) : (i32) -> ()
  }
  return %a, %b, %c, %d, %e : i32, i32, i32, i32, i32
}
