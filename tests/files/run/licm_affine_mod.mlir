// RUN: tessir-opt --loop-invariant-code-motion | tessir-run
// A loop that never runs divides by nothing, so its `mod` by a size of 0 must not move in front of it.
func.func @sum(%size: index, %start: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %size iter_args(%acc = %c0) -> index {
    %first = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%start, %size]
    %next = arith.addi %acc, %first : index
    affine.yield %next : index
  }
  return %r : index
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %a = func.call @sum(%c4, %c7) : (index, index) -> index
  vector.print %a : index
  %b = func.call @sum(%c0, %c7) : (index, index) -> index
  vector.print %b : index
  return
}
