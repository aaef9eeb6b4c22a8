// An `i32` keeps its sign when it is widened and compared with a constant.
// PRINTS: ( 1, 1, 0, 0 ) ( -3, -2, 0, 2 )

func.func @main() {
  %0 = arith.constant 0 : index
  %padding = arith.constant 0 : i64
  %words = arith.constant dense<[-2147483648, -7, 0, 2147483647]> : tensor<4xi32>
  %zeros = arith.constant dense<0> : tensor<4xi64>
  %fives = arith.constant dense<5> : tensor<4xi64>
  %wide = arith.extsi %words : tensor<4xi32> to tensor<4xi64>
  %is_negative = arith.cmpi slt, %wide, %zeros : tensor<4xi64>
  %signs = arith.extui %is_negative : tensor<4xi1> to tensor<4xi64>
  %again = arith.extsi %words : tensor<4xi32> to tensor<4xi64>
  %rests = arith.remsi %again, %fives : tensor<4xi64>
  %first = vector.transfer_read %signs[%0], %padding : tensor<4xi64>, vector<4xi64>
  %second = vector.transfer_read %rests[%0], %padding : tensor<4xi64>, vector<4xi64>
  vector.print %first : vector<4xi64>
  vector.print %second : vector<4xi64>
  return
}
