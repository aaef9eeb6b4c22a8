// RUN: tessir-opt --assume-distinct-arguments --scf-parallel-loop-fusion --verify-diagnostics
func.func @same(%a: memref<8xf32>, %b: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %x = memref.load %a[%i] : memref<8xf32>
    memref.store %x, %b[%i] : memref<8xf32>
  }
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %x = memref.load %b[%i] : memref<8xf32>
    memref.store %x, %a[%i] : memref<8xf32>
  }
  return
}

func.func @neighbour(%a: memref<8xf32>, %b: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %x = memref.load %a[%i] : memref<8xf32>
    memref.store %x, %b[%i] : memref<8xf32>
  }
  // expected-remark @+1 {{the result may depend on the order}}
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %next = arith.addi %i, %c1 : index
    %x = memref.load %b[%next] : memref<8xf32>
    memref.store %x, %a[%i] : memref<8xf32>
  }
  return
}
