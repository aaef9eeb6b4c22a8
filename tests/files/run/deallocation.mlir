// RUN: tessir-opt --buffer-deallocation-pipeline --convert-bufferization-to-memref --expand-strided-metadata --finalize-memref-to-llvm=use-generic-functions | tessir-run
func.func @cell(%x: i64) -> memref<i64> attributes {no_inline} {
  %m = memref.alloc() : memref<i64>
  memref.store %x, %m[] : memref<i64>
  return %m : memref<i64>
}

// Both carried buffers start as one, and each is owned only from some iteration on.
func.func @fibonacci(%n: index) -> (memref<i64>, memref<i64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %start = call @cell(%one) : (i64) -> memref<i64>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %start, %b = %start) -> (memref<i64>, memref<i64>) {
    %x = memref.load %a[] : memref<i64>
    %y = memref.load %b[] : memref<i64>
    %sum = arith.addi %x, %y : i64
    %new = func.call @cell(%sum) : (i64) -> memref<i64>
    scf.yield %b, %new : memref<i64>, memref<i64>
  }
  return %0#0, %0#1 : memref<i64>, memref<i64>
}

// A buffer from the loop's header lives on in two other blocks.
func.func @doubled_past(%limit: i64, %given: memref<i64>) -> memref<i64> {
  cf.br ^head(%given : memref<i64>)
^head(%old: memref<i64>):
  %x = memref.load %old[] : memref<i64>
  %twice = arith.addi %x, %x : i64
  %new = call @cell(%twice) : (i64) -> memref<i64>
  %again = arith.cmpi slt, %twice, %limit : i64
  cf.cond_br %again, ^body, ^end
^body:
  %y = memref.load %old[] : memref<i64>
  vector.print %y : i64
  cf.br ^head(%new : memref<i64>)
^end:
  return %new : memref<i64>
}

// No plain allocation has the layout of this view, of which the caller must get a copy.
func.func @odd_elements(%m: memref<4xi64>) -> memref<2xi64, strided<[2], offset: 1>> {
  %view = memref.subview %m[1] [2] [2] : memref<4xi64> to memref<2xi64, strided<[2], offset: 1>>
  return %view : memref<2xi64, strided<[2], offset: 1>>
}

memref.global "private" constant @table : memref<4xi64> = dense<[10, 11, 12, 13]>

func.func @work() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %limit = arith.constant 9 : i64
  scf.for %n = %c0 to %c5 step %c2 {
    %pair:2 = func.call @fibonacci(%n) : (index) -> (memref<i64>, memref<i64>)
    %past = func.call @doubled_past(%limit, %pair#1) : (i64, memref<i64>) -> memref<i64>
    %x = memref.load %past[] : memref<i64>
    vector.print %x : i64
  }
  %table = memref.get_global @table : memref<4xi64>
  %odd = call @odd_elements(%table) : (memref<4xi64>) -> memref<2xi64, strided<[2], offset: 1>>
  %last = memref.load %odd[%c1] : memref<2xi64, strided<[2], offset: 1>>
  vector.print %last : i64
  return
}

func.func @main() {
  call @work() : () -> ()
  call @print_live() : () -> ()
  return
}

// Counts the buffers that are not freed, and spoils those that are.
llvm.mlir.global internal @live(0 : i64) : i64
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %old = llvm.atomicrmw add %live, %one monotonic : !llvm.ptr, i64
  %buffer = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %buffer : !llvm.ptr
}
llvm.func @_mlir_memref_to_llvm_free(%buffer: !llvm.ptr) {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %minus_one = llvm.mlir.constant(-1 : i64) : i64
  %old = llvm.atomicrmw add %live, %minus_one monotonic : !llvm.ptr, i64
  llvm.store %minus_one, %buffer : i64, !llvm.ptr
  llvm.return
}
func.func @print_live() {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %count = llvm.load %live : !llvm.ptr -> i64
  vector.print %count : i64
  return
}
