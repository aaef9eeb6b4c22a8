// Products whose sizes are no multiples of a thread's tile, both static and dynamic.
// PRINTS: 17328860134487 17328860134487 29849533

#rows = affine_map<(i, j) -> (i, j)>

// Small integers, so that the order of a sum does not matter.
func.func @pattern(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %filled = linalg.generic {indexing_maps = [#rows], iterator_types = ["parallel", "parallel"]}
      outs(%empty : tensor<?x?xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %mixed = affine.apply affine_map<(i, j) -> (i * 5 + j * 3)>(%i, %j)
    %13 = arith.constant 13 : index
    %small = arith.remui %mixed, %13 : index
    %word = arith.index_cast %small : index to i32
    %number = arith.sitofp %word : i32 to f32
    linalg.yield %number : f32
  } -> tensor<?x?xf32>
  return %filled : tensor<?x?xf32>
}

// A sum in which each position has its own weight.
func.func @print_checksum(%x: tensor<?x?xf32>) {
  %zero = arith.constant dense<0> : tensor<i64>
  %sum = linalg.generic {indexing_maps = [#rows, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<?x?xf32>) outs(%zero : tensor<i64>) {
  ^bb0(%element: f32, %so_far: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %position = affine.apply affine_map<(i, j) -> (i * 1000 + j + 1)>(%i, %j)
    %weight = arith.index_cast %position : index to i64
    %number = arith.fptosi %element : f32 to i64
    %term = arith.muli %number, %weight : i64
    %more = arith.addi %so_far, %term : i64
    linalg.yield %more : i64
  } -> tensor<i64>
  %number = tensor.extract %sum[] : tensor<i64>
  vector.print %number : i64
  return
}

func.func @static(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %lhs = tensor.cast %a : tensor<?x?xf32> to tensor<515x7xf32>
  %rhs = tensor.cast %b : tensor<?x?xf32> to tensor<7x517xf32>
  %ones = arith.constant dense<1.0> : tensor<515x517xf32>
  %product = linalg.matmul ins(%lhs, %rhs : tensor<515x7xf32>, tensor<7x517xf32>) outs(%ones : tensor<515x517xf32>)
      -> tensor<515x517xf32>
  %some = tensor.cast %product : tensor<515x517xf32> to tensor<?x?xf32>
  return %some : tensor<?x?xf32>
}

func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %rows: index) -> tensor<?x?xf32> {
  %one = arith.constant 1.0 : f32
  %lhs = tensor.extract_slice %a[0, 0] [%rows, 7] [1, 1] : tensor<?x?xf32> to tensor<?x7xf32>
  %rhs = tensor.cast %b : tensor<?x?xf32> to tensor<7x517xf32>
  %ones = tensor.splat %one[%rows] : tensor<?x517xf32>
  %product = linalg.matmul ins(%lhs, %rhs : tensor<?x7xf32>, tensor<7x517xf32>) outs(%ones : tensor<?x517xf32>)
      -> tensor<?x517xf32>
  %some = tensor.cast %product : tensor<?x517xf32> to tensor<?x?xf32>
  return %some : tensor<?x?xf32>
}

func.func @main() {
  %1 = arith.constant 1 : index
  %7 = arith.constant 7 : index
  %515 = arith.constant 515 : index
  %517 = arith.constant 517 : index
  %a = call @pattern(%515, %7) : (index, index) -> tensor<?x?xf32>
  %b = call @pattern(%7, %517) : (index, index) -> tensor<?x?xf32>
  %static = call @static(%a, %b) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  call @print_checksum(%static) : (tensor<?x?xf32>) -> ()
  %all = call @dynamic(%a, %b, %515) : (tensor<?x?xf32>, tensor<?x?xf32>, index) -> tensor<?x?xf32>
  call @print_checksum(%all) : (tensor<?x?xf32>) -> ()
  %row = call @dynamic(%a, %b, %1) : (tensor<?x?xf32>, tensor<?x?xf32>, index) -> tensor<?x?xf32>
  call @print_checksum(%row) : (tensor<?x?xf32>) -> ()
  return
}
