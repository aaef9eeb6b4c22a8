// Multiplies a 2x3 matrix by a 3x2 matrix and prints the product:
//
//   ./x run examples/matmul.mlir

memref.global "private" constant @left : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
memref.global "private" constant @right : memref<3x2xf32> = dense<[[7.0, 8.0], [9.0, 10.0], [11.0, 12.0]]>

// tessir-run has this helper built in.
func.func private @printMemrefF32(memref<*xf32>)

func.func @matmul(%a: memref<2x3xf32>, %b: memref<3x2xf32>, %c: memref<2x2xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %dot = affine.for %k = 0 to 3 iter_args(%sum = %zero) -> f32 {
        %x = affine.load %a[%i, %k] : memref<2x3xf32>
        %y = affine.load %b[%k, %j] : memref<3x2xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.yield %next : f32
      }
      affine.store %dot, %c[%i, %j] : memref<2x2xf32>
    }
  }
  return
}

func.func @main() {
  %a = memref.get_global @left : memref<2x3xf32>
  %b = memref.get_global @right : memref<3x2xf32>
  %c = memref.alloc() : memref<2x2xf32>
  func.call @matmul(%a, %b, %c) : (memref<2x3xf32>, memref<3x2xf32>, memref<2x2xf32>) -> ()

  %any_rank = memref.cast %c : memref<2x2xf32> to memref<*xf32>
  func.call @printMemrefF32(%any_rank) : (memref<*xf32>) -> ()
  memref.dealloc %c : memref<2x2xf32>
  return
}
