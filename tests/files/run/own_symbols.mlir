// RUN: tessir-run -O2
// The program's `y1`, `exp` and `abs` are not the C library's, and `math.exp` is not the program's.
memref.global "private" @y1 : memref<i32>
memref.global "private" @zero : memref<f64> = dense<0.0>

func.func private @exp(%x: f64) -> f64 attributes {no_inline} {
  %0 = arith.constant 5.0 : f64
  return %0 : f64
}

func.func @abs(%x: i32) -> i32 {
  return %x : i32
}

func.func @main() {
  %minus = arith.constant -7 : i32
  %cell = memref.get_global @y1 : memref<i32>
  %same = call @abs(%minus) : (i32) -> i32
  memref.store %same, %cell[] : memref<i32>
  %loaded = memref.load %cell[] : memref<i32>
  vector.print %loaded : i32

  %source = memref.get_global @zero : memref<f64>
  %address = memref.extract_aligned_pointer_as_index %source : memref<f64> -> index
  %number = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %number : i64 to !llvm.ptr
  %zero = llvm.load volatile %pointer : !llvm.ptr -> f64
  %own = call @exp(%zero) : (f64) -> f64
  %library = math.exp %zero : f64
  vector.print %own : f64
  vector.print %library : f64
  return
}
