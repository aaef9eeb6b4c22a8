// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Calls on tensors: a callee that writes its argument, one that returns it, and one tensor passed twice, with the old values read afterwards.
func.func private @put(%t: tensor<3xi32>, %x: i32) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %new = tensor.insert %x into %t[%c0] : tensor<3xi32>
  return %new : tensor<3xi32>
}
func.func private @second(%a: tensor<3xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  return %b : tensor<3xi32>
}
func.func private @write_then_read(%to: tensor<3xi32>, %from: tensor<3xi32>, %x: i32) -> (tensor<3xi32>, i32) {
  %c0 = arith.constant 0 : index
  %new = call @put(%to, %x) : (tensor<3xi32>, i32) -> tensor<3xi32>
  %old = tensor.extract %from[%c0] : tensor<3xi32>
  return %new, %old : tensor<3xi32>, i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %start = tensor.from_elements %one, %one, %one : tensor<3xi32>
  %written = call @put(%start, %seven) : (tensor<3xi32>, i32) -> tensor<3xi32>
  %alias = call @second(%start, %written) : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %again = call @put(%alias, %nine) : (tensor<3xi32>, i32) -> tensor<3xi32>
  %start_at0 = tensor.extract %start[%c0] : tensor<3xi32>
  vector.print %start_at0 : i32
  %written_at0 = tensor.extract %written[%c0] : tensor<3xi32>
  vector.print %written_at0 : i32
  %again_at0 = tensor.extract %again[%c0] : tensor<3xi32>
  vector.print %again_at0 : i32
  %last, %seen = call @write_then_read(%again, %again, %one) : (tensor<3xi32>, tensor<3xi32>, i32) -> (tensor<3xi32>, i32)
  vector.print %seen : i32
  %last_at0 = tensor.extract %last[%c0] : tensor<3xi32>
  vector.print %last_at0 : i32
  return
}
