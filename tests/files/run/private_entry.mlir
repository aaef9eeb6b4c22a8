// RUN: tessir-opt --sccp --remove-dead-values | tessir-run
// Nothing calls the entry point, yet it keeps its code, and what it passes counts.
func.func private @show(%x: i32) {
  vector.print %x : i32
  return
}
func.func @other() {
  %c5 = arith.constant 5 : i32
  func.call @show(%c5) : (i32) -> ()
  return
}
func.func private @main() {
  %c7 = arith.constant 7 : i32
  func.call @show(%c7) : (i32) -> ()
  return
}
