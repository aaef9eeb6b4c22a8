// RUN: tessir-opt --one-shot-bufferize='bufferize-function-boundaries copy-before-write' | tessir-run
// A callee writes into its tensor argument; the caller's tensor keeps its value, also when bufferizing without analysis.
func.func @poke(%t: tensor<3xi32>) -> tensor<3xi32> {
  %c1 = arith.constant 1 : index
  %mark = arith.constant 99 : i32
  %r = tensor.insert %mark into %t[%c1] : tensor<3xi32>
  return %r : tensor<3xi32>
}
func.func @main() {
  %old = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
  %new = func.call @poke(%old) : (tensor<3xi32>) -> tensor<3xi32>
  affine.for %i0 = 0 to 3 {
    %e = tensor.extract %new[%i0] : tensor<3xi32>
    vector.print %e : i32
  }
  affine.for %i0 = 0 to 3 {
    %e = tensor.extract %old[%i0] : tensor<3xi32>
    vector.print %e : i32
  }
  return
}
