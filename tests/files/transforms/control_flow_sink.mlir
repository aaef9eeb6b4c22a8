// RUN: tessir-opt --control-flow-sink

func.func @branches(%c: i1, %x: i32, %buffer: memref<i32>) -> i32 {
  %both = arith.addi %x, %x : i32
  %first = arith.muli %x, %x : i32
  %second = arith.divsi %first, %both : i32
  %read = memref.load %buffer[] : memref<i32>
  %chosen = scf.if %c -> i32 {
    scf.yield %second : i32
  } else {
    %sum = arith.addi %both, %read : i32
    scf.yield %sum : i32
  }
  return %chosen : i32
}

func.func @not_into_loops(%n: index, %buffer: memref<index>) {
  %square = arith.muli %n, %n : index
  scf.for %i = %n to %n step %n {
    memref.store %square, %buffer[] : memref<index>
  }
  return
}

// Inside the conditional, `%bound` would not be a valid symbol.
func.func @affine_symbol(%c: i1, %n: i32, %buffer: memref<?xi32>) {
  %bound = arith.index_cast %n : i32 to index
  scf.if %c {
    affine.for %i = 0 to %bound {
      affine.store %n, %buffer[%i] : memref<?xi32>
    }
  }
  return
}
