// RUN: tessir-opt --split-input-file --verify-diagnostics

// expected-error @below {{has its argument #0 consumed twice}}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{here}}
  transform.loop.unroll %root {factor = 2} : !transform.any_op
  // expected-note @below {{and here}}
  transform.loop.unroll %root {factor = 2} : !transform.any_op
}

// -----

// expected-error @below {{first argument is a handle to ops}}
transform.sequence failures(propagate) {
^bb0(%value: !transform.any_value):
}

// -----

// expected-note @below {{it is inside this op}}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{is nested, so it needs an operand}}
  transform.sequence failures(propagate) {
  ^bb0(%inner: !transform.any_op):
    transform.yield
  }
}

// -----

// expected-error @below {{as what it yields}}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{it yields here}}
  transform.yield %root : !transform.any_op
}

// -----

// expected-error @below {{may hold only transform ops}}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{this is none}}
  %0 = arith.constant 0 : i32
}

// -----

// expected-note @below {{the module is here}}
module {
  // expected-error @below {{needs the attribute `transform.with_named_sequence`}}
  transform.named_sequence @f() {
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{consumes its argument #0}}
  transform.named_sequence @f(%root: !transform.any_op {transform.readonly}) {
    // expected-note @below {{this consumes it}}
    transform.loop.unroll %root {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{argument #0 needs `transform.readonly` or `transform.consumed`}}
  transform.named_sequence private @f(!transform.any_op)
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{both read-only and consumed}}
  transform.named_sequence private @f(!transform.any_op {transform.readonly, transform.consumed})
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @+2 {{includes itself}}
  // expected-note @below {{through this sequence}}
  transform.named_sequence @f() {
    transform.include @f failures(propagate) () : () -> ()
    transform.yield
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{which is no named sequence}}
  transform.include @missing failures(propagate) () : () -> ()
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{may hold only ops that name patterns}}
  transform.apply_patterns to %root {
    // expected-note @below {{this is none}}
    transform.print
  } : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{lists a position twice}}
  %0 = transform.get_result %root[1, 1] : (!transform.any_op) -> !transform.any_value
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{`overflow_result` that is not the position of a result}}
  %0 = transform.split_handle %root {overflow_result = 1} : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{gives an i64}}
  %0 = transform.num_associations %root : (!transform.any_op) -> !transform.param<i32>
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{needs a positive factor}}
  transform.loop.unroll %root {factor = 0} : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{which is none of its options}}
  %0 = transform.tune.knob<"size"> = 3 from options = [4, 8] -> !transform.param<i64>
}

// -----

// expected-error @below {{which the transform dialect does not define}}
module attributes {transform.typo} {
  transform.sequence failures(propagate) {
  ^bb0(%root: !transform.any_op):
  }
}
