// One op checks the tokens, and a later one reads a table at them, far out of bounds in the second call.

#all = affine_map<(i) -> (i)>

func.func @look_up(%tokens: tensor<3xi64>) {
  %table = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %unused = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} outs(%tokens : tensor<3xi64>) {
  ^bb0(%token: i64):
    %0 = arith.constant 0 : i64
    %3 = arith.constant 3 : i64
    %is_natural = arith.cmpi sge, %token, %0 : i64
    cf.assert %is_natural, "negative"
    %is_small = arith.cmpi slt, %token, %3 : i64
    cf.assert %is_small, "too large"
    linalg.yield %token : i64
  } -> tensor<3xi64>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.generic {indexing_maps = [#all, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%tokens : tensor<3xi64>) outs(%zero : tensor<i32>) {
  ^bb0(%token: i64, %so_far: i32):
    %i = arith.index_cast %token : i64 to index
    %entry = tensor.extract %table[%i] : tensor<3xi32>
    %more = arith.addi %so_far, %entry : i32
    linalg.yield %more : i32
  } -> tensor<i32>
  %number = tensor.extract %sum[] : tensor<i32>
  vector.print %number : i32
  return
}

func.func @main() {
  %good = arith.constant dense<[2, 0, 1]> : tensor<3xi64>
  %bad = arith.constant dense<[2, 100000000000, 1]> : tensor<3xi64>
  call @look_up(%good) : (tensor<3xi64>) -> ()
  call @look_up(%bad) : (tensor<3xi64>) -> ()
  return
}
