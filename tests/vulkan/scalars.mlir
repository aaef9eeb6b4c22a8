// Scalars of each type reach a kernel, and memrefs of each type keep the host's layout.
func.func @run(%flag: i1, %byte: i8, %short: i16, %long: i64, %index: index, %half: f16, %float: f32, %double: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %flags = memref.alloc() : memref<3xi1>
  %bytes = memref.alloc() : memref<3xi8>
  %shorts = memref.alloc() : memref<3xi16>
  %longs = memref.alloc() : memref<3xi64>
  %indices = memref.alloc() : memref<3xindex>
  %halves = memref.alloc() : memref<3xf16>
  %doubles = memref.alloc() : memref<3xf64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %x8 = arith.index_cast %x : index to i8
    %x16 = arith.index_cast %x : index to i16
    %x64 = arith.index_cast %x : index to i64
    %is_second = arith.cmpi eq, %x, %c1 : index
    %0 = arith.xori %flag, %is_second : i1
    %1 = arith.addi %byte, %x8 : i8
    %2 = arith.addi %short, %x16 : i16
    %3 = arith.addi %long, %x64 : i64
    %4 = arith.addi %index, %x : index
    %xf16 = arith.sitofp %x16 : i16 to f16
    %5 = arith.addf %half, %xf16 : f16
    %xf64 = arith.sitofp %x64 : i64 to f64
    %wide = arith.extf %float : f32 to f64
    %scaled = arith.mulf %wide, %xf64 : f64
    %6 = arith.addf %double, %scaled : f64
    memref.store %0, %flags[%x] : memref<3xi1>
    memref.store %1, %bytes[%x] : memref<3xi8>
    memref.store %2, %shorts[%x] : memref<3xi16>
    memref.store %3, %longs[%x] : memref<3xi64>
    memref.store %4, %indices[%x] : memref<3xindex>
    memref.store %5, %halves[%x] : memref<3xf16>
    memref.store %6, %doubles[%x] : memref<3xf64>
    gpu.terminator
  }
  scf.for %i = %c0 to %c3 step %c1 {
    %0 = memref.load %flags[%i] : memref<3xi1>
    %1 = memref.load %bytes[%i] : memref<3xi8>
    %2 = memref.load %shorts[%i] : memref<3xi16>
    %3 = memref.load %longs[%i] : memref<3xi64>
    %4 = memref.load %indices[%i] : memref<3xindex>
    %5 = memref.load %halves[%i] : memref<3xf16>
    %6 = memref.load %doubles[%i] : memref<3xf64>
    %signed = arith.index_cast %4 : index to i64
    vector.print %0 : i1
    vector.print %1 : i8
    vector.print %2 : i16
    vector.print %3 : i64
    vector.print %signed : i64
    vector.print %5 : f16
    vector.print %6 : f64
  }
  return
}

func.func @main() {
  %flag = arith.constant true
  %byte = arith.constant -100 : i8
  %short = arith.constant -30000 : i16
  %long = arith.constant -5000000000 : i64
  %index = arith.constant -7 : index
  %half = arith.constant -1.5 : f16
  %float = arith.constant 0.25 : f32
  %double = arith.constant -1000.5 : f64
  call @run(%flag, %byte, %short, %long, %index, %half, %float, %double) : (i1, i8, i16, i64, index, f16, f32, f64) -> ()
  return
}
