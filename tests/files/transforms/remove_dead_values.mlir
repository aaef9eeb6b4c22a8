// RUN: tessir-opt --allow-unregistered-dialect --remove-dead-values

func.func private @callee(%dead: i32 {other.dead}, %used: i32 {other.used}) -> (i32, i32) {
  %a = arith.muli %dead, %dead : i32
  %b = arith.addi %used, %used : i32
  return %a, %b : i32, i32
}

func.func @caller(%x: i32, %unused: i32) -> i32 {
  %y = arith.subi %x, %unused : i32
  %a, %b = call @callee(%y, %x) : (i32, i32) -> (i32, i32)
  return %b : i32
}

func.func private @escapes(%unused: i32) {
  return
}

func.func @takes_address() -> ((i32) -> ()) {
  %f = constant @escapes : (i32) -> ()
  return %f : (i32) -> ()
}

func.func @carried(%n: index, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %dead, %used = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x, %b = %x) -> (i32, i32) {
    %product = arith.muli %a, %b : i32
    %sum = arith.addi %b, %b : i32
    scf.yield %product, %sum : i32, i32
  }
  return %used : i32
}

func.func @cycle(%c: i1, %x: i32) {
  cf.br ^head(%x, %x : i32, i32)
^head(%dead: i32, %used: i32):
  %next = arith.addi %dead, %used : i32
  "other.use"(%used) : (i32) -> ()
  cf.cond_br %c, ^head(%next, %used : i32, i32), ^exit
^exit:
  return
}

// Ops of a graph that use one another's results still run.
%a = "other.first"(%b) ({
  "other.use"(%b) : (i32) -> ()
  "other.end"() : () -> ()
}) : (i32) -> i32
%b = "other.second"(%a) : (i32) -> i32
