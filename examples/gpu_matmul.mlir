// Multiplies a 5x20 matrix by a 20x6 matrix on a GPU, in tiles of 4x4, and prints the product:
//
//   ./x run examples/gpu_matmul.mlir --gpu=vulkan

!matrix = memref<?x?xf32>
!tile = memref<4x4xf32, #gpu.address_space<workgroup>>

// tessir-run has this helper built in.
func.func private @printMemrefF32(memref<*xf32>)

// An element, or zero outside the matrix.
func.func private @element(%m: !matrix, %row: index, %column: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !matrix
  %columns = memref.dim %m, %c1 : !matrix
  %has_row = arith.cmpi ult, %row, %rows : index
  %has_column = arith.cmpi ult, %column, %columns : index
  %is_inside = arith.andi %has_row, %has_column : i1
  %value = scf.if %is_inside -> f32 {
    %stored = memref.load %m[%row, %column] : !matrix
    scf.yield %stored : f32
  } else {
    %zero = arith.constant 0.0 : f32
    scf.yield %zero : f32
  }
  return %value : f32
}

// Each block computes one tile of %c, and each of its threads one element.
func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %c, %c0 : !matrix
  %columns = memref.dim %c, %c1 : !matrix
  %depth = memref.dim %a, %c1 : !matrix
  %across = arith.ceildivui %columns, %c4 : index
  %down = arith.ceildivui %rows, %c4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %across, %gy = %down, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c4, %sy = %c4, %sz = %c1)
             workgroup(%left: !tile, %right: !tile) {
    %row = gpu.global_id y
    %column = gpu.global_id x
    %dot = scf.for %start = %c0 to %depth step %c4 iter_args(%outer = %zero) -> f32 {
      // The threads fetch a tile of each factor together, and then all read both.
      %kx = arith.addi %start, %x : index
      %ky = arith.addi %start, %y : index
      %from_a = func.call @element(%a, %row, %kx) : (!matrix, index, index) -> f32
      %from_b = func.call @element(%b, %ky, %column) : (!matrix, index, index) -> f32
      memref.store %from_a, %left[%y, %x] : !tile
      memref.store %from_b, %right[%y, %x] : !tile
      gpu.barrier
      %sum = scf.for %k = %c0 to %c4 step %c1 iter_args(%inner = %outer) -> f32 {
        %l = memref.load %left[%y, %k] : !tile
        %r = memref.load %right[%k, %x] : !tile
        %next = math.fma %l, %r, %inner : f32
        scf.yield %next : f32
      }
      gpu.barrier
      scf.yield %sum : f32
    }
    %has_row = arith.cmpi ult, %row, %rows : index
    %has_column = arith.cmpi ult, %column, %columns : index
    %is_inside = arith.andi %has_row, %has_column : i1
    scf.if %is_inside {
      memref.store %dot, %c[%row, %column] : !matrix
    }
    gpu.terminator
  }
  return
}

// A matrix on the device whose elements are their row minus their column.
func.func @ramp(%rows: index, %columns: index) -> !matrix {
  %host = memref.alloc(%rows, %columns) : !matrix
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      %difference = arith.subi %i, %j : index
      %integer = arith.index_cast %difference : index to i32
      %value = arith.sitofp %integer : i32 to f32
      affine.store %value, %host[%i, %j] : !matrix
    }
  }
  %device = gpu.alloc(%rows, %columns) : !matrix
  gpu.memcpy %device, %host : !matrix, !matrix
  memref.dealloc %host : !matrix
  return %device : !matrix
}

func.func @main() {
  %rows = arith.constant 5 : index
  %depth = arith.constant 20 : index
  %columns = arith.constant 6 : index
  %a = call @ramp(%rows, %depth) : (index, index) -> !matrix
  %b = call @ramp(%depth, %columns) : (index, index) -> !matrix
  %c = gpu.alloc(%rows, %columns) : !matrix
  call @matmul(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  %product = memref.alloc(%rows, %columns) : !matrix
  gpu.memcpy %product, %c : !matrix, !matrix
  %unranked = memref.cast %product : !matrix to memref<*xf32>
  call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  gpu.dealloc %a : !matrix
  gpu.dealloc %b : !matrix
  gpu.dealloc %c : !matrix
  memref.dealloc %product : !matrix
  return
}
