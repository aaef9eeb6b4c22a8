// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-note @+1 {{it is defined here}}
  scf.for %i = %n to %n step %n {
  // expected-error @+1 {{cannot use input #0 as a dimension}}
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
  // expected-note @+1 {{it is defined here}}
    %0 = affine.apply affine_map<(d) -> (d + 1)>(%i)
  // expected-error @+1 {{cannot use input #0 as a symbol}}
    affine.for %j = 0 to %0 {}
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
  // expected-error @+1 {{cannot use a function of loop counters as symbol #0}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs a map with one result, but it has 2}}
  %0 = affine.apply affine_map<(d) -> (d, d)>(%n)
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs 1 operands in parentheses}}
  %0 = affine.apply affine_map<(d) -> (d)>()[%n]
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs 2 operands, one for each dimension and symbol, but has 1}}
  %0 = affine.min affine_map<(d)[s] -> (d, s)>(%n)
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs a map with at least one result}}
  %0 = affine.max affine_map<() -> ()>()
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{write `min` before it}}
  affine.for %i = 0 to affine_map<(d) -> (d, 4)>(%n) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{cannot be negative}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
  // expected-error @+1 {{must match its parent's results}}
    affine.yield %x : f32
  }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{has results, so it needs an `else` region}}
  %0 = affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %x : f32 }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs its 2 lower bounds in 1 groups}}
  affine.parallel (%i) = (0, 0) to (4) {}
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{cannot reduce f32 with "addi"}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs 1 indices for memref<?xf32>, but has 2}}
  %0 = affine.load %m[0, 0] : memref<?xf32>
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{does not match the elements of memref<?xf32>}}
  %0 = affine.vector_load %m[0] : memref<?xf32>, vector<2xi32>
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs a locality from 0 to 3, but has 4}}
  affine.prefetch %m[0], read, locality<4>, data : memref<?xf32>
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs the affine maps 'tag_map'}}
  "affine.dma_wait"(%m, %n) : (memref<?xf32>, index) -> ()
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{optionally a stride}}
  affine.dma_start %m[0], %m[0], %m[0], %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs positive sizes in its basis, but has 0}}
  %0:2 = affine.delinearize_index %n into (0) : index, index
  return
}

// -----
func.func @f(%n: index, %x: f32, %m: memref<?xf32>) {
  // expected-error @+1 {{needs a size for each of its 3 digits}}
  %0 = affine.linearize_index [%n, %n, %n] by (2) : index
  return
}
