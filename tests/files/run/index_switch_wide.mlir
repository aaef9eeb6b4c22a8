// RUN: tessir-run
// Selector and case values are full-width; equal low 32 bits are not a match.
func.func @route(%key: index) {
  %r = scf.index_switch %key -> i32
  case 9 {
    %v = arith.constant 100 : i32
    scf.yield %v : i32
  }
  case 1099511627781 {
    %v = arith.constant 200 : i32
    scf.yield %v : i32
  }
  default {
    %v = arith.constant 300 : i32
    scf.yield %v : i32
  }
  vector.print %r : i32
  return
}
func.func @main() {
  %a = arith.constant 9 : index
  %b = arith.constant 1099511627781 : index
  %c = arith.constant 5 : index
  %d = arith.constant 1099511627785 : index
  call @route(%a) : (index) -> ()
  call @route(%b) : (index) -> ()
  call @route(%c) : (index) -> ()
  call @route(%d) : (index) -> ()
  return
}
