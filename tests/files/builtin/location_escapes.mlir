// RUN: tessir-opt --allow-unregistered-dialect
// Check with --mlir-print-debuginfo: names and paths in locations need escaping.
#site = loc("dir\\sub\\a \"b\".src":12:4 to 13:9)
func.func @pass_through(%x: i8 loc("first\nsecond")) -> i8 {
  %y = arith.addi %x, %x : i8 loc(callsite("step\0A2"(#site) at "top\09.src":1:1))
  return %y : i8 loc(fused<"why\n">[#site, "tail\22"])
} loc(unknown)
