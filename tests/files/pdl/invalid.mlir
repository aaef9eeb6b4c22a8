// RUN: tessir-opt --split-input-file --verify-diagnostics

pdl.pattern : benefit(1) {
  // expected-error @below {{another op of the pattern must use it}}
  %x = operand
  %root = operation
  rewrite %root with "f"
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  rewrite %root {
    // expected-error @below {{so it needs a value}}
    %a = attribute
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  rewrite %root {
    // expected-error @below {{needs the name of the op to build}}
    %new = operation
  }
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  // expected-error @below {{needs either a region or the name of a function}}
  rewrite %root
}

// -----

// expected-error @below {{must match at least one 'pdl.operation'}}
pdl.pattern : benefit(1) {
  rewrite with "f"
}

// -----

// expected-error @below {{must match ops that are connected}}
pdl.pattern : benefit(1) {
  %root = operation
  // expected-note @below {{this is apart}}
  %other = operation
  rewrite %root with "f"(%other : !pdl.operation)
}

// -----

pdl_interp.func @f(%op: !pdl.operation) {
  // expected-error @below {{needs one block for each case}}
  pdl_interp.switch_operation_name of %op to ["a.b", "a.c"](^end) -> ^end
^end:
  pdl_interp.finalize
}
