// RUN: tessir-opt --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries
// Nothing here is allocated anew.

func.func @filled_before_a_loop(%all: tensor<8xi32>, %n: index, %x: i32) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tile = tensor.extract_slice %all[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %filled = linalg.fill ins(%x : i32) outs(%tile : tensor<4xi32>) -> tensor<4xi32>
  %sums = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %filled) -> tensor<4xi32> {
    %next = linalg.add ins(%so_far, %so_far : tensor<4xi32>, tensor<4xi32>) outs(%so_far : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  %r = tensor.insert_slice %sums into %all[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @under_a_mask(%all: tensor<8xi32>, %row: vector<4xi32>, %mask: vector<4xi1>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<3xi32>
  %part = vector.mask %mask {
    vector.transfer_write %row, %empty[%c0] : vector<4xi32>, tensor<3xi32>
  } : vector<4xi1> -> tensor<3xi32>
  %r = tensor.insert_slice %part into %all[2] [3] [1] : tensor<3xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @scratch_of_each_thread(%x: i32) {
  scf.forall (%i) in (4) {
    %buffer = memref.alloca() : memref<4xi32>
    %scratch = bufferization.to_tensor %buffer restrict writable : memref<4xi32> to tensor<4xi32>
    %changed = tensor.insert %x into %scratch[%i] : tensor<4xi32>
    %e = tensor.extract %changed[%i] : tensor<4xi32>
    vector.print %e : i32
  }
  return
}
