// RUN: tessir-opt --affine-parallelize=parallel-reductions --verify-diagnostics
func.func @even_and_odd(%a: memref<8xf32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i * 2] : memref<8xf32>
    affine.store %x, %a[%i * 2 + 1] : memref<8xf32>
  }
  return
}

func.func @chain(%a: memref<8xf32>) {
  // expected-remark @+1 {{the result may depend on the order}}
  affine.for %i = 0 to 7 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %a[%i + 1] : memref<8xf32>
  }
  return
}

func.func @arguments(%a: memref<8xf32>, %b: memref<8xf32>) {
  // expected-remark @+1 {{pass --assume-distinct-arguments}}
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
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
