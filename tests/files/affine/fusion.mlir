// RUN: tessir-opt --assume-distinct-arguments --affine-loop-fusion --verify-diagnostics
// The buffer shrinks to one element.
func.func @temporary(%a: memref<8xf32>, %b: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %t[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %t[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

// The element is computed where it is loaded.
func.func @reversed(%a: memref<8xf32>, %b: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %t[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %t[7 - %i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

func.func @shifted(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<8xf32>) {
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 7 {
    %x = affine.load %b[%i + 1] : memref<8xf32>
    affine.store %x, %c[%i] : memref<8xf32>
  }
  return
}

// The iterations that the consumer lacks stay behind.
func.func @part(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 5 {
    %x = affine.load %b[%i] : memref<8xf32>
    affine.store %x, %c[%i] : memref<8xf32>
  }
  return
}

func.func @ahead(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 7 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  // expected-remark @+1 {{the result may depend on the order of the iterations}}
  affine.for %i = 0 to 7 {
    %x = affine.load %b[%i + 1] : memref<8xf32>
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}

func.func @ranges(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  // expected-remark @+1 {{their loops have different ranges}}
  affine.for %i = 0 to 8 {
    %x = affine.load %b[%i] : memref<8xf32>
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}

func.func @separated(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  func.call @ahead(%a, %b) : (memref<8xf32>, memref<8xf32>) -> ()
  // expected-remark @+1 {{an op between them must stay between them}}
  affine.for %i = 0 to 8 {
    %x = affine.load %b[%i] : memref<8xf32>
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}

func.func @siblings(%a: memref<8xf32>, %start: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 8 iter_args(%s = %start) -> f32 {
    %x = affine.load %a[%i] : memref<8xf32>
    %next = arith.addf %s, %x : f32
    affine.yield %next : f32
  }
  %product = affine.for %i = 0 to 8 iter_args(%p = %start) -> f32 {
    %x = affine.load %a[%i] : memref<8xf32>
    %next = arith.mulf %p, %x : f32
    affine.yield %next : f32
  }
  return %sum, %product : f32, f32
}
