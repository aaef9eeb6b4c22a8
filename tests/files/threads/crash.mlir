// RUN-FAIL: tessir-run --threads=4

// Every thread writes far outside the buffer, and there is one report.
func.func @main() {
  %far = arith.constant 0x100000000000000 : index
  %list = memref.alloc() : memref<1000000xindex>
  scf.forall (%i) in (1000000) {
    %at = arith.addi %i, %far : index
    memref.store %i, %list[%at] : memref<1000000xindex>
  }
  return
}
