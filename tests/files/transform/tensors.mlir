// RUN: tessir-opt --transform-interpreter | tessir-run
// The output is that of the program without its script.

func.func private @join(%a: tensor<?xi32>, %b: tensor<4xi32>) -> tensor<?xi32> {
  %joined = tensor.concat dim(0) %a, %b, %a : (tensor<?xi32>, tensor<4xi32>, tensor<?xi32>) -> tensor<?xi32>
  %odd = tensor.extract_slice %joined[1] [13] [2] : tensor<?xi32> to tensor<13xi32>
  %some = tensor.extract_slice %odd[2] [4] [3] : tensor<13xi32> to tensor<4xi32>
  %result = tensor.cast %some : tensor<4xi32> to tensor<?xi32>
  return %result : tensor<?xi32>
}

func.func private @reshaped(%flat: tensor<12xi32>, %grid: tensor<3x4xi32>) -> (tensor<1x2x2xi32>, tensor<8xi32>) {
  %cube = tensor.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 2] : tensor<12xi32> into tensor<2x3x2xi32>
  %corner = tensor.extract_slice %cube[1, 1, 0] [1, 2, 2] [1, 1, 1] : tensor<2x3x2xi32> to tensor<1x2x2xi32>
  %line = tensor.collapse_shape %grid [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %tail = tensor.extract_slice %line[4] [8] [1] : tensor<12xi32> to tensor<8xi32>
  return %corner, %tail : tensor<1x2x2xi32>, tensor<8xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %nine = arith.constant 9 : i32
  %flat = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]> : tensor<12xi32>
  %small = arith.constant dense<[[-1, -2], [-3, -4]]> : tensor<2x2xi32>
  %four = arith.constant dense<[20, 21, 22, 23]> : tensor<4xi32>
  %grid = tensor.pad %small low[1, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<2x2xi32> to tensor<3x4xi32>
  %any = tensor.cast %flat : tensor<12xi32> to tensor<?xi32>
  %joined = call @join(%any, %four) : (tensor<?xi32>, tensor<4xi32>) -> tensor<?xi32>
  %some = tensor.cast %joined : tensor<?xi32> to tensor<4xi32>
  %some_all = vector.transfer_read %some[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %some_all : vector<4xi32>
  %corner, %tail = call @reshaped(%flat, %grid) : (tensor<12xi32>, tensor<3x4xi32>) -> (tensor<1x2x2xi32>, tensor<8xi32>)
  %corner_all = vector.transfer_read %corner[%c0, %c0, %c0], %zero : tensor<1x2x2xi32>, vector<1x2x2xi32>
  vector.print %corner_all : vector<1x2x2xi32>
  %tail_all = vector.transfer_read %tail[%c0], %zero : tensor<8xi32>, vector<8xi32>
  vector.print %tail_all : vector<8xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %padded = tensor.pad %four low[%i] high[1] {
    ^bb0(%j: index):
      tensor.yield %nine : i32
    } {moving} : tensor<4xi32> to tensor<?xi32>
    %second = tensor.extract %padded[%c1] : tensor<?xi32>
    vector.print %second : i32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %moving = transform.structured.match attributes {moving} in %root : (!transform.any_op) -> !transform.any_op
    %slice = transform.tensor.make_loop_independent %moving {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %functions : !transform.any_op {
    ^bb0(%function: !transform.any_op):
      transform.apply_patterns to %function {
        transform.apply_patterns.tensor.bubble_up_extract_slice
        transform.apply_patterns.tensor.decompose_concat
        transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
        transform.apply_patterns.tensor.rewrite_as_constant
      } {apply_cse} : !transform.any_op
    }
    transform.yield
  }
}
