// RUN-FAIL: tessir-run
// The module's own declarations have other types than the lowering's.
llvm.func @puts(!llvm.ptr) -> i32
func.func private @fflush(i64)

func.func @main() {
  %no = arith.constant false
  cf.assert %no, "no"
  return
}
