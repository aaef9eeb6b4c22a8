// RUN: tessir-opt --parallel-loops-to-threads

func.func private @unknown(index)

func.func private @recursive(%i: index) {
  call @recursive(%i) : (index) -> ()
  return
}

func.func private @first(%list: memref<?xindex>, %i: index) {
  %c0 = arith.constant 0 : index
  memref.store %i, %list[%c0] : memref<?xindex>
  return
}

func.func @serial(%list: memref<?xindex>, %counts: memref<?xi32>, %n: index, %holds: i1, %one: i32) {
  scf.forall (%i) in (%n) {
    vector.print %i : index
  }
  scf.forall (%i) in (%n) {
    cf.assert %holds, "no"
  }
  scf.forall (%i) in (%n) {
    func.call @unknown(%i) : (index) -> ()
  }
  scf.forall (%i) in (%n) {
    func.call @recursive(%i) : (index) -> ()
  }
  scf.forall (%i) in (%n) {
    func.call @first(%list, %i) : (memref<?xindex>, index) -> ()
  }
  scf.forall (%i) in (%n) {
    %old = memref.atomic_rmw addi %one, %counts[%i] : (i32, memref<?xi32>) -> i32
  }
  scf.forall (%i) in (%n) {
    %at = memref.load %list[%i] : memref<?xindex>
    memref.store %one, %counts[%at] : memref<?xi32>
  }
  scf.forall (%i) in (%n) {
    %room = memref.alloca(%i) : memref<?xindex>
  }
  scf.forall (%i) in (%n) {
    memref.store %i, %list[%i] : memref<?xindex>
  } {mapping = [#gpu.thread<x>]}
  scf.forall (%i) in (100) {
    memref.store %i, %list[%i] : memref<?xindex>
  }
  return
}

func.func @threaded(%list: memref<?xindex>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    affine.store %i, %list[%i] : memref<?xindex>
  }
  return
}
