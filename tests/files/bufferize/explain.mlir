// RUN: tessir-opt --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops explain-copies' --verify-diagnostics
// Each copy has a remark, so a function without one copies nothing.
func.func @read_later(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  // expected-remark @+1 {{copies operand #1, a 'tensor<4xf32>'}}
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  // expected-note @+1 {{'tensor.extract' still needs the old elements}}
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

func.func @constant(%x: f32, %i: index) -> tensor<4xf32> {
  // expected-note @+1 {{which is read-only}}
  %t = arith.constant dense<1.0> : tensor<4xf32>
  // expected-remark @+1 {{copies operand #1}}
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

func.func @only_the_slice(%t: tensor<400xf32>, %x: f32, %i: index) -> (tensor<400xf32>, tensor<2xf32>) {
  // expected-remark @+1 {{copies operand #0}}
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<400xf32> to tensor<2xf32>
  // expected-note @+1 {{'tensor.insert' overwrites these elements}}
  %new = tensor.insert %x into %t[%i] : tensor<400xf32>
  return %new, %part : tensor<400xf32>, tensor<2xf32>
}

func.func @other_branch(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

func.func @tiles(%t: tensor<8xf32>, %n: index, %step: index) -> tensor<8xf32> {
  %r = scf.for %i = %n to %n step %step iter_args(%whole = %t) -> tensor<8xf32> {
    %tile = tensor.extract_slice %whole[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %twice = linalg.add ins(%tile, %tile : tensor<2xf32>, tensor<2xf32>) outs(%tile : tensor<2xf32>) -> tensor<2xf32>
    %next = tensor.insert_slice %twice into %whole[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

func.func @branching_loop(%t: tensor<4xf32>, %x: f32, %i: index, %again: i1) -> tensor<4xf32> {
  cf.br ^test(%t : tensor<4xf32>)
^test(%now: tensor<4xf32>):
  cf.cond_br %again, ^body, ^done
^body:
  %next = tensor.insert %x into %now[%i] : tensor<4xf32>
  cf.br ^test(%next : tensor<4xf32>)
^done:
  return %now : tensor<4xf32>
}
