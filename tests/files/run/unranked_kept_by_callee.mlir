// RUN: tessir-run
// A callee keeps each unranked memref, so the loop cannot reuse one slot for their descriptors.
memref.global "private" @kept : memref<2xmemref<*xi32>> = uninitialized

func.func @keep(%any: memref<*xi32>, %at: index) attributes {no_inline} {
  %kept = memref.get_global @kept : memref<2xmemref<*xi32>>
  memref.store %any, %kept[%at] : memref<2xmemref<*xi32>>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = scf.while (%i = %zero) : (index) -> index {
    %more = arith.cmpi ule, %i, %one : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %one : index
    %buffer = memref.alloc(%next) : memref<?xi32>
    %any = memref.cast %buffer : memref<?xi32> to memref<*xi32>
    func.call @keep(%any, %i) : (memref<*xi32>, index) -> ()
    scf.yield %next : index
  }
  %kept = memref.get_global @kept : memref<2xmemref<*xi32>>
  %first = memref.load %kept[%zero] : memref<2xmemref<*xi32>>
  %size = memref.dim %first, %zero : memref<*xi32>
  vector.print %size : index
  return
}
