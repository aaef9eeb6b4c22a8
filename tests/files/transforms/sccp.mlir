// RUN: tessir-opt --allow-unregistered-dialect --sccp

// The back edge is never taken, so the argument stays 1.
func.func @dead_edge(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%n: i32):
  %again = arith.cmpi ne, %n, %one : i32
  cf.cond_br %again, ^head(%x : i32), ^exit
^exit:
  %sum = arith.addi %n, %n : i32
  return %sum : i32
}

func.func @regions(%x: i32, %n: index) -> (i32, i32, i32, i32, i32) {
  %false = arith.constant false
  %one = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %chosen = scf.if %false -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield %one : i32
  }
  %same, %grown = scf.for %i = %c2 to %n step %c2 iter_args(%a = %one, %b = %chosen) -> (i32, i32) {
    %square = arith.muli %a, %a : i32
    %next = arith.addi %b, %a : i32
    scf.yield %square, %next : i32, i32
  }
  %left = scf.while (%v = %one) : (i32) -> i32 {
    scf.condition(%false) %v : i32
  } do {
  ^bb0(%w: i32):
    scf.yield %x : i32
  }
  %case = scf.index_switch %c2 -> i32
  case 2 { scf.yield %left : i32 }
  default { scf.yield %x : i32 }
  return %chosen, %same, %grown, %left, %case : i32, i32, i32, i32, i32
}

// A reduction of ones is not one.
func.func @reduction(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c1) to (%n) step (%c1) init (%c1) -> index {
    scf.reduce(%c1 : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

func.func private @double(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

// Its address is taken, so it may get any argument.
func.func private @escapes(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

func.func @calls() -> (i32, i32, (i32) -> i32) {
  %four = arith.constant 4 : i32
  %a = call @double(%four) : (i32) -> i32
  %b = call @escapes(%four) : (i32) -> i32
  %f = constant @escapes : (i32) -> i32
  return %a, %b, %f : i32, i32, (i32) -> i32
}

// `%back` folds to `%n`, which is not its operand, and which is 0 only at first.
func.func @fold_looks_through(%y: i32, %again: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^head(%zero : i32)
^head(%n: i32):
  %sum = arith.addi %n, %y : i32
  %back = arith.subi %sum, %y : i32
  cf.cond_br %again, ^head(%one : i32), ^exit
^exit:
  return %back : i32
}
