// RUN: tessir-opt --split-input-file --verify-diagnostics

func.func @weights(%c: i1) {
  // expected-error @+1 {{needs 2 weights}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----

func.func @no_weight(%c: i1) {
  // expected-error @+1 {{needs a weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----

func.func @flag(%f: f32) {
  // expected-error @+1 {{expected an integer type to switch on}}
  cf.switch %f : f32, [default: ^a]
^a:
  return
}

// -----

func.func @segments(%x: i32) {
  // expected-error @+1 {{needs 1 sizes in 'case_operand_segments' that add up to 0}}
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 5>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @count(%x: i32) {
  // expected-error @+1 {{has 0 case values for 1 case destinations}}
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}

// -----

func.func @case_type(%x: i32) {
  // expected-error @+1 {{needs dense case values of the flag's type 'i32'}}
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}
