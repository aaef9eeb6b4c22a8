// RUN: tessir-opt --allow-unregistered-dialect
// Suggested and generated SSA names collide; printing twice must give the same text.
// Also check with --mlir-use-nameloc-as-prefix.
func.func @clash(%a: i32 loc("arg1"), %b: i32, %p: i1 loc("0")) -> (i32, f32, f32) {
  %k = arith.constant 4 : i32
  %k2 = arith.constant 4 : i32
  %f = arith.constant 1.0 : f32
  %g = arith.constant 2.0 : f32 loc("cst_0")
  %s = arith.addi %a, %k : i32 loc("c4_i32_0")
  %r = scf.if %p -> i32 {
    %k3 = arith.constant 4 : i32
    %t = arith.muli %s, %k3 : i32 loc("arg1")
    scf.yield %t : i32
  } else {
    %t = arith.subi %b, %k2 : i32
    scf.yield %t : i32
  }
  return %r, %f, %g : i32, f32, f32
}
