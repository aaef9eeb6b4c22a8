// RUN: tessir-opt --one-shot-bufferize=allow-return-allocs-from-loops | tessir-run
// A loop updates one carried tensor and passes its old value on in the other position, as in Fibonacci numbers.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = arith.constant dense<[1, 2]> : tensor<2xi32>
  %b = arith.constant dense<[10, 20]> : tensor<2xi32>
  %now, %before = scf.for %round = %c0 to %c4 step %c1 iter_args(%x = %a, %y = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %next = linalg.add ins(%x, %y : tensor<2xi32>, tensor<2xi32>) outs(%x : tensor<2xi32>) -> tensor<2xi32>
    scf.yield %next, %x : tensor<2xi32>, tensor<2xi32>
  }
  affine.for %i0 = 0 to 2 {
    %e = tensor.extract %now[%i0] : tensor<2xi32>
    vector.print %e : i32
  }
  affine.for %i0 = 0 to 2 {
    %e = tensor.extract %before[%i0] : tensor<2xi32>
    vector.print %e : i32
  }
  affine.for %i0 = 0 to 2 {
    %e = tensor.extract %a[%i0] : tensor<2xi32>
    vector.print %e : i32
  }
  return
}
