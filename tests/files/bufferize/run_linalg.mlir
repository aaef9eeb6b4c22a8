// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Linalg ops whose destination is also an input: in place is right for the elementwise one, and wrong for the matmul and the transpose.
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, -9]]> : tensor<3x3xi32>
  %empty = tensor.empty() : tensor<3x3xi32>
  %twos = linalg.fill ins(%two : i32) outs(%empty : tensor<3x3xi32>) -> tensor<3x3xi32>
  %sum = linalg.add ins(%table, %twos : tensor<3x3xi32>, tensor<3x3xi32>) outs(%twos : tensor<3x3xi32>) -> tensor<3x3xi32>
  %flipped = linalg.transpose ins(%sum : tensor<3x3xi32>) outs(%sum : tensor<3x3xi32>) permutation = [1, 0]
  %product = linalg.matmul ins(%flipped, %table : tensor<3x3xi32>, tensor<3x3xi32>) outs(%flipped : tensor<3x3xi32>) -> tensor<3x3xi32>
  %start = arith.constant dense<[100, 200, 300]> : tensor<3xi32>
  %rows = linalg.reduce { arith.addi } ins(%product : tensor<3x3xi32>) outs(%start : tensor<3xi32>) dimensions = [1]
  %product_all = vector.transfer_read %product[%c0, %c0], %zero : tensor<3x3xi32>, vector<3x3xi32>
  vector.print %product_all : vector<3x3xi32>
  %rows_all = vector.transfer_read %rows[%c0], %zero : tensor<3xi32>, vector<3xi32>
  vector.print %rows_all : vector<3xi32>
  %start_all = vector.transfer_read %start[%c0], %zero : tensor<3xi32>, vector<3xi32>
  vector.print %start_all : vector<3xi32>
  return
}
