// RUN: tessir-opt --split-input-file --verify-diagnostics --transform-interpreter

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {loop} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{this op consumed it}}
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    // expected-error @below {{a handle that has been consumed}}
    transform.annotate %loop "again" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-note @below {{the consumed handle listed this}}
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {loop} in %root : (!transform.any_op) -> !transform.any_op
    %print = transform.structured.match ops{["vector.print"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{this op consumed a handle}}
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    // expected-error @below {{whose payload has been consumed}}
    transform.annotate %print "inside" : !transform.any_op
    transform.yield
  }
}

// -----

// Each function is worked on by a thread of its own.
func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-note @below {{the consumed handle listed this}}
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}
func.func @empty() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %print = transform.structured.match ops{["vector.print"]} in %root : (!transform.any_op) -> !transform.any_op
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %functions : !transform.any_op {
    ^bb0(%function: !transform.any_op):
      %loop = transform.structured.match ops{["scf.for"]} in %function : (!transform.any_op) -> !transform.any_op
      // expected-note @below {{this op consumed a handle}}
      transform.loop.unroll %loop {factor = 2} : !transform.any_op
    }
    // expected-error @below {{whose payload has been consumed}}
    transform.annotate %print "inside" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {loop} in %root : (!transform.any_op) -> !transform.any_op
    %twice = transform.merge_handles %loop, %loop : !transform.any_op
    // expected-error @below {{lists one thing twice}}
    transform.loop.unroll %twice {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-note @below {{the payload op is here}}
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %m[%i] : memref<?xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %n[%i] : memref<?xi32>
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {loop} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    // expected-error @below {{two ops that may touch the same memory would change their order}}
    %new = transform.loop.pipeline %loop : (!transform.op<"scf.for">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-note @below {{the payload op is here}}
  scf.for %i = %c0 to %c8 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      vector.print %j : index
    }
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match attributes {loop} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{may touch memory that another writes}}
    transform.loop.unroll_and_jam %loop {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

// A sequence can go on after a silenceable failure.
func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%all: !transform.any_op):
      %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %count = transform.num_associations %a : (!transform.any_op) -> !transform.param<i64>
      // expected-remark @below {{entries: 0 : i64}}
      transform.debug.emit_param_as_remark %count, "entries:" : !transform.param<i64>
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{has 2 results, but its handle lists 1}}
    %a, %b = transform.split_handle %root : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%m: memref<?xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    vector.print %i : index
  } {loop}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{puts 'func.func' in a handle of the type}}
    %wrong = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{names the pass 'polish', which is unknown}}
    %new = transform.apply_registered_pass "polish" to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{has no value for "size"}}
    %size = transform.tune.knob<"size"> options = [4, 8] -> !transform.param<i64>
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @outside(!transform.any_op {transform.readonly})
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{@outside is only declared}}
    transform.include @outside failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

// expected-error @below {{has no `transform.named_sequence @__transform_main`}}
module {
}
