// RUN: tessir-opt --canonicalize | tessir-run
// The inner test is poison, but the outer one fails, so neither branch runs. Joining the two must not branch on poison.
func.func @pick(%known: i1) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %unset = ub.poison : i1
  %r = scf.if %known -> i32 {
    %inner = scf.if %unset -> i32 {
      vector.print %c1 : i32
      scf.yield %c1 : i32
    } else {
      scf.yield %c2 : i32
    }
    scf.yield %inner : i32
  } else {
    scf.yield %c2 : i32
  }
  return %r : i32
}
func.func @main() {
  %false = arith.constant false
  %r = func.call @pick(%false) : (i1) -> i32
  vector.print %r : i32
  return
}
