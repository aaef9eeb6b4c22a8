// RUN: tessir-opt --linalg-decompose-ops | tessir-run
!any = tensor<?x?xi32>
!tiles = tensor<?x?x2x?xi32>
func.func @there_and_back(%a: !any, %tiles: !tiles, %n: index, %s: i32) -> (!tiles, !any) {
  %0 = linalg.pack %a padding_value(%s : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, %n]
      into %tiles : !any -> !tiles
  %cleared = linalg.fill ins(%s : i32) outs(%a : !any) -> !any
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, %n] into %cleared : !tiles -> !any
  return %0, %1 : !tiles, !any
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %s = arith.constant -1 : i32
  %zero = arith.constant 0.0 : f32
  %matrix = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a = tensor.cast %matrix : tensor<2x3xi32> to !any
  %tiles = tensor.empty(%c2, %c1, %c3) : !tiles
  %0:2 = call @there_and_back(%a, %tiles, %c3, %s) : (!any, !tiles, index, i32) -> (!tiles, !any)
  %packed = vector.transfer_read %0#0[%c0, %c0, %c0, %c0], %s : !tiles, vector<2x1x2x3xi32>
  %unpacked = vector.transfer_read %0#1[%c0, %c0], %s : !any, vector<2x3xi32>
  vector.print %packed : vector<2x1x2x3xi32>
  vector.print %unpacked : vector<2x3xi32>

  // Large numbers do not overflow, and minus infinity gets no share.
  %scores = arith.constant dense<[[1000.0, -500.0], [1000.0, 0xFF800000]]> : tensor<2x2xf32>
  %1 = linalg.softmax dimension(0) ins(%scores : tensor<2x2xf32>) outs(%scores : tensor<2x2xf32>) -> tensor<2x2xf32>
  %shares = vector.transfer_read %1[%c0, %c0], %zero : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %shares : vector<2x2xf32>

  %buffer = memref.alloca() : memref<4xf32>
  linalg.fill ins(%zero : f32) outs(%buffer : memref<4xf32>)
  linalg.softmax dimension(0) ins(%buffer : memref<4xf32>) outs(%buffer : memref<4xf32>)
  %quarters = vector.load %buffer[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %quarters : vector<4xf32>
  return
}
