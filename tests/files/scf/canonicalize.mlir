// RUN: tessir-opt --canonicalize
func.func private @use(index)
func.func private @make() -> index

// The second value never changes, the third repeats the first, and the fourth is unused.
func.func @carried(%n: index, %a: index, %b: index) -> (index, index, index) {
  %0:4 = scf.for %i = %a to %n step %b iter_args(%p = %a, %q = %b, %r = %a, %s = %a) -> (index, index, index, index) {
    %1 = arith.muli %q, %r : index
    scf.yield %1, %q, %1, %i : index, index, index, index
  }
  return %0#0, %0#1, %0#2 : index, index, index
}

func.func @never_and_once(%n: index) {
  %c4 = arith.constant 4 : index
  %end = arith.addi %n, %c4 overflow<nsw> : index
  scf.for %i = %n to %n step %c4 { func.call @use(%i) : (index) -> () }
  scf.for %i = %n to %end step %c4 { func.call @use(%i) : (index) -> () }
  return
}

// As an unsigned number the step is 2, so the loop runs once.
func.func @unsigned_step(%n: index) {
  %zero = arith.constant 0 : i2
  %two = arith.constant 2 : i2
  scf.for unsigned %i = %zero to %two step %two : i2 { func.call @use(%n) : (index) -> () }
  return
}

func.func @adjacent(%c: i1, %n: index) -> (index, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %not = arith.xori %c, %true : i1
  %0:2 = scf.if %c -> (index, i1) {
    %1 = func.call @make() : () -> index
    scf.yield %1, %c : index, i1
  } else {
    scf.yield %n, %false : index, i1
  }
  scf.if %not { func.call @use(%0#0) : (index) -> () } else {}
  return %0#0, %0#1 : index, i1
}

func.func @nested(%c: i1, %d: i1, %m: index, %n: index) -> index {
  %0 = scf.if %c -> index {
    scf.if %d { func.call @use(%n) : (index) -> () }
    scf.yield %m : index
  } else {
    scf.yield %n : index
  }
  return %0 : index
}

func.func @constant_choices(%n: index) {
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  scf.index_switch %c2 case 2 {
    scf.if %true { scf.execute_region { func.call @use(%n) : (index) -> () scf.yield } }
    scf.yield
  } default { func.call @use(%c2) : (index) -> () }
  return
}

// One result of the conditional is forwarded twice; the body sees the value of the taken branch in both places.
func.func @forwarded_twice(%start: index, %limit: index) -> index {
  %0:2 = scf.while (%x = %start) : (index) -> (index, index) {
    %more = arith.cmpi ult, %x, %limit : index
    %y = scf.if %more -> index {
      %1 = arith.muli %x, %x : index
      scf.yield %1 : index
    } else {
      scf.yield %limit : index
    }
    scf.condition(%more) %y, %y : index, index
  } do {
  ^bb0(%carry: index, %shown: index):
    func.call @use(%shown) : (index) -> ()
    scf.yield %carry : index
  }
  return %0#1 : index
}

// Forwarding %symbol would make it invalid as a bound.
func.func @keeps_symbols(%n: index, %c: i1) {
  scf.while : () -> () {
    %symbol = arith.muli %n, %n : index
    scf.if %c { affine.for %i = 0 to %symbol { func.call @use(%i) : (index) -> () } }
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

func.func @known_in_body(%a: index, %b: index, %limit: index) -> index {
  %0:2 = scf.while (%x = %a, %y = %b) : (index, index) -> (index, index) {
    %more = arith.cmpi slt, %x, %limit : index
    scf.condition(%more) %y, %x : index, index
  } do {
  ^bb0(%y: index, %x: index):
    %done = arith.cmpi sge, %x, %limit : index
    vector.print %done : i1
    %next = func.call @make() : () -> index
    scf.yield %y, %next : index, index
  }
  return %0#1 : index
}

func.func @parallel_dimensions(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c1, %n) step (%c1, %c1) {
    scf.parallel (%k) = (%c1) to (%n) step (%c1) {
      func.call @use(%i) : (index) -> ()
      func.call @use(%k) : (index) -> ()
    }
  }
  scf.forall (%i, %j) in (%c1, %n) { func.call @use(%i) : (index) -> () }
  scf.forall (%i) in (%c0) { func.call @use(%i) : (index) -> () }
  return
}
