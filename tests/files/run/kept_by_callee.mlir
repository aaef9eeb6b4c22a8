// RUN: tessir-run
// `scf.while` frees no stack memory, so each iteration's buffer is its own, and a callee may keep it.
memref.global "private" @kept : memref<2xmemref<i32>> = uninitialized

func.func @keep(%buffer: memref<i32>, %at: index) attributes {no_inline} {
  %kept = memref.get_global @kept : memref<2xmemref<i32>>
  memref.store %buffer, %kept[%at] : memref<2xmemref<i32>>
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
    %buffer = memref.alloca() : memref<i32>
    %number = arith.index_cast %i : index to i32
    memref.store %number, %buffer[] : memref<i32>
    func.call @keep(%buffer, %i) : (memref<i32>, index) -> ()
    %next = arith.addi %i, %one : index
    scf.yield %next : index
  }
  %kept = memref.get_global @kept : memref<2xmemref<i32>>
  %first = memref.load %kept[%zero] : memref<2xmemref<i32>>
  %value = memref.load %first[] : memref<i32>
  vector.print %value : i32
  return
}
