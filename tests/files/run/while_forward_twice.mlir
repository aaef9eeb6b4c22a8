// RUN: tessir-opt --canonicalize | tessir-run
// One scf.if result is forwarded in two positions; the body must see it in both.
func.func @main() {
  %start = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %limit = arith.constant 20 : i32
  %done = arith.constant 777 : i32
  %out:2 = scf.while (%x = %start) : (i32) -> (i32, i32) {
    %more = arith.cmpi ult, %x, %limit : i32
    %y = scf.if %more -> i32 {
      %t = arith.muli %x, %three : i32
      scf.yield %t : i32
    } else {
      scf.yield %done : i32
    }
    scf.condition(%more) %y, %y : i32, i32
  } do {
  ^bb0(%carry: i32, %shown: i32):
    vector.print %shown : i32
    scf.yield %carry : i32
  }
  vector.print %out#1 : i32
  return
}
