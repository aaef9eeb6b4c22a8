// Tensors and scalars of each type. Vulkan has no `bf16`, so those ops run on the host, between the others.
// PRINTS: ( -56, 9409, 16129 ) ( 4.5, 769, 6144 )

func.func @print(%x: tensor<3xf64>) {
  %0 = arith.constant 0 : index
  %padding = arith.constant 0.0 : f64
  %numbers = vector.transfer_read %x[%0], %padding : tensor<3xf64>, vector<3xf64>
  vector.print %numbers : vector<3xf64>
  return
}

func.func @narrow(%bytes: tensor<3xi8>, %step: i8, %flip: i1) -> (tensor<3xi8>, tensor<3xi1>, tensor<3xindex>) {
  %steps = tensor.splat %step : tensor<3xi8>
  %flips = tensor.splat %flip : tensor<3xi1>
  %wrapped = arith.addi %bytes, %steps : tensor<3xi8>
  %grew = arith.cmpi sgt, %wrapped, %bytes : tensor<3xi8>
  %flipped = arith.xori %grew, %flips : tensor<3xi1>
  %indices = arith.index_cast %wrapped : tensor<3xi8> to tensor<3xindex>
  return %wrapped, %flipped, %indices : tensor<3xi8>, tensor<3xi1>, tensor<3xindex>
}

func.func @choose(%bytes: tensor<3xi8>, %mask: tensor<3xi1>, %indices: tensor<3xindex>) -> tensor<3xf64> {
  %words = arith.index_cast %indices : tensor<3xindex> to tensor<3xi16>
  %squares = arith.muli %words, %words : tensor<3xi16>
  %wide = arith.extsi %bytes : tensor<3xi8> to tensor<3xi16>
  %chosen = arith.select %mask, %wide, %squares : tensor<3xi1>, tensor<3xi16>
  %numbers = arith.sitofp %chosen : tensor<3xi16> to tensor<3xf64>
  return %numbers : tensor<3xf64>
}

// Each of the narrow floats rounds a sum in its own way.
func.func @round(%x: tensor<3xf32>, %step: f16) -> tensor<3xf64> {
  %halves = arith.truncf %x : tensor<3xf32> to tensor<3xf16>
  %steps = tensor.splat %step : tensor<3xf16>
  %sums = arith.addf %halves, %steps : tensor<3xf16>
  %singles = arith.extf %sums : tensor<3xf16> to tensor<3xf32>
  %rough = arith.truncf %singles : tensor<3xf32> to tensor<3xbf16>
  %doubled = arith.addf %rough, %rough : tensor<3xbf16>
  %back = arith.extf %doubled : tensor<3xbf16> to tensor<3xf32>
  %all = arith.addf %back, %singles : tensor<3xf32>
  %doubles = arith.extf %all : tensor<3xf32> to tensor<3xf64>
  return %doubles : tensor<3xf64>
}

func.func @main() {
  %bytes = arith.constant dense<[100, -3, 27]> : tensor<3xi8>
  %step = arith.constant 100 : i8
  %true = arith.constant true
  %parts:3 = call @narrow(%bytes, %step, %true) : (tensor<3xi8>, i8, i1) -> (tensor<3xi8>, tensor<3xi1>, tensor<3xindex>)
  %chosen = call @choose(%parts#0, %parts#1, %parts#2) : (tensor<3xi8>, tensor<3xi1>, tensor<3xindex>) -> tensor<3xf64>
  call @print(%chosen) : (tensor<3xf64>) -> ()

  %x = arith.constant dense<[0.5, 256.0, 2048.0]> : tensor<3xf32>
  %one = arith.constant 1.0 : f16
  %rounded = call @round(%x, %one) : (tensor<3xf32>, f16) -> tensor<3xf64>
  call @print(%rounded) : (tensor<3xf64>) -> ()
  return
}
