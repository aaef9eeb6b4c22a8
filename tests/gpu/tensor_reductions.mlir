// Reductions that a block shares: of millions of terms, of none, of `i1`, and of more rows than a grid has along x.
// PRINTS: 7 500000500007 1 0 6446678086

#all = affine_map<(i) -> (i)>

func.func @count_to(%n: index) -> tensor<?xi64> {
  %empty = tensor.empty(%n) : tensor<?xi64>
  %numbers = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} outs(%empty : tensor<?xi64>) {
  ^bb0(%unused: i64):
    %i = linalg.index 0 : index
    %number = arith.index_cast %i : index to i64
    linalg.yield %number : i64
  } -> tensor<?xi64>
  return %numbers : tensor<?xi64>
}

func.func @print_sum(%x: tensor<?xi64>) {
  %seven = arith.constant dense<7> : tensor<i64>
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<?xi64>) outs(%seven : tensor<i64>) dimensions = [0]
  %number = tensor.extract %sum[] : tensor<i64>
  vector.print %number : i64
  return
}

func.func @print_has(%x: tensor<?xi64>, %wanted: i64) {
  %no = arith.constant dense<false> : tensor<i1>
  %any = linalg.reduce ins(%x : tensor<?xi64>) outs(%no : tensor<i1>) dimensions = [0] (%number: i64, %so_far: i1) {
    %is_it = arith.cmpi eq, %number, %wanted : i64
    %either = arith.ori %is_it, %so_far : i1
    linalg.yield %either : i1
  }
  %answer = tensor.extract %any[] : tensor<i1>
  vector.print %answer : i1
  return
}

// The largest of each 64 numbers in a row.
func.func @window_maxima(%x: tensor<?xi64>) -> tensor<?xi64> {
  %zeros = arith.constant dense<0> : tensor<65537xi64>
  %window = tensor.empty() : tensor<64xi64>
  %maxima = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i * 3 + j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x, %window : tensor<?xi64>, tensor<64xi64>) outs(%zeros : tensor<65537xi64>) {
  ^bb0(%number: i64, %unused: i64, %most: i64):
    %larger = arith.maxsi %number, %most : i64
    linalg.yield %larger : i64
  } -> tensor<65537xi64>
  %some = tensor.cast %maxima : tensor<65537xi64> to tensor<?xi64>
  return %some : tensor<?xi64>
}

func.func @main() {
  %0 = arith.constant 0 : index
  %n = arith.constant 1000001 : index
  %last = arith.constant 1000000 : i64
  %beyond = arith.constant 1000001 : i64
  %none = call @count_to(%0) : (index) -> tensor<?xi64>
  call @print_sum(%none) : (tensor<?xi64>) -> ()
  %many = call @count_to(%n) : (index) -> tensor<?xi64>
  call @print_sum(%many) : (tensor<?xi64>) -> ()
  call @print_has(%many, %last) : (tensor<?xi64>, i64) -> ()
  call @print_has(%many, %beyond) : (tensor<?xi64>, i64) -> ()
  %maxima = call @window_maxima(%many) : (tensor<?xi64>) -> tensor<?xi64>
  call @print_sum(%maxima) : (tensor<?xi64>) -> ()
  return
}
