// RUN: tessir-opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope

// Each line here is like an earlier one but for its names, and yet must not be read or printed as that one was.
func.func @lines(%a: index, %b: index, %m: memref<4x4xf32>, %n: memref<4x4xf32>) {
  %0 = affine.load %m[%a, %b] : memref<4x4xf32>
  %1 = affine.load %n[%b, %a] : memref<4x4xf32>
  %2 = affine.load %m[%a, %a] : memref<4x4xf32>
  %3 = affine.load %m[%a, %b] : memref<4x4xf32>
  %4 = arith.subi %a, %a : index
  %5 = arith.subi %a, %b : index
  %6 = arith.subi %b, %a : index
  %7 = arith.subi %b, %a : index loc("first")
  %8 = arith.subi %7, %a : index loc("second")
  %9 = arith.subi %8, %a : index
    loc("on the next line")
  %pair:2 = "demo.pair"() : () -> (i32, i32)
  "demo.use"(%pair#0) {text = "%a"} : (i32) -> ()
  "demo.use"(%pair#1) {text = "%b"} : (i32) -> ()
  "demo.use"(%pair#1) {text = "%a"} : (i32) -> ()
  "demo.use"(%pair#1) : (i32) -> () // %a
  "demo.use"(%pair#1) : (i32) -> () // %b
  %10 = memref.alloc() : memref<2xf32>
  %a_long_name_1 = memref.alloc() : memref<2xf32>
  %a_long_name_2 = memref.alloc() : memref<2xf32>
  memref.copy %a_long_name_2, %a_long_name_1 : memref<2xf32> to memref<2xf32>
  %11 = arith.constant 1
  %12 = arith.constant 1
  %13 = arith.constant 1
    : i8
  func.call @takes(%a) : (index) -> ()
  scf.execute_region {
    func.call @takes(%a) : (index) -> ()
    scf.yield
  }
  return
}

func.func @takes(%a: index) {
  return
}

func.func @gives(%a: index) -> index {
  return
    %a : index
}
// The end of a file is read without patterns, so this keeps the lines above away from it.
