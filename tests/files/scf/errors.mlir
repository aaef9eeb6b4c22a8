// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{has yielded values of types (index), which must match its results, (f32)}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
  // expected-note @+1 {{they are yielded here}}
    scf.yield %i : index
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{needs 1 result types, one for each carried value, but has 2}}
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32, f32) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{first 1 arguments are counters of type index}}
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{has results, so it needs an `else` region}}
  %0 = scf.if %c -> f32 { scf.yield %x : f32 }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{needs its first region to end with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{must match its second region's arguments}}
  %0 = scf.while : () -> f32 { scf.condition(%c) %x : f32 } do { scf.yield }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{has the case 1 twice}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{needs a region for each of its 1 cases, but has 0}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  %0 = arith.constant 0 : index
  // expected-error @+1 {{needs positive steps, but has 0}}
  scf.parallel (%i) = (%n) to (%n) step (%0) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{needs 2 values in each list}}
  scf.parallel (%i, %j) = (%n) to (%n) step (%n) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{an operand of this op is defined inside the op}}
  scf.parallel (%i) = (%n) to (%i) step (%n) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
  // expected-error @+1 {{needs region #0 to take two arguments of type f32}}
    scf.reduce(%x : f32) { scf.reduce.return %x : f32 }
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
  // expected-error @+1 {{must return f32, but returns index}}
    scf.reduce(%x : f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %n : index }
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{needs 1 upper bounds, but has 2}}
  scf.forall (%i) in (2, 3) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  // expected-error @+1 {{must map to processors}}
  scf.forall (%i) in (2) {} {mapping = [1]}
  return
}

// -----
func.func @f(%n: index, %x: f32, %c: i1) {
  scf.forall (%i) in (2) {
  // expected-error @+1 {{can only hold ops that write a shared output, but holds 'arith.negf'}}
    scf.forall.in_parallel { %0 = arith.negf %x : f32 }
  }
  return
}
