// RUN-FAIL: tessir-run
func.func private @nowhere()
func.func @main() {
  call @nowhere() : () -> ()
  return
}
