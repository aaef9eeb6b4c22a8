// RUN: tessir-opt --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 --canonicalize --scf-parallel-loop-specialization --scf-parallel-for-to-nested-fors
func.func @copy(%a: memref<8xf32>, %b: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %x = memref.load %a[%i] : memref<8xf32>
    memref.store %x, %b[%i] : memref<8xf32>
  }
  return
}
