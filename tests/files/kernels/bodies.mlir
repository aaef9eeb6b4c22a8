// RUN: tessir-run
// The bodies that exported models have, beyond sums of products.

#rows = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefI64(tensor<*xi64>)

func.func @show(%x: tensor<?x?xf32>) {
  %unranked = tensor.cast %x : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

// An embedding, whose indices are checked.
func.func @embed(%tokens: tensor<?xi64>, %table: tensor<3x9xf32>) -> tensor<?x9xf32> {
  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %count = tensor.dim %tokens, %0 : tensor<?xi64>
  %empty = tensor.empty(%count) : tensor<?x9xf32>
  %rows = linalg.generic {indexing_maps = [#row, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%tokens : tensor<?xi64>) outs(%empty : tensor<?x9xf32>) {
  ^bb0(%token: i64, %unused: f32):
    %i = arith.index_cast %token : i64 to index
    %j = linalg.index 1 : index
    %is_known = arith.cmpi ult, %i, %3 : index
    cf.assert %is_known, "unknown token"
    %element = tensor.extract %table[%i, %j] : tensor<3x9xf32>
    linalg.yield %element : f32
  } -> tensor<?x9xf32>
  return %rows : tensor<?x9xf32>
}

// The first position of the largest element of each row, and whether a row has a NaN.
func.func @argmax(%x: tensor<3x9xf32>) -> (tensor<3xi64>, tensor<3xi64>) {
  %lowest = arith.constant dense<0xFF800000> : tensor<3xf32>
  %first = arith.constant dense<0> : tensor<3xi64>
  %best:2 = linalg.generic {indexing_maps = [#rows, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x9xf32>) outs(%lowest, %first : tensor<3xf32>, tensor<3xi64>) {
  ^bb0(%element: f32, %most: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %element, %most : f32
    %is_larger = arith.cmpf ogt, %element, %most : f32
    %position = arith.select %is_larger, %here, %at : i64
    linalg.yield %larger, %position : f32, i64
  } -> (tensor<3xf32>, tensor<3xi64>)
  %is_nan = arith.cmpf uno, %best#0, %best#0 : tensor<3xf32>
  %has_nan = arith.extui %is_nan : tensor<3xi1> to tensor<3xi64>
  return %best#1, %has_nan : tensor<3xi64>, tensor<3xi64>
}

// A product of halves that is summed as singles, with a mask of `i1` and a power after it.
func.func @masked_cubes(%x: tensor<3x9xf32>, %mask: tensor<3xi1>) -> tensor<3x3xf32> {
  %halves = arith.truncf %x : tensor<3x9xf32> to tensor<3x9xf16>
  %zeros = arith.constant dense<0.0> : tensor<3x3xf32>
  %sums = linalg.contract
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%halves, %halves : tensor<3x9xf16>, tensor<3x9xf16>) outs(%zeros : tensor<3x3xf32>) -> tensor<3x3xf32>
  %cubes = linalg.generic {indexing_maps = [#rows, #column, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%sums, %mask : tensor<3x3xf32>, tensor<3xi1>) outs(%zeros : tensor<3x3xf32>) {
  ^bb0(%sum: f32, %is_on: i1, %zero: f32):
    %3 = arith.constant 3 : i64
    %cube = math.fpowi %sum, %3 : f32, i64
    %kept = arith.select %is_on, %cube, %zero : f32
    linalg.yield %kept : f32
  } -> tensor<3x3xf32>
  return %cubes : tensor<3x3xf32>
}

func.func @main() {
  %table = arith.constant dense<[
    [1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0],
    [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0],
    [0.0, 3.0, 0x7FC00000, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0]
  ]> : tensor<3x9xf32>
  %tokens = arith.constant dense<[1, 0, 1]> : tensor<3xi64>
  %some_tokens = tensor.cast %tokens : tensor<3xi64> to tensor<?xi64>
  %rows = call @embed(%some_tokens, %table) : (tensor<?xi64>, tensor<3x9xf32>) -> tensor<?x9xf32>
  %some_rows = tensor.cast %rows : tensor<?x9xf32> to tensor<?x?xf32>
  call @show(%some_rows) : (tensor<?x?xf32>) -> ()

  %at, %has_nan = call @argmax(%table) : (tensor<3x9xf32>) -> (tensor<3xi64>, tensor<3xi64>)
  %both = tensor.concat dim(0) %at, %has_nan : (tensor<3xi64>, tensor<3xi64>) -> tensor<6xi64>
  %unranked = tensor.cast %both : tensor<6xi64> to tensor<*xi64>
  call @printMemrefI64(%unranked) : (tensor<*xi64>) -> ()

  %three_rows = tensor.cast %rows : tensor<?x9xf32> to tensor<3x9xf32>
  %mask = arith.constant dense<[true, true, false]> : tensor<3xi1>
  %cubes = call @masked_cubes(%three_rows, %mask) : (tensor<3x9xf32>, tensor<3xi1>) -> tensor<3x3xf32>
  %some_cubes = tensor.cast %cubes : tensor<3x3xf32> to tensor<?x?xf32>
  call @show(%some_cubes) : (tensor<?x?xf32>) -> ()
  return
}
