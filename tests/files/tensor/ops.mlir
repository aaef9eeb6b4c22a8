// RUN: tessir-opt | tessir-opt --mlir-print-op-generic | tessir-opt --emit-bytecode | tessir-opt
func.func @makers(%n: index, %x: f32, %t: tensor<2x?xf32>) {
  %empty = tensor.empty(%n) : tensor<2x?xf32, "encoded">
  %splat = tensor.splat %x[%n] : tensor<?x3xf32>
  %listed = tensor.from_elements %x, %x : tensor<1x2xf32>
  %generated = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %i : index
  } : tensor<?x3xindex>
  %padded = tensor.pad %t nofold low[1, %n] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x?xf32> to tensor<5x?xf32>
  %joined = tensor.concat dim(0) %t, %padded : (tensor<2x?xf32>, tensor<5x?xf32>) -> tensor<7x?xf32>
  return
}

func.func @parts(%t: tensor<8x?xf32>, %i: index, %at: tensor<3x1xi32>) -> tensor<8x?xf32> {
  %x = tensor.extract %t[%i, %i] : tensor<8x?xf32>
  %changed = tensor.insert %x into %t[%i, %i] : tensor<8x?xf32>
  %row = tensor.extract_slice %t[%i, 0] [1, %i] [1, 2] : tensor<8x?xf32> to tensor<?xf32>
  %put = tensor.insert_slice %row into %changed[3, %i] [1, %i] [1, 1] : tensor<?xf32> into tensor<8x?xf32>
  %rows = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<8x?xf32>, tensor<3x1xi32>) -> tensor<3x?xf32>
  %spread = tensor.scatter %rows into %put[%at] scatter_dims([0]) unique
    : (tensor<3x?xf32>, tensor<8x?xf32>, tensor<3x1xi32>) -> tensor<8x?xf32>
  %shared = scf.forall (%r) in (8) shared_outs(%out = %spread) -> tensor<8x?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%r, 0] [1, %i] [1, 1] : tensor<?xf32> into tensor<8x?xf32>
    }
  }
  return %shared : tensor<8x?xf32>
}

func.func @shapes(%t: tensor<8x?xf32>, %i: index, %shape: tensor<3xi64>) {
  %any = tensor.cast %t : tensor<8x?xf32> to tensor<*xf32>
  %rank = tensor.rank %any : tensor<*xf32>
  %bits = tensor.bitcast %t : tensor<8x?xf32> to tensor<8x?xui32>
  %cube = tensor.reshape %any(%shape) : (tensor<*xf32>, tensor<3xi64>) -> tensor<?x?x?xf32>
  %split = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 4, %i] : tensor<8x?xf32> into tensor<2x4x?xf32>
  %flat = tensor.collapse_shape %split [[0, 1, 2]] : tensor<2x4x?xf32> into tensor<?xf32>
  // A size of a tensor from outside the loop is a symbol inside it.
  affine.for %k = 0 to 4 {
    %size = tensor.dim %any, %i : tensor<*xf32>
    affine.for %l = 0 to %size {
    }
  }
  return
}
