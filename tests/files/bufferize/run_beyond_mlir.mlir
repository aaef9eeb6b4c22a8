// RUN: tessir-opt --lower-tensors | tessir-run
// Ops and uses that MLIR cannot bufferize, or bufferizes wrongly, beside memrefs that the program manages itself.
func.func private @table() -> tensor<3xi32> {
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  return %t : tensor<3xi32>
}
func.func private @down(%t: tensor<3xi32>, %n: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %done -> tensor<3xi32> {
    scf.yield %t : tensor<3xi32>
  } else {
    %less = arith.subi %n, %c1 : index
    %rest = func.call @down(%t, %less) : (tensor<3xi32>, index) -> tensor<3xi32>
    %sum = arith.addi %rest, %t : tensor<3xi32>
    scf.yield %sum : tensor<3xi32>
  }
  return %r : tensor<3xi32>
}
func.func private @same(%m: memref<3xi32>) -> memref<3xi32> {
  return %m : memref<3xi32>
}
func.func private @show(%t: tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %zero : tensor<3xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %table = call @table() : () -> tensor<3xi32>
  %changed = tensor.insert %nine into %table[%c0] : tensor<3xi32>
  call @show(%changed) : (tensor<3xi32>) -> ()
  %again = call @table() : () -> tensor<3xi32>
  %thrice = call @down(%again, %c2) : (tensor<3xi32>, index) -> tensor<3xi32>
  call @show(%thrice) : (tensor<3xi32>) -> ()

  %order = arith.constant dense<[[2], [0], [1]]> : tensor<3x1xi32>
  %picked = tensor.gather %thrice[%order] gather_dims([0]) : (tensor<3xi32>, tensor<3x1xi32>) -> tensor<3xi32>
  call @show(%picked) : (tensor<3xi32>) -> ()
  %back = tensor.scatter %picked into %changed[%order] scatter_dims([0]) unique
    : (tensor<3xi32>, tensor<3xi32>, tensor<3x1xi32>) -> tensor<3xi32>
  call @show(%back) : (tensor<3xi32>) -> ()

  // The body would divide by zero at the source's element.
  %one = arith.constant dense<5> : tensor<1xi32>
  %padded = tensor.pad %one low[0] high[2] {
  ^bb0(%i: index):
    %by = arith.index_cast %i : index to i32
    %part = arith.divsi %nine, %by : i32
    tensor.yield %part : i32
  } : tensor<1xi32> to tensor<3xi32>
  call @show(%padded) : (tensor<3xi32>) -> ()

  %own = bufferization.to_buffer %padded : tensor<3xi32> to memref<3xi32>
  %alias = call @same(%own) : (memref<3xi32>) -> memref<3xi32>
  %before = bufferization.to_tensor %own : memref<3xi32> to tensor<3xi32>
  memref.store %nine, %alias[%c2] : memref<3xi32>
  %after = bufferization.to_tensor %own : memref<3xi32> to tensor<3xi32>
  memref.dealloc %own : memref<3xi32>
  call @show(%before) : (tensor<3xi32>) -> ()
  call @show(%after) : (tensor<3xi32>) -> ()
  return
}
