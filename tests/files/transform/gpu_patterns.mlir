// RUN: tessir-opt --transform-interpreter

func.func @f(%x: f64, %offset: i32, %width: i32) -> (f64, i1, index) {
  %other, %valid = gpu.shuffle xor %x, %offset, %width : f64
  %id = gpu.global_id y
  return %other, %valid, %id : f64, i1, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function {
      transform.apply_patterns.gpu.gpu_rewrite_patterns
    } : !transform.any_op
    transform.yield
  }
}
