// RUN: tessir-opt --canonicalize | tessir-run -O2
// Prints 3 and -1, also after --canonicalize and at -O2: the inner test is poison where the outer one fails.
func.func @bit(%x: i32, %n: i32) {
  %c1 = arith.constant 1 : i32
  %c32 = arith.constant 32 : i32
  %small = arith.cmpi ult, %n, %c32 : i32
  %shifted = arith.shrui %x, %n : i32
  %set = arith.trunci %shifted : i32 to i1
  scf.if %small {
    scf.if %set {
      vector.print %n : i32
    }
  }
  return
}
func.func @main() {
  %x = arith.constant -1 : i32
  %c3 = arith.constant 3 : i32
  %c40 = arith.constant 40 : i32
  func.call @bit(%x, %c3) : (i32, i32) -> ()
  func.call @bit(%x, %c40) : (i32, i32) -> ()
  vector.print %x : i32
  return
}
