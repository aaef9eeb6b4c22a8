// RUN: tessir-opt --canonicalize
// Rewrites that would break the program are left out.

func.func private @use(memref<512xi64>)

// Without its scope, each trip would take more of the stack.
func.func @scope_in_loop(%n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    memref.alloca_scope {
      %a = memref.alloca() : memref<512xi64>
      func.call @use(%a) : (memref<512xi64>) -> ()
    }
  }
  return
}

func.func @no_direct_cast(%m: memref<4xf32>) -> memref<5xf32> {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %0 : memref<?xf32> to memref<5xf32>
  return %1 : memref<5xf32>
}

func.func @other_stride(%m: memref<4xf32, strided<[?]>>, %n: index) -> memref<4xf32, strided<[?]>> {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%n] : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
  return %0 : memref<4xf32, strided<[?]>>
}

func.func @negative_offset(%m: memref<4xf32>) -> memref<1xf32, strided<[1], offset: ?>> {
  %n = arith.constant -1 : index
  %0 = memref.reinterpret_cast %m to offset: [%n], sizes: [1], strides: [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>
  return %0 : memref<1xf32, strided<[1], offset: ?>>
}
