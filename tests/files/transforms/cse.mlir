// RUN: tessir-opt --cse
func.func @reads(%a: i32, %b: i32, %m: memref<i32>, %c: i1) -> (i32, i32, i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = memref.load %m[] : memref<i32>
  %3 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %a, %m[] : memref<i32>
  }
  %4 = memref.load %m[] : memref<i32>
  %5 = arith.subi %a, %b : i32
  %6 = arith.subi %b, %a : i32
  %dead = arith.muli %a, %a : i32
  return %1, %2, %3, %4, %5, %6 : i32, i32, i32, i32, i32, i32
}
func.func @regions(%a: i32, %b: i32, %c: i1) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %1 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %a : i32
  }
  %2 = scf.if %c -> i32 {
    %x = arith.muli %a, %b : i32
    scf.yield %x : i32
  } else {
    scf.yield %b : i32
  }
  return %0, %1, %2 : i32, i32, i32
}
func.func @dominance(%a: i32, %c: i1) -> i32 {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^join(%0 : i32)
^left:
  %1 = arith.addi %a, %a : i32
  %2 = arith.muli %1, %a : i32
  cf.br ^join(%2 : i32)
^join(%x: i32):
  %3 = arith.muli %0, %a : i32
  %4 = arith.addi %3, %x : i32
  return %4 : i32
}
