// RUN: tessir-opt --convert-linalg-to-affine-loops
func.func @f(%signal: memref<?xf32>, %taps: memref<3xf32>, %out: memref<?xf32>, %cube: memref<2x3x4xindex>,
    %plane: memref<2x4xindex>, %one: memref<f32>, %s: f32) {
  linalg.conv_1d ins(%signal, %taps : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  linalg.reduce ins(%cube : memref<2x3x4xindex>) outs(%plane : memref<2x4xindex>) dimensions = [1] (%x: index, %sum: index) {
    %j = linalg.index 1 : index
    %term = arith.muli %x, %j : index
    %next = arith.addi %sum, %term : index
    linalg.yield %next : index
  }
  linalg.fill ins(%s : f32) outs(%one : memref<f32>)
  return
}
