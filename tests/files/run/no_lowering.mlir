// RUN-FAIL: tessir-run --allow-unregistered-dialect
func.func @main() {
  "x.mystery"() : () -> ()
  return
}
