// RUN: tessir-opt --transform-interpreter --verify-diagnostics
// A suppressed failure keeps what was captured before it.

!op = !transform.any_op
!number = !transform.param<i64>

func.func @ops(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>, %c: tensor<4x2xf32>, %image: tensor<1x9x2xf32>,
    %filter: tensor<3x2x5xf32>, %out: tensor<1x3x5xf32>) {
  // expected-remark @+3 {{sum 2 : i64}}
  // expected-remark @+2 {{size 8 : i64}}
  // expected-remark @+1 {{rank 3 : i64}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x2xf32>) outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
  // expected-remark @+2 {{strides 2 : i64}}
  // expected-remark @+1 {{window 3 : i64}}
  %1 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%image, %filter : tensor<1x9x2xf32>, tensor<3x2x5xf32>) outs(%out : tensor<1x3x5xf32>) -> tensor<1x3x5xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match interface{LinalgOp} filter_result_type = tensor<4x2xf32> in %root : (!op) -> !op
    %found:3 = transform.match.structured failures(suppress) %matmul : (!op) -> (!number, !number, !number) {
    ^bb0(%op: !op):
      transform.match.structured.body %op {contraction = ["arith.mulf", "arith.addf"]} : !op
      transform.match.structured.input %op[all] {projected_permutation} : !op
      %loops:4 = transform.match.structured.classify_contraction_dims %op : (!op) -> (!number, !number, !number, !number)
      %size = transform.match.structured.dim %op[-1] {reduction} : (!op) -> !number
      %rank = transform.match.structured.rank %op : (!op) -> !number
      transform.match.structured.body %op {elementwise} : !op
      transform.debug.emit_remark_at %op, "not reached" : !op
      transform.match.structured.yield %loops#3, %size, %rank : !number, !number, !number
    }
    transform.debug.emit_param_as_remark %found#0, "sum" at %matmul : !number, !op
    transform.debug.emit_param_as_remark %found#1, "size" at %matmul : !number, !op
    transform.debug.emit_param_as_remark %found#2, "rank" at %matmul : !number, !op
    %conv = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!op) -> !op
    transform.match.structured %conv : !op {
    ^bb0(%op: !op):
      %loops:8 = transform.match.structured.classify_convolution_dims %op
        : (!op) -> (!number, !number, !number, !number, !number, !number, !number, !number)
      transform.debug.emit_param_as_remark %loops#3, "window" at %op : !number, !op
      transform.debug.emit_param_as_remark %loops#6, "strides" at %op : !number, !op
    }
    transform.yield
  }
}
