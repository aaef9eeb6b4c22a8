// RUN: tessir-opt

memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @scratch : memref<f32> = uninitialized
memref.global @outside : memref<4xf32>

func.func @buffers(%n: index, %f: f32) {
  %a = memref.alloc(%n)[%n] {alignment = 64} : memref<?xf32, strided<[1], offset: ?>>
  %b = memref.alloca() : memref<4xf32>
  %c = memref.realloc %b(%n) : memref<4xf32> to memref<?xf32>
  %g = memref.get_global @table : memref<2xi32>
  %v = memref.load %a[%n] {nontemporal = true} : memref<?xf32, strided<[1], offset: ?>>
  memref.store %v, %b[%n] : memref<4xf32>
  memref.copy %b, %c : memref<4xf32> to memref<?xf32>
  memref.prefetch %b[%n], write, locality<2>, instr : memref<4xf32>
  %old = memref.atomic_rmw addf %f, %b[%n] : (f32, memref<4xf32>) -> f32
  %new = memref.generic_atomic_rmw %b[%n] : memref<4xf32> {
  ^bb0(%x: f32):
    memref.atomic_yield %x : f32
  }
  memref.dma_start %b[%n], %c[%n], %n, %g[%n], %n, %n : memref<4xf32>, memref<?xf32>, memref<2xi32>
  memref.dma_wait %g[%n], %n : memref<2xi32>
  memref.alloca_scope {
  }
  %r = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %f : f32
  }
  memref.dealloc %c : memref<?xf32>
  return
}

func.func @views(%m: memref<4x?xf32>, %bytes: memref<64xi8>, %shape: memref<1xi32>, %n: index) {
  %d = memref.dim %m, %n : memref<4x?xf32>
  %r = memref.rank %m : memref<4x?xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<4x?xf32> -> index
  %meta:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  %0 = memref.assume_alignment %m, 16 : memref<4x?xf32>
  %1:2 = memref.distinct_objects %m, %bytes : memref<4x?xf32>, memref<64xi8>
  %2 = memref.cast %m : memref<4x?xf32> to memref<*xf32>
  %3 = memref.memory_space_cast %m : memref<4x?xf32> to memref<4x?xf32, 1>
  %4 = memref.reinterpret_cast %2 to offset: [%n], sizes: [2], strides: [-1] : memref<*xf32> to memref<2xf32, strided<[-1], offset: ?>>
  %5 = memref.subview %m[1, 0] [1, %n] [1, 2] : memref<4x?xf32> to memref<?xf32, strided<[2], offset: ?>>
  %6 = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xf32>
  %7 = memref.transpose %m (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %8 = memref.reshape %m(%shape) : (memref<4x?xf32>, memref<1xi32>) -> memref<?xf32>
  %9 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, %n, 2] : memref<4x?xf32> into memref<4x?x2xf32>
  %10 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32> into memref<?xf32>
  return
}
