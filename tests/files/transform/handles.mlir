// RUN: tessir-opt --transform-interpreter

func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.muli %0, %x : i32
  return %1 : i32
}
func.func @g(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  %dead = arith.muli %0, %0 : i32
  return %0 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_product(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["arith.muli"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @is_sum(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["arith.addi"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "product" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %new_root = transform.foreach_match in %root @is_product -> @mark : (!transform.any_op) -> !transform.any_op
    %sums = transform.collect_matching @is_sum in %new_root : (!transform.any_op) -> !transform.any_op
    %count = transform.num_associations %sums : (!transform.any_op) -> !transform.param<i64>
    transform.annotate %sums "count" = %count : !transform.any_op, !transform.param<i64>
    %first, %second = transform.split_handle %sums : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %result = transform.get_result %first[-1] : (!transform.any_op) -> !transform.any_value
    %type = transform.get_type %result : (!transform.any_value) -> !transform.type
    %users = transform.get_consumers_of_result %first[0] : (!transform.any_op) -> !transform.any_op
    transform.annotate %users "reads" = %type : !transform.any_op, !transform.type
    %functions = transform.get_parent_op %sums {isolated_from_above} : (!transform.any_op) -> !transform.any_op
    %size = transform.tune.knob<"size"> = 8 from options = [4, 8] -> !transform.param<i64>
    %returns = transform.foreach %functions : !transform.any_op -> !transform.any_op {
    ^bb0(%function: !transform.any_op):
      transform.annotate %function "size" = %size : !transform.any_op, !transform.param<i64>
      transform.apply_dce to %function : !transform.any_op
      %return = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
      transform.yield %return : !transform.any_op
    }
    transform.tune.alternatives<"way"> selected_region = 1 {
      transform.annotate %returns "first_way" : !transform.any_op
    }, {
      transform.annotate %returns "second_way" : !transform.any_op
    }
    %f, %g = transform.split_handle %functions : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.alternatives %f : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      %all = transform.structured.match ops{["arith.addi"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.annotate %all "undone" : !transform.any_op
      transform.match.operation_name %scope ["no.such"] : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
      transform.annotate %scope "kept" : !transform.any_op
    }
    %folded = transform.apply_registered_pass "canonicalize" with options = {"max-iterations" = %size} to %g : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    transform.yield
  }
}
