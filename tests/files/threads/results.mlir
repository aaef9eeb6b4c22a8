// RUN: tessir-run --threads=3

memref.global "private" @total : memref<i64> = dense<0>

func.func private @fill(%grid: memref<?x?x?xi64>, %i: index, %j: index, %k: index) {
  %c1000 = arith.constant 1000 : index
  %0 = arith.muli %i, %c1000 : index
  %1 = arith.addi %0, %j : index
  %2 = arith.muli %1, %k : index
  %3 = arith.index_cast %2 : index to i64
  %old = memref.load %grid[%i, %j, %k] : memref<?x?x?xi64>
  %new = arith.addi %old, %3 : i64
  memref.store %new, %grid[%i, %j, %k] : memref<?x?x?xi64>
  return
}

// Each point of a grid with odd bounds and steps is visited once.
func.func @grid(%a: index, %b: index, %c: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %seven = arith.constant 7 : i64
  %grid = memref.alloc(%a, %b, %c) : memref<?x?x?xi64>
  scf.forall (%i, %j, %k) in (%a, %b, %c) {
    memref.store %seven, %grid[%i, %j, %k] : memref<?x?x?xi64>
  }
  scf.parallel (%i, %j, %k) = (%c1, %c0, %c2) to (%a, %b, %c) step (%c2, %c1, %c3) {
    func.call @fill(%grid, %i, %j, %k) : (memref<?x?x?xi64>, index, index, index) -> ()
  }
  %sum, %most = scf.parallel (%i, %j, %k) = (%c0, %c0, %c0) to (%a, %b, %c) step (%c1, %c1, %c1)
      init (%seven, %zero) -> (i64, i64) {
    %x = memref.load %grid[%i, %j, %k] : memref<?x?x?xi64>
    scf.reduce(%x, %x : i64, i64) {
    ^bb0(%l: i64, %r: i64):
      %s = arith.addi %l, %r : i64
      scf.reduce.return %s : i64
    }, {
    ^bb0(%l: i64, %r: i64):
      %s = arith.maxsi %l, %r : i64
      scf.reduce.return %s : i64
    }
  }
  // This loop uses the result of the one before.
  %least = scf.parallel (%i) = (%c0) to (%c) step (%c1) init (%c) -> index {
    %m = arith.index_cast %most : i64 to index
    %x = arith.subi %i, %m : index
    scf.reduce(%x : index) {
    ^bb0(%l: index, %r: index):
      %s = arith.minsi %r, %l : index
      scf.reduce.return %s : index
    }
  }
  vector.print %sum : i64
  vector.print %most : i64
  %shown = arith.index_cast %least : index to i64
  vector.print %shown : i64
  memref.dealloc %grid : memref<?x?x?xi64>
  return
}

// The order of a sum of floats shows, and so would a race. Both loops stay on one thread.
func.func @ordered(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %large = arith.constant 16777216.0 : f32
  %one = arith.constant 1.0 : f32
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%large) -> f32 {
    scf.reduce(%one : f32) {
    ^bb0(%l: f32, %r: f32):
      %s = arith.addf %l, %r : f32
      scf.reduce.return %s : f32
    }
  }
  %whole = arith.fptosi %sum : f32 to i64
  vector.print %whole : i64
  %total = memref.get_global @total : memref<i64>
  scf.forall (%i) in (%n) {
    %old = memref.load %total[] : memref<i64>
    %x = arith.index_cast %i : index to i64
    %new = arith.addi %old, %x : i64
    memref.store %new, %total[] : memref<i64>
  }
  %result = memref.load %total[] : memref<i64>
  vector.print %result : i64
  return
}

// Each iteration has 4 MB on the stack, which only the program's own thread has room for.
func.func @large_stack(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 500000 : index
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    %room = memref.alloca() : memref<500000xindex>
    scf.for %j = %c0 to %size step %c1 {
      memref.store %j, %room[%j] : memref<500000xindex>
    }
    %x = memref.load %room[%i] : memref<500000xindex>
    scf.reduce(%x : index) {
    ^bb0(%l: index, %r: index):
      %s = arith.addi %l, %r : index
      scf.reduce.return %s : index
    }
  }
  vector.print %sum : index
  return
}

// Bufferization gives each iteration a part of one buffer.
func.func @tensors() {
  %c999 = arith.constant 999 : index
  %empty = tensor.empty() : tensor<1000x1000xindex>
  %all = scf.forall (%i) in (1000) shared_outs(%out = %empty) -> tensor<1000x1000xindex> {
    %x = arith.muli %i, %i : index
    %row = tensor.splat %x : tensor<1x1000xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 1000] [1, 1]
        : tensor<1x1000xindex> into tensor<1000x1000xindex>
    }
  }
  %last = tensor.extract %all[%c999, %c999] : tensor<1000x1000xindex>
  vector.print %last : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c37 = arith.constant 37 : index
  %c101 = arith.constant 101 : index
  %c211 = arith.constant 211 : index
  %many = arith.constant 1000000 : index
  call @grid(%c37, %c101, %c211) : (index, index, index) -> ()
  call @grid(%c5, %c5, %c5) : (index, index, index) -> ()
  call @grid(%c5, %c0, %c5) : (index, index, index) -> ()
  call @grid(%c0, %c5, %c0) : (index, index, index) -> ()
  call @ordered(%many) : (index) -> ()
  call @large_stack(%c37) : (index) -> ()
  call @tensors() : () -> ()
  return
}
