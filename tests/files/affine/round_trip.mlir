// RUN: tessir-opt --mlir-print-local-scope
func.func @values(%a: index, %b: index) {
  %0 = affine.apply affine_map<(d)[s] -> (d * 2 + s mod 3)>(%a)[%b] {note}
  %1 = affine.min affine_map<(d) -> (d, 4)>(%a)
  %2 = affine.max affine_map<()[s] -> (s, 0)>()[%b]
  %3:3 = affine.delinearize_index %a into (4, %b) : index, index, index
  %4 = affine.linearize_index disjoint [%a, %b] by (%b, 4) : index
  return
}

func.func @control(%n: index, %x: f32) {
  %0 = affine.for %i = max affine_map<(d) -> (d, 0)>(%n) to %n step 2 iter_args(%sum = %x) -> f32 {
    %1 = affine.if affine_set<(d)[s] : (d - s >= 0, d mod 2 == 0)>(%i)[%n] -> f32 { affine.yield %sum : f32 } else { affine.yield %x : f32 }
    affine.yield %1 : f32
  } {note}
  %2 = affine.parallel (%i, %j) = (0, max(1, %n)) to (min(symbol(%n), 8), 16) step (1, 4) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  return
}

func.func @memory(%n: index, %m: memref<?x8xf32>, %tag: memref<1xi32>) {
  affine.for %i = 0 to 8 {
    %c0 = arith.constant 0 : index
    %size = memref.dim %m, %c0 : memref<?x8xf32>
    %last = arith.subi %size, %n : index
    %0 = affine.load %m[symbol(%last) - %i, %i floordiv 2] : memref<?x8xf32>
    affine.store %0, %m[0, %i] {note} : memref<?x8xf32>
    %1 = affine.vector_load %m[%i, 0] : memref<?x8xf32>, vector<4xf32>
    affine.vector_store %1, %m[%i, 4] : memref<?x8xf32>, vector<4xf32>
    affine.prefetch %m[%i + 1, 0], write, locality<2>, data : memref<?x8xf32>
    affine.dma_start %m[%i, 0], %m[%i + 1, 0], %tag[0], %n, %n, %last : memref<?x8xf32>, memref<?x8xf32>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}
