// RUN: tessir-opt --transform-interpreter

module attributes {dlti.map = #dlti.map<"lanes" = 8 : i64>} {
  func.func @lowered(%x: i32) -> i32 attributes {chosen} {
    %0 = arith.addi %x, %x : i32
    %1 = vector.broadcast %0 : i32 to vector<2xi32>
    %2 = vector.reduction <mul>, %1 : vector<2xi32> into i32
    return %2 : i32
  }
  func.func @kept(%x: i32) -> i32 {
    %0 = arith.addi %x, %x : i32
    return %0 : i32
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %function = transform.structured.match attributes {chosen} in %root : (!transform.any_op) -> !transform.any_op
    %lanes = transform.dlti.query ["lanes"] at %function : (!transform.any_op) -> !transform.param<i64>
    transform.annotate %function "lanes" = %lanes : !transform.any_op, !transform.param<i64>
    transform.apply_conversion_patterns to %function {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.func.func_to_llvm
      transform.apply_conversion_patterns.vector.vector_to_llvm
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm"]} : !transform.any_op
    transform.yield
  }
}
