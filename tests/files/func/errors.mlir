// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{has no body, so it cannot be public}}
func.func @f()

// -----
// expected-error @+1 {{body cannot be empty}}
func.func @f() {}

// -----
func.func @f() -> i32 {
  // expected-error @+1 {{returns (), but @f returns (i32)}}
  return
}

// -----
func.func @f() {
  // expected-error @+1 {{refers to @g, but the nearest module has no such 'func.func'}}
  call @g() : () -> ()
  return
}

// -----
func.func @f(%x: i32) {
  // expected-error @+1 {{uses @f as () -> (), but it is (i32) -> ()}}
  call @f() : () -> ()
  return
}

// -----
// expected-error @+1 {{either all arguments have names or none has}}
func.func private @f(%x: i32, f32)

// -----
// expected-error @+1 {{names need a dialect prefix}}
func.func private @f(i32 {bare})

// -----
// expected-error @+1 {{must be directly inside 'func.func'}}
func.return
