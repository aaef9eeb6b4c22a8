// RUN: tessir-opt --canonicalize
func.func @constants(%x: i32) -> (i32, i32, tensor<2x2xi32>, tensor<3xi32>, tensor<2xi32>, tensor<1xi32>, i32) {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %table = arith.constant dense<[3, 5, 8, 13]> : tensor<4xi32>
  %sparse = arith.constant sparse<[[1]], [9]> : tensor<4xi32>
  %five = tensor.extract %table[%c1] : tensor<4xi32>
  %nine = tensor.extract %sparse[%c1] : tensor<4xi32>
  %square = tensor.expand_shape %table [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %sevens = tensor.splat %seven : tensor<3xi32>
  %pair = tensor.from_elements %five, %seven : tensor<2xi32>
  %one = tensor.extract_slice %sevens[1] [1] [1] : tensor<3xi32> to tensor<1xi32>
  %changed = tensor.insert %x into %table[%c1] : tensor<4xi32>
  %same = tensor.extract %changed[%c1] : tensor<4xi32>
  return %five, %nine, %square, %sevens, %pair, %one, %same
    : i32, i32, tensor<2x2xi32>, tensor<3xi32>, tensor<2xi32>, tensor<1xi32>, i32
}

func.func @sizes(%n: index, %x: f32, %shape: tensor<1xi32>) -> (index, index, index, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%n, %c3) : tensor<?x?xf32>
  %filled = tensor.insert %x into %empty[%c0, %c0] : tensor<?x?xf32>
  %rows = tensor.dim %filled, %c0 : tensor<?x?xf32>
  %rank = tensor.rank %filled : tensor<?x?xf32>
  %flat = tensor.reshape %filled(%shape) : (tensor<?x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %length = tensor.dim %flat, %c0 : tensor<?xf32>
  return %rows, %rank, %length, %filled : index, index, index, tensor<?x?xf32>
}

func.func @casts(%t: tensor<?x?xf32>) -> (tensor<4x8xf32>, tensor<?x8xf32>) {
  %rows = tensor.cast %t : tensor<?x?xf32> to tensor<4x?xf32>
  %joined = tensor.cast %rows : tensor<4x?xf32> to tensor<4x8xf32>
  %still_checked = tensor.cast %rows : tensor<4x?xf32> to tensor<?x8xf32>
  return %joined, %still_checked : tensor<4x8xf32>, tensor<?x8xf32>
}

func.func @slices(%t: tensor<8x8xf32>, %part: tensor<?xf32>, %i: index) -> (tensor<8x8xf32>, tensor<?xf32>, tensor<8x8xf32>) {
  %c2 = arith.constant 2 : index
  %first = tensor.insert_slice %part into %t[%i, 0] [1, %c2] [1, 1] : tensor<?xf32> into tensor<8x8xf32>
  %second = tensor.insert_slice %part into %first[%i, 0] [1, %c2] [1, 1] : tensor<?xf32> into tensor<8x8xf32>
  %column = tensor.extract_slice %t[0, %c2] [%c2, 1] [%c2, 1] : tensor<8x8xf32> to tensor<?xf32>
  %row = tensor.extract_slice %t[%i, 0] [1, 8] [1, 1] : tensor<8x8xf32> to tensor<8xf32>
  %unchanged = tensor.insert_slice %row into %t[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<8x8xf32>
  return %second, %column, %unchanged : tensor<8x8xf32>, tensor<?xf32>, tensor<8x8xf32>
}

func.func @reshapes(%t: tensor<2x3x4xf32>) -> (tensor<6x4xf32>, tensor<2x3x4xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  %same = tensor.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xf32> into tensor<2x3x4xf32>
  return %rows, %same : tensor<6x4xf32>, tensor<2x3x4xf32>
}

func.func @pads(%t: tensor<4xf32>, %x: f32) -> (tensor<?xf32>, tensor<4xf32>) {
  %c1 = arith.constant 1 : index
  %once = tensor.pad %t low[%c1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<?xf32>
  %twice = tensor.pad %once low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  // This has the type of its source, but other elements.
  %shifted = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %twice, %shifted : tensor<?xf32>, tensor<4xf32>
}

func.func @concat(%a: tensor<2x3xf32>, %b: tensor<4x?xf32>) -> tensor<?x?xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x3xf32>, tensor<4x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @generated(%m: memref<4xindex>, %i: index) -> (index, index) {
  %doubles = tensor.generate {
  ^bb0(%k: index):
    %twice = arith.addi %k, %k : index
    tensor.yield %twice : index
  } : tensor<4xindex>
  // The store comes between this and the read of its element.
  %loaded = tensor.generate {
  ^bb0(%k: index):
    %x = memref.load %m[%k] : memref<4xindex>
    tensor.yield %x : index
  } : tensor<4xindex>
  memref.store %i, %m[%i] : memref<4xindex>
  %a = tensor.extract %doubles[%i] : tensor<4xindex>
  %b = tensor.extract %loaded[%i] : tensor<4xindex>
  return %a, %b : index, index
}

func.func @loops(%t: tensor<4xf32>, %n: index, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %same_size = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %vague) -> tensor<?xf32> {
    %next = tensor.insert %x into %carried[%i] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %growing = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %vague) -> tensor<?xf32> {
    %next = tensor.concat dim(0) %carried, %t : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %same_size, %growing : tensor<?xf32>, tensor<?xf32>
}

// Each insertion keeps its own output, though they come in the other order.
func.func @shared(%t: tensor<4xf32>, %a: tensor<1xf32>, %b: tensor<1xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<4xf32>) {
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0:2 = scf.forall (%i) in (4) shared_outs(%first = %vague, %second = %vague) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %second[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
      tensor.parallel_insert_slice %a into %first[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %once = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %b into %out[3] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %0#0, %0#1, %once : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>
}
