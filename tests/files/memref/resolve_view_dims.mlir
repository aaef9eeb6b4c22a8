// RUN: tessir-opt --resolve-ranked-shaped-type-result-dims
func.func @sizes(%m: memref<?xf32>, %rows: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %aligned = memref.assume_alignment %m, 16 : memref<?xf32>
  %grid = memref.expand_shape %m [[0, 1]] output_shape [%rows, 4] : memref<?xf32> into memref<?x4xf32>
  %a = memref.dim %aligned, %c0 : memref<?xf32>
  %b = memref.dim %grid, %c0 : memref<?x4xf32>
  return %a, %b : index, index
}
