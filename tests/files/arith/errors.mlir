// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @+1 {{needs a signless integer type, but has ui8}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a number or elements}}
  %0 = arith.constant "one" : i8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs one value for all elements}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%a: si8) {
  // expected-error @+1 {{must be a signless integer or an index}}
  %0 = arith.addi %a, %a : si8
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{one of none, nsw, nuw}}
  %0 = arith.addi %a, %a overflow<wrap> : i8
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{needs a result that is wider than its operand, but casts i8 to i8}}
  %0 = arith.extsi %a : i8 to i8
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @+1 {{needs a result that is narrower than its operand}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{needs a result that is as wide as its operand}}
  %0 = arith.bitcast %a : i8 to f16
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{needs an index on one side and an integer on the other}}
  %0 = arith.index_cast %a : i8 to i16
  return
}

// -----

func.func @f(%a: tensor<?xi8>) {
  // expected-error @+1 {{needs types that differ only in their elements}}
  %0 = arith.sitofp %a : tensor<?xi8> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: memref<*xi8>) {
  // expected-error @+1 {{or ranked memref of them}}
  %0 = arith.index_cast %a : memref<*xi8> to memref<*xindex>
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @+1 {{of one shape}}
  %0 = arith.extui %a : vector<2xi8> to vector<3xi16>
  return
}

// -----

func.func @f(%p: tensor<?xi1>, %a: tensor<2xi8>) {
  // expected-error @+1 {{needs a condition that is i1 or has the shape of tensor<2xi8>}}
  %0 = arith.select %p, %a, %a : tensor<?xi1>, tensor<2xi8>
  return
}
