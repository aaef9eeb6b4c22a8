// RUN: tessir-opt --split-input-file --verify-diagnostics

func.func @f(%f: f32) {
  // expected-error @+1 {{cannot have an operand or punctuation}}
  vector.print %f : f32 str "a"
  return
}

// -----

func.func @f(%gaps: memref<4x8xf32, strided<[16, 2]>>, %i: index) {
  // expected-error @+1 {{last stride is not 1}}
  vector.load %gaps[%i, %i] : memref<4x8xf32, strided<[16, 2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%i: index, %row: memref<8xf32>) {
  // expected-error @+1 {{rank is lower}}
  vector.load %row[%i] : memref<8xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%i: index, %bytes: memref<8xi8>, %v: vector<4xf32>) {
  // expected-error @+1 {{neither that vector nor its elements}}
  vector.store %v, %bytes[%i] : memref<8xi8>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{has 2 indices for a vector of rank 1}}
  vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{needs an index below 4}}
  vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{holds 'f32', not 'index'}}
  vector.insert %i, %v[0] : index into vector<4xf32>
  return
}
