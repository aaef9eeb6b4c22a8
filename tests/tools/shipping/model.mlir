// `WEIGHTS` stands for 64x32 numbers.
func.func @forward(%x: tensor<?x64xf32>) -> tensor<?x32xf32> {
  %weights = arith.constant dense<WEIGHTS> : tensor<64x32xf32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x64xf32>
  %empty = tensor.empty(%rows) : tensor<?x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x32xf32>) -> tensor<?x32xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<?x64xf32>, tensor<64x32xf32>) outs(%zeros : tensor<?x32xf32>)
    -> tensor<?x32xf32>
  %active = linalg.max ins(%product, %zeros : tensor<?x32xf32>, tensor<?x32xf32>) outs(%empty : tensor<?x32xf32>)
    -> tensor<?x32xf32>
  return %active : tensor<?x32xf32>
}

// It returns an argument, one tensor twice, booleans and numbers.
func.func @mixed(%x: tensor<3xi16>, %limit: i16, %scale: f64)
    -> (tensor<3xi16>, tensor<3xi1>, tensor<3xi1>, f64, i1) {
  %limits = tensor.splat %limit : tensor<3xi16>
  %less = arith.cmpi slt, %x, %limits : tensor<3xi16>
  %negated = arith.negf %scale : f64
  %c0 = arith.constant 0 : index
  %first = tensor.extract %less[%c0] : tensor<3xi1>
  return %x, %less, %less, %negated, %first : tensor<3xi16>, tensor<3xi1>, tensor<3xi1>, f64, i1
}

// It has the name of a function of the C library that the run time calls.
func.func @memmove(%grid: memref<?x2xindex>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %grid, %c0 : memref<?x2xindex>
  scf.forall (%row) in (%rows) {
    memref.store %row, %grid[%row, %c0] : memref<?x2xindex>
  }
  %left = memref.subview %grid[0, 0] [%rows, 1] [1, 1] : memref<?x2xindex> to memref<?x1xindex, strided<[2, 1]>>
  %right = memref.subview %grid[0, 1] [%rows, 1] [1, 1]
    : memref<?x2xindex> to memref<?x1xindex, strided<[2, 1], offset: 1>>
  memref.copy %left, %right : memref<?x1xindex, strided<[2, 1]>> to memref<?x1xindex, strided<[2, 1], offset: 1>>
  return
}
