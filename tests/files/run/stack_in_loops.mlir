// RUN: tessir-run
// Each function runs a loop whose stack must not grow, and prints how far its last allocation is from its first.

// The address of a new frame, which lies below all that the caller has allocated.
llvm.func @depth() -> i64 attributes {no_inline} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %address = llvm.ptrtoint %slot : !llvm.ptr to i64
  llvm.return %address : i64
}

memref.global "private" @first : memref<i64> = dense<0>
memref.global "private" @last : memref<i64> = dense<0>

func.func @mark(%i: index) {
  %c0 = arith.constant 0 : index
  %first = memref.get_global @first : memref<i64>
  %last = memref.get_global @last : memref<i64>
  %is_first = arith.cmpi eq, %i, %c0 : index
  %target = arith.select %is_first, %first, %last : memref<i64>
  %depth = llvm.call @depth() : () -> i64
  memref.store %depth, %target[] : memref<i64>
  return
}

func.func @report() {
  %first = memref.get_global @first : memref<i64>
  %last = memref.get_global @last : memref<i64>
  %a = memref.load %first[] : memref<i64>
  %b = memref.load %last[] : memref<i64>
  %growth = arith.subi %a, %b : i64
  vector.print str "growth "
  vector.print %growth : i64
  return
}

func.func @fill(%m: memref<*xindex>, %i: index) {
  %flat = memref.reinterpret_cast %m to offset: [0], sizes: [1], strides: [1] : memref<*xindex> to memref<1xindex>
  affine.store %i, %flat[0] : memref<1xindex>
  func.call @mark(%i) : (index) -> ()
  return
}

func.func @same(%m: memref<*xindex>) -> memref<*xindex> {
  return %m : memref<*xindex>
}

func.func @allocations(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %fixed = memref.alloca() : memref<8xindex>
    %varying = memref.alloca(%n) : memref<?xindex>
    %is_never = arith.cmpi eq, %i, %n : index
    scf.if %is_never {
      %huge = memref.alloca() : memref<4000000000xindex>
      memref.store %i, %huge[%i] : memref<4000000000xindex>
    }
    %unranked = memref.cast %varying : memref<?xindex> to memref<*xindex>
    memref.copy %fixed, %fixed : memref<8xindex> to memref<8xindex>
    func.call @fill(%unranked, %i) : (memref<*xindex>, index) -> ()
  }
  func.call @report() : () -> ()
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %varying = memref.alloca(%n) : memref<?xindex>
    func.call @mark(%i) : (index) -> ()
  }
  func.call @report() : () -> ()
  scf.forall (%i) in (%n) {
    memref.alloca_scope {
      %varying = memref.alloca(%n) : memref<?xindex>
      scf.for %j = %c0 to %n step %c1 {
        %inner = memref.alloca() : memref<3xindex>
        memref.store %j, %varying[%j] : memref<?xindex>
      }
    }
    func.call @mark(%i) : (index) -> ()
  }
  func.call @report() : () -> ()
  %end = scf.while (%i = %c0) : (index) -> index {
    %fixed = memref.alloca() : memref<8xindex>
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %varying = memref.alloca(%n) : memref<?xindex>
    func.call @mark(%i) : (index) -> ()
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  func.call @report() : () -> ()
  %lasting = memref.alloca() : memref<8xindex>
  cf.br ^again(%c0 : index)
^again(%i: index):
  %fixed = memref.alloca() : memref<8xindex>
  memref.store %i, %fixed[%c0] : memref<8xindex>
  %unranked = memref.cast %lasting : memref<8xindex> to memref<*xindex>
  func.call @fill(%unranked, %i) : (memref<*xindex>, index) -> ()
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %next, %n : index
  cf.cond_br %more, ^again(%next : index), ^done
^done:
  func.call @report() : () -> ()
  return
}

func.func @descriptors(%n: index, %m: memref<?xindex>, %shape: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %square = memref.reinterpret_cast %m to offset: [0], sizes: [%c1, %n], strides: [%n, 1]
      : memref<?xindex> to memref<?x?xindex>
  scf.for %i = %c0 to %n step %c1 {
    %axis = arith.andi %i, %c1 : index
    %size = memref.dim %square, %axis : memref<?x?xindex>
    %unranked = memref.cast %m : memref<?xindex> to memref<*xindex>
    %returned = func.call @same(%unranked) : (memref<*xindex>) -> memref<*xindex>
    %far = memref.memory_space_cast %returned : memref<*xindex> to memref<*xindex, 1>
    %reshaped = memref.reshape %m(%shape) : (memref<?xindex>, memref<?xindex>) -> memref<*xindex>
    memref.copy %returned, %unranked : memref<*xindex> to memref<*xindex>
    func.call @fill(%reshaped, %i) : (memref<*xindex>, index) -> ()
  }
  func.call @report() : () -> ()
  return
}

// Unranked memrefs of earlier iterations keep their sizes: this prints 8, 9 and 3.
func.func @carried(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %whole = memref.cast %m : memref<?xindex> to memref<*xindex>
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%older = %whole, %old = %whole, %third = %whole)
      -> (memref<*xindex>, memref<*xindex>, memref<*xindex>) {
    %part = memref.reinterpret_cast %m to offset: [0], sizes: [%i], strides: [1] : memref<?xindex> to memref<?xindex>
    %new = memref.cast %part : memref<?xindex> to memref<*xindex>
    %is_third = arith.cmpi eq, %i, %c3 : index
    %kept = arith.select %is_third, %new, %third : memref<*xindex>
    func.call @mark(%i) : (index) -> ()
    scf.yield %old, %new, %kept : memref<*xindex>, memref<*xindex>, memref<*xindex>
  }
  func.call @report() : () -> ()
  %a = memref.dim %r#0, %c0 : memref<*xindex>
  %b = memref.dim %r#1, %c0 : memref<*xindex>
  %c = memref.dim %r#2, %c0 : memref<*xindex>
  vector.print %a : index
  vector.print %b : index
  vector.print %c : index
  return
}

// A buffer that is handed to the next iteration is not reused: this prints 8.
func.func @handed_on(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = memref.alloca() : memref<index>
  memref.store %c0, %start[] : memref<index>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %start, %seen = %c0) -> (memref<index>, index) {
    %new = memref.alloca() : memref<index>
    memref.store %i, %new[] : memref<index>
    %before = memref.load %old[] : memref<index>
    scf.yield %new, %before : memref<index>, index
  }
  vector.print %r#1 : index
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %n = arith.constant 10 : index
  %m = memref.alloc(%n) : memref<?xindex>
  %shape = memref.alloc(%c1) : memref<?xindex>
  affine.store %n, %shape[0] : memref<?xindex>
  func.call @allocations(%n) : (index) -> ()
  func.call @descriptors(%n, %m, %shape) : (index, memref<?xindex>, memref<?xindex>) -> ()
  func.call @carried(%n, %m) : (index, memref<?xindex>) -> ()
  func.call @handed_on(%n, %m) : (index, memref<?xindex>) -> ()
  return
}
