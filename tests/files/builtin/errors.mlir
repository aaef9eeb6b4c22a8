// RUN: tessir-opt --allow-unregistered-dialect --split-input-file --verify-diagnostics
// expected-error @+1 {{`%missing` is not defined here}}
"x.use"(%missing) : (i32) -> ()

// -----
%a = "x.def"() : () -> i32
// expected-error @+1 {{`%a` is defined twice}}
%a = "x.def"() : () -> i32

// -----
%a = "x.def"() : () -> i32
// expected-error @+1 {{`%a` is used as 'f32', but has the type 'i32'}}
"x.use"(%a) : (f32) -> ()

// -----
%a:2 = "x.def"() : () -> (i32, i32)
// expected-error @+1 {{has no result #2}}
"x.use"(%a#2) : (i32) -> ()

// -----
// expected-error @+1 {{the op has 1 results, but 2 are named}}
%a, %b = "x.def"() : () -> i32

// -----
"x.region"() ({
  // expected-error @+1 {{this region defines no block `^nowhere`}}
  "x.branch"()[^nowhere] : () -> ()
}) : () -> ()

// -----
// expected-error @+1 {{branch to the first block}}
"x.region"() ({
^entry:
  "x.branch"()[^entry] : () -> ()
}) : () -> ()

// -----
func.func @order() {
  // expected-error @+1 {{operand #0 is not defined on every path}}
  "x.use"(%late) : (i32) -> ()
  %late = "x.def"() : () -> i32
  return
}

// -----
func.func @paths(%c: i1) {
  cf.cond_br %c, ^def, ^use
^def:
  %v = "x.def"() : () -> i32
  cf.br ^use
^use:
  // expected-error @+1 {{operand #0 is not defined on every path}}
  "x.use"(%v) : (i32) -> ()
  return
}

// -----
func.func @open() {
  // expected-error @+1 {{ends its block, but is not a terminator}}
  %0 = arith.constant 0 : i32
}

// -----
module @twice {}
// expected-error @+1 {{defines the symbol 'twice' again}}
module @twice {}

// -----
// expected-error @+1 {{its names need a dialect prefix}}
module attributes {bare} {}

// -----
// expected-error @+1 {{needs 2 operands, but has 0}}
%0 = "arith.addi"() : () -> i32

// -----
// expected-error @+1 {{needs the attribute 'value'}}
%0 = "arith.constant"() : () -> i32

// -----
// expected-error @+1 {{the dialect 'arith' has no op 'arith.adi'; did you mean}}
%0 = "arith.adi"() : () -> i32

// -----

// expected-note@+1 {{first defined here}}
"other.func"() <{sym_name = "f"}> : () -> ()
// expected-error@+1 {{defines the symbol 'f' again}}
"other.func"() <{sym_name = "f"}> : () -> ()
