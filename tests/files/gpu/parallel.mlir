// RUN: tessir-opt --gpu-map-parallel-loops --convert-parallel-loops-to-gpu
func.func @f(%n: index, %lo: index, %st: index, %m: memref<?x?xf32>, %v: f32) {
 %c0 = arith.constant 0 : index
 %c1 = arith.constant 1 : index
 %c4 = arith.constant 4 : index
 scf.parallel (%i, %j, %k, %l) = (%lo, %c0, %c0, %c0) to (%n, %c4, %n, %n) step (%st, %c1, %c1, %c4) {
  %u = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
  scf.parallel (%a) = (%c0) to (%u) step (%c1) {
   memref.store %v, %m[%i, %a] : memref<?x?xf32>
  }
 }
 return
}

// The initial value counts, though each thread has one iteration.
func.func @reduce(%m: memref<4x32xf32>, %out: memref<4xf32>, %init: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %sum = scf.parallel (%j) = (%c0) to (%c32) step (%c1) init (%init) -> f32 {
      %v = memref.load %m[%i, %j] : memref<4x32xf32>
      scf.reduce(%v : f32) {
      ^bb0(%a: f32, %b: f32):
        %s = arith.addf %a, %b : f32
        scf.reduce.return %s : f32
      }
    }
    memref.store %sum, %out[%i] : memref<4xf32>
  }
  return
}

// The second loop would need a barrier, so the nest stays.
func.func @dependent(%m: memref<4xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    memref.store %v, %m[%i] : memref<4xf32>
    scf.parallel (%j) = (%c0) to (%c4) step (%c1) {
      memref.store %v, %m[%j] : memref<4xf32>
    }
  }
  return
}
