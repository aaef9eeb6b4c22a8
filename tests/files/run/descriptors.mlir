// RUN: tessir-run
// Every kind of view, cast and call that makes or reads a descriptor.
memref.global "private" constant @numbers : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func private @printMemrefI32(memref<*xi32>)

func.func @unranked(%m: memref<?x?xi32>) -> (memref<*xi32>, index) {
  %u = memref.cast %m : memref<?x?xi32> to memref<*xi32>
  %rank = memref.rank %u : memref<*xi32>
  return %u, %rank : memref<*xi32>, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %turned = memref.transpose %numbers (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %copy = memref.alloc(%c3, %c2) {alignment = 64} : memref<?x?xi32>
  memref.copy %turned, %copy : memref<3x2xi32, strided<[1, 3]>> to memref<?x?xi32>
  %ten = arith.constant 10 : i32
  %old = memref.atomic_rmw addi %ten, %copy[%c0, %c1] : (i32, memref<?x?xi32>) -> i32
  %older = memref.generic_atomic_rmw %copy[%c2, %c0] : memref<?x?xi32> {
  ^bb0(%current: i32):
    %new = arith.muli %current, %old : i32
    memref.atomic_yield %new : i32
  }
  %u, %rank = call @unranked(%copy) : (memref<?x?xi32>) -> (memref<*xi32>, index)
  %columns = memref.dim %u, %c1 : memref<*xi32>
  vector.print %older : i32
  vector.print %rank : index
  vector.print %columns : index
  call @printMemrefI32(%u) : (memref<*xi32>) -> ()

  %shape = memref.alloca(%c3) : memref<?xindex>
  memref.store %c2, %shape[%c0] : memref<?xindex>
  memref.store %c1, %shape[%c1] : memref<?xindex>
  memref.store %c3, %shape[%c2] : memref<?xindex>
  %reshaped = memref.reshape %u(%shape) : (memref<*xi32>, memref<?xindex>) -> memref<*xi32>
  call @printMemrefI32(%reshaped) : (memref<*xi32>) -> ()
  memref.dealloc %u : memref<*xi32>

  %seven = memref.alloca_scope -> i32 {
    %bytes = memref.alloca() {alignment = 4} : memref<16xi8>
    %c4 = arith.constant 4 : index
    %words = memref.view %bytes[%c4][%c3] : memref<16xi8> to memref<?xi32>
    %value = arith.constant 7 : i32
    memref.store %value, %words[%c2] : memref<?xi32>
    %read = memref.load %words[%c2] : memref<?xi32>
    memref.alloca_scope.return %read : i32
  }
  vector.print %seven : i32
  return
}
