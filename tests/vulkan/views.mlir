// Strided views that overlap, of memory on the device and on the host, and a constant that cannot be written.
!table = memref<4x6xi32>
!view = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global "private" constant @weights : memref<2xi32> = dense<[100, 1000]>
func.func private @printMemrefI32(memref<*xi32>)

// Adds a multiple of the transposed %from to %to, and counts down in the first element of %all.
func.func @update(%to: !view, %from: !view, %all: !table) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %to, %c0 : !view
  %columns = memref.dim %to, %c1 : !view
  gpu.launch blocks(%i, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1) threads(%j, %y, %z) in (%sx = %columns, %sy = %c1, %sz = %c1) {
    %weights = memref.get_global @weights : memref<2xi32>
    %turned = memref.transpose %from (a, b) -> (b, a) : !view to !view
    %row = memref.subview %to[%i, 0] [1, %sx] [1, 1] : !view to memref<?xi32, strided<[?], offset: ?>>
    %weight = memref.load %weights[%i] : memref<2xi32>
    %added = memref.load %turned[%i, %j] : !view
    %old = memref.load %row[%j] : memref<?xi32, strided<[?], offset: ?>>
    %product = arith.muli %weight, %added : i32
    %new = arith.addi %old, %product : i32
    memref.store %new, %row[%j] : memref<?xi32, strided<[?], offset: ?>>
    %minus_one = arith.constant -1 : i32
    %unused = memref.atomic_rmw addi %minus_one, %all[%c0, %c0] : (i32, !table) -> i32
    gpu.terminator
  }
  return
}

func.func @run(%table: !table) {
  %host = memref.alloc() : !table
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %position = affine.apply affine_map<(i, j) -> (6 * i + j)>(%i, %j)
      %value = arith.index_cast %position : index to i32
      affine.store %value, %host[%i, %j] : !table
    }
  }
  gpu.memcpy %table, %host : !table, !table
  %odd = memref.subview %table[1, 1] [2, 3] [2, 2] : !table to memref<2x3xi32, strided<[12, 2], offset: 7>>
  %backwards = memref.subview %table[3, 2] [3, 2] [-1, 2] : !table to memref<3x2xi32, strided<[-6, 2], offset: 20>>
  %to = memref.cast %odd : memref<2x3xi32, strided<[12, 2], offset: 7>> to !view
  %from = memref.cast %backwards : memref<3x2xi32, strided<[-6, 2], offset: 20>> to !view
  call @update(%to, %from, %table) : (!view, !view, !table) -> ()
  gpu.memcpy %host, %table : !table, !table
  %unranked = memref.cast %host : !table to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  %device = gpu.alloc() : !table
  call @run(%device) : (!table) -> ()
  %host = memref.alloc() : !table
  %unranked = memref.cast %host : !table to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  call @run(%host) : (!table) -> ()
  return
}
