// RUN: tessir-opt --canonicalize=region-simplify=aggressive | tessir-run
// Two blocks look alike, but the argument of one is used after the other has run, so they must not merge.
func.func @grid(%rows: i32, %columns: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  cf.br ^outer(%c0, %c0 : i32, i32)
^outer(%i: i32, %sum: i32):
  %more = arith.cmpi slt, %i, %rows : i32
  cf.cond_br %more, ^enter(%i, %sum : i32, i32), ^done
^enter(%row: i32, %before: i32):
  %first = arith.addi %row, %c1 : i32
  cf.br ^inner(%first, %before : i32, i32)
^inner(%j: i32, %acc: i32):
  %again = arith.cmpi slt, %j, %columns : i32
  %bumped = arith.addi %acc, %j : i32
  cf.cond_br %again, ^step(%j, %bumped : i32, i32), ^leave
^step(%column: i32, %after: i32):
  %next = arith.addi %column, %c1 : i32
  cf.br ^inner(%next, %after : i32, i32)
^leave:
  %following = arith.addi %row, %c1 : i32
  cf.br ^outer(%following, %acc : i32, i32)
^done:
  return %sum : i32
}
func.func @main() {
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %r = func.call @grid(%c3, %c5) : (i32, i32) -> i32
  vector.print %r : i32
  return
}
