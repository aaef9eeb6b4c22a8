// RUN: tessir-opt --assume-distinct-arguments '--affine-super-vectorize=virtual-vector-size=4 vectorize-reductions' --verify-diagnostics
func.func @whole(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

// The last two elements must stay as they are.
func.func @ragged(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 6 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

func.func @strided(%a: memref<8xf32>, %b: memref<8xf32>) {
  // expected-remark @+1 {{with a stride of 1}}
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i * 2] : memref<8xf32>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

func.func @sum(%a: memref<10xi32>, %start: i32) -> i32 {
  %sum = affine.for %i = 0 to 10 iter_args(%s = %start) -> i32 {
    %x = affine.load %a[%i] : memref<10xi32>
    %next = arith.addi %s, %x overflow<nsw> : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
