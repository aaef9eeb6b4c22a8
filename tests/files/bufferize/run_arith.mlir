// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Tensor constants become read-only globals, and a write through an arith.select of two of them changes neither.
func.func @bump(%first: i1, %by: i32) {
  %c1 = arith.constant 1 : index
  %small = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %large = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %chosen = arith.select %first, %small, %large : tensor<3xi32>
  %old = tensor.extract %chosen[%c1] : tensor<3xi32>
  %sum = arith.addi %old, %by : i32
  %bumped = tensor.insert %sum into %chosen[%c1] : tensor<3xi32>
  %bumped_at1 = tensor.extract %bumped[%c1] : tensor<3xi32>
  vector.print %bumped_at1 : i32
  %small_at1 = tensor.extract %small[%c1] : tensor<3xi32>
  vector.print %small_at1 : i32
  %large_at1 = tensor.extract %large[%c1] : tensor<3xi32>
  vector.print %large_at1 : i32
  return
}
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %five = arith.constant 5 : i32
  call @bump(%true, %five) : (i1, i32) -> ()
  call @bump(%false, %five) : (i1, i32) -> ()
  call @bump(%true, %five) : (i1, i32) -> ()
  return
}
