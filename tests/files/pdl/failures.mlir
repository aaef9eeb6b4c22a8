// RUN: tessir-opt --split-input-file --verify-diagnostics --apply-pdl

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %root = operation "arith.negf"(%x : !pdl.value) -> (%type : !pdl.type)
  // expected-error @below {{erases 'arith.negf', which is still in use}}
  rewrite %root {
    erase %root
  }
}

func.func @f(%x: f32) -> f32 {
  // expected-note @below {{while rewriting this}}
  %0 = arith.negf %x : f32
  return %0 : f32
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %root = operation "arith.negf"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    // expected-error @below {{cannot build its op}}
    %new = operation "arith.addf"(%x : !pdl.value)
    replace %root with %new
  }
}

func.func @f(%x: f32) -> f32 {
  // expected-note @below {{while rewriting this}}
  %0 = arith.negf %x : f32
  return %0 : f32
}

// -----

pdl.pattern : benefit(1) {
  %root = operation
  // expected-error @below {{calls "mine", which this tool does not define}}
  rewrite %root with "mine"
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %root = operation "arith.negf"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "arith.negf"(%x : !pdl.value)
    replace %root with %new
  }
}

// expected-error @below {{is still changing}}
func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}
