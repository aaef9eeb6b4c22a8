// Functions that a device lacks or would get wrong: a NaN stays one, and a half rounds to the even number.
// PRINTS: ( 1, 1, 0, 0 ) ( 1, 0, 0, 0 ) ( 2, 2, -4, 0 ) ( 8, -27, 1, 0 )

func.func @print(%x: tensor<4xi32>) {
  %0 = arith.constant 0 : index
  %padding = arith.constant 0 : i32
  %numbers = vector.transfer_read %x[%0], %padding : tensor<4xi32>, vector<4xi32>
  vector.print %numbers : vector<4xi32>
  return
}

func.func @print_nans(%x: tensor<4xf32>) {
  %is_nan = arith.cmpf uno, %x, %x : tensor<4xf32>
  %flags = arith.extui %is_nan : tensor<4xi1> to tensor<4xi32>
  call @print(%flags) : (tensor<4xi32>) -> ()
  return
}

func.func @main() {
  %bases = arith.constant dense<[0x7FC00000, 2.0, 1.0, 3.0]> : tensor<4xf32>
  %exponents = arith.constant dense<[2.0, 0x7FC00000, 0x7FC00000, 2.0]> : tensor<4xf32>
  %powers = math.powf %bases, %exponents : tensor<4xf32>
  call @print_nans(%powers) : (tensor<4xf32>) -> ()
  %roots = math.cbrt %bases : tensor<4xf32>
  call @print_nans(%roots) : (tensor<4xf32>) -> ()

  %halves = arith.constant dense<[1.5, 2.5, -3.5, 0.5]> : tensor<4xf64>
  %rounded = math.roundeven %halves : tensor<4xf64>
  %whole = arith.fptosi %rounded : tensor<4xf64> to tensor<4xi32>
  call @print(%whole) : (tensor<4xi32>) -> ()

  %numbers = arith.constant dense<[2, -3, 1, 0]> : tensor<4xi32>
  %threes = arith.constant dense<3> : tensor<4xi32>
  %cubes = math.ipowi %numbers, %threes : tensor<4xi32>
  call @print(%cubes) : (tensor<4xi32>) -> ()
  return
}
