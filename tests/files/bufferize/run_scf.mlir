// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// scf.for, scf.if and scf.while carry tensors; the loop reads its own initial tensor, and earlier results are read after later writes.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %limit = arith.constant 40 : i32
  %start = tensor.generate {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<4xi32>
  %sums = scf.for %i = %c1 to %c4 step %c1 iter_args(%t = %start) -> tensor<4xi32> {
    %before = arith.subi %i, %c1 : index
    %x = tensor.extract %start[%before] : tensor<4xi32>
    %y = tensor.extract %t[%i] : tensor<4xi32>
    %sum = arith.addi %x, %y : i32
    %skip = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %skip -> tensor<4xi32> {
      scf.yield %t : tensor<4xi32>
    } else {
      %new = tensor.insert %sum into %t[%i] : tensor<4xi32>
      scf.yield %new : tensor<4xi32>
    }
    scf.yield %next : tensor<4xi32>
  }
  %grown = scf.while (%t = %sums) : (tensor<4xi32>) -> tensor<4xi32> {
    %x = tensor.extract %t[%c2] : tensor<4xi32>
    %go = arith.cmpi slt, %x, %limit : i32
    scf.condition(%go) %t : tensor<4xi32>
  } do {
  ^bb0(%t: tensor<4xi32>):
    %x = tensor.extract %t[%c2] : tensor<4xi32>
    %twice = arith.addi %x, %x : i32
    %new = tensor.insert %twice into %t[%c2] : tensor<4xi32>
    scf.yield %new : tensor<4xi32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %sums_ati = tensor.extract %sums[%i] : tensor<4xi32>
    vector.print %sums_ati : i32
    %grown_ati = tensor.extract %grown[%i] : tensor<4xi32>
    vector.print %grown_ati : i32
  }
  return
}
