// RUN: tessir-opt --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --verify-diagnostics
func.func @rows(%sums: memref<?xf32>, %all: memref<?x?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @+1 {{pass --assume-distinct-arguments}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %x, %sums[%i] : memref<?xf32>
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      memref.store %x, %all[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
