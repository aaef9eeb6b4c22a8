// RUN: tessir-opt --llvm-request-c-wrappers --llvm-legalize-for-export
func.func @wrapped() {
  return
}

llvm.func @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
^join(%chosen: i32):
  llvm.return %chosen : i32
}
