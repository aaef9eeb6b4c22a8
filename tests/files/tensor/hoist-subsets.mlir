// RUN: tessir-opt --loop-invariant-subset-hoisting
func.func private @update(tensor<2xf32>) -> tensor<2xf32>

func.func @nested(%t: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %0 = affine.for %i = 0 to %n iter_args(%outer = %t) -> tensor<8xf32> {
    %1 = scf.for %j = %c1 to %n step %c1 iter_args(%inner = %outer) -> tensor<8xf32> {
      %part = tensor.extract_slice %inner[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
      %new = func.call @update(%part) : (tensor<2xf32>) -> tensor<2xf32>
      %next = tensor.insert_slice %new into %inner[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
      scf.yield %next : tensor<8xf32>
    }
    affine.yield %1 : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}

// The slices may be out of bounds if the loop never runs, so they are taken under a test.
func.func @neighbours(%t: tensor<?xf32>, %at: index, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %beside = affine.apply affine_map<()[at] -> (at + 2)>()[%at]
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%carried = %t) -> tensor<?xf32> {
    %left = tensor.extract_slice %carried[%at] [2] [1] : tensor<?xf32> to tensor<2xf32>
    %right = tensor.extract_slice %carried[%beside] [2] [1] : tensor<?xf32> to tensor<2xf32>
    %half = tensor.insert_slice %right into %carried[%at] [2] [1] : tensor<2xf32> into tensor<?xf32>
    %swapped = tensor.insert_slice %left into %half[%beside] [2] [1] : tensor<2xf32> into tensor<?xf32>
    scf.yield %swapped : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// The first part is read after it is replaced, and the second is written under a mask.
func.func @stay(%t: tensor<8xf32>, %part: tensor<2xf32>, %mask: vector<2xi1>, %x: f32) -> tensor<8xf32> {
  %c4 = arith.constant 4 : index
  %0 = affine.for %i = 0 to 3 iter_args(%carried = %t) -> tensor<8xf32> {
    %put = tensor.insert_slice %part into %carried[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
    %taken = tensor.extract_slice %put[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %seen = func.call @update(%taken) : (tensor<2xf32>) -> tensor<2xf32>
    %old = vector.transfer_read %put[%c4], %x : tensor<8xf32>, vector<2xf32>
    %new = arith.addf %old, %old : vector<2xf32>
    %next = vector.transfer_write %new, %put[%c4], %mask : vector<2xf32>, tensor<8xf32>
    affine.yield %next : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}
