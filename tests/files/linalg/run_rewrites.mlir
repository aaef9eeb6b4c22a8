// RUN: tessir-opt --canonicalize --linalg-fuse-elementwise-ops --linalg-fold-unit-extent-dims | tessir-run
// Each function is one that a careless rewrite gets wrong.
!v = tensor<3xi32>
!m = tensor<3x3xi32>
#line = affine_map<(i) -> (i)>
// The producer reads its init, and the consumer reads each of its elements three times.
func.func @init_read_again(%a: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]} ins(%a : !v) outs(%a : !v) {
  ^bb0(%x: i32, %old: i32):
    %twice = arith.addi %x, %old : i32
    linalg.yield %twice : i32
  } -> !v
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%0 : !v) outs(%m : !m) {
  ^bb0(%x: i32, %old: i32):
    %sum = arith.addi %x, %old : i32
    linalg.yield %sum : i32
  } -> !m
  return %1 : !m
}
// Only the diagonal is written, so the rest of the init shows.
func.func @diagonal(%a: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [#line, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : !v) outs(%m : !m) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !m
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%m : !m) outs(%0 : !m) {
  ^bb0(%x: i32, %old: i32):
    %sum = arith.addi %x, %old : i32
    linalg.yield %sum : i32
  } -> !m
  return %1 : !m
}
// The padding is one element of the slice, which is two of the destination.
func.func @strided_pad(%a: !v, %s: i32) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<8xi32>
  %fill = linalg.fill ins(%s : i32) outs(%empty : tensor<8xi32>) -> tensor<8xi32>
  %padded = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %s : i32
  } : !v to tensor<4xi32>
  %0 = tensor.insert_slice %padded into %fill[0] [4] [2] : tensor<4xi32> into tensor<8xi32>
  return %0 : tensor<8xi32>
}
// The source is a splat, but the padding is not known to be its value.
func.func @padded_splat(%s: i32) -> tensor<2x2xi32> {
  %ones = arith.constant dense<1> : !v
  %empty = tensor.empty() : tensor<2x2xi32>
  %0 = linalg.pack %ones padding_value(%s : i32) inner_dims_pos = [0] inner_tiles = [2] into %empty : !v -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %s = arith.constant -1 : i32
  %a = arith.constant dense<[1, 2, 3]> : !v
  %m = arith.constant dense<[[10, 20, 30], [40, 50, 60], [70, 80, 90]]> : !m
  %0 = call @init_read_again(%a, %m) : (!v, !m) -> !m
  %1 = call @diagonal(%a, %m) : (!v, !m) -> !m
  %2 = call @strided_pad(%a, %s) : (!v, i32) -> tensor<8xi32>
  %3 = call @padded_splat(%s) : (i32) -> tensor<2x2xi32>
  %v0 = vector.transfer_read %0[%c0, %c0], %s : !m, vector<3x3xi32>
  %v1 = vector.transfer_read %1[%c0, %c0], %s : !m, vector<3x3xi32>
  %v2 = vector.transfer_read %2[%c0], %s : tensor<8xi32>, vector<8xi32>
  %v3 = vector.transfer_read %3[%c0, %c0], %s : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %v0 : vector<3x3xi32>
  vector.print %v1 : vector<3x3xi32>
  vector.print %v2 : vector<8xi32>
  vector.print %v3 : vector<2x2xi32>
  return
}
