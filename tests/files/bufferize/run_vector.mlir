// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Vector transfers and a gather on tensors: a masked write and one past the end keep the other elements, and leave their source alone.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %pad = arith.constant -7 : i32
  %table = arith.constant dense<[10, 11, 12, 13, 14, 15]> : tensor<6xi32>
  %tail = vector.transfer_read %table[%c3], %pad : tensor<6xi32>, vector<4xi32>
  vector.print %tail : vector<4xi32>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %first = vector.transfer_write %tail, %table[%c1], %mask {in_bounds = [true]} : vector<4xi32>, tensor<6xi32>
  %twice = arith.addi %tail, %tail : vector<4xi32>
  %second = vector.transfer_write %twice, %first[%c4] : vector<4xi32>, tensor<6xi32>
  %where = arith.constant dense<[4, 0, 5, 1]> : vector<4xi32>
  %picked = vector.gather %first[%c0] [%where], %mask, %twice : tensor<6xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %picked : vector<4xi32>
  %second_all = vector.transfer_read %second[%c0], %zero : tensor<6xi32>, vector<6xi32>
  vector.print %second_all : vector<6xi32>
  %table_all = vector.transfer_read %table[%c0], %zero : tensor<6xi32>, vector<6xi32>
  vector.print %table_all : vector<6xi32>
  return
}
