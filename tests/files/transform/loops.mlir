// RUN: tessir-opt --transform-interpreter | tessir-run
// The output is that of the program without its script.

func.func @sum(%lower: i8, %upper: i8) -> i64 {
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  %step = arith.constant 7 : i8
  %sum = scf.for %i = %lower to %upper step %step iter_args(%partial = %zero) -> i64 : i8 {
    %wide = arith.extsi %i : i8 to i64
    %scaled = arith.muli %partial, %three : i64
    %next = arith.addi %scaled, %wide : i64
    scf.yield %next : i64
  } {unroll}
  return %sum : i64
}

func.func @grid(%rows: index, %columns: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %all = scf.for %i = %c1 to %rows step %c2 iter_args(%outer = %c0) -> index {
    %row = scf.for %j = %c2 to %columns step %c1 iter_args(%inner = %outer) -> index {
      %scaled = arith.muli %inner, %c7 : index
      %place = arith.muli %i, %j : index
      %next = arith.addi %scaled, %place : index
      scf.yield %next : index
    }
    scf.yield %row : index
  } {coalesce}
  return %all : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %forward = call @sum(%low, %high) : (i8, i8) -> i64
  %never = call @sum(%high, %low) : (i8, i8) -> i64
  vector.print %forward : i64
  vector.print %never : i64
  %minus = arith.constant -9 : index
  %full = call @grid(%c6, %c5) : (index, index) -> index
  %none = call @grid(%minus, %minus) : (index, index) -> index
  vector.print %full : index
  vector.print %none : index

  %zero = arith.constant 0 : i64
  %a = memref.alloca() : memref<8xi64>
  %b = memref.alloca() : memref<8xi64>
  %c = memref.alloca() : memref<8xi64>
  scf.for %i = %c0 to %c8 step %c1 {
    %triangle = scf.for %j = %c0 to %c5 step %c1 iter_args(%partial = %zero) -> i64 {
      %product = arith.muli %i, %j : index
      %wide = arith.index_cast %product : index to i64
      %next = arith.addi %partial, %wide : i64
      scf.yield %next : i64
    }
    memref.store %triangle, %a[%i] : memref<8xi64>
  } {jam}
  %total = scf.for %i = %c0 to %c8 step %c1 iter_args(%partial = %zero) -> i64 {
    %x = memref.load %a[%i] : memref<8xi64>
    %square = arith.muli %x, %x : i64
    %next = arith.addi %partial, %square : i64
    memref.store %next, %b[%i] : memref<8xi64>
    scf.yield %next : i64
  } {pipeline}
  vector.print %total : i64
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %b[%i] : memref<8xi64>
    memref.store %x, %c[%i] : memref<8xi64>
  } {first}
  %fused = scf.for %i = %c0 to %c8 step %c1 iter_args(%partial = %zero) -> i64 {
    %x = memref.load %c[%i] : memref<8xi64>
    %next = arith.subi %x, %partial : i64
    scf.yield %next : i64
  } {second}
  vector.print %fused : i64
  scf.forall (%i) in (8) {
    %x = memref.load %c[%i] : memref<8xi64>
    %y = arith.addi %x, %fused : i64
    memref.store %y, %c[%i] : memref<8xi64>
  }
  %c_all = vector.load %c[%c0] : memref<8xi64>, vector<8xi64>
  vector.print %c_all : vector<8xi64>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %unroll = transform.structured.match attributes {unroll} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %unroll {factor = 4} : !transform.any_op
    %nest = transform.structured.match attributes {coalesce} in %root : (!transform.any_op) -> !transform.any_op
    %single = transform.loop.coalesce %nest : (!transform.any_op) -> !transform.any_op
    %jam = transform.structured.match attributes {jam} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll_and_jam %jam {factor = 4} : !transform.any_op
    %pipeline = transform.structured.match attributes {pipeline} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    %kernel = transform.loop.pipeline %pipeline : (!transform.op<"scf.for">) -> !transform.any_op
    %first = transform.structured.match attributes {first} in %root : (!transform.any_op) -> !transform.any_op
    %second = transform.structured.match attributes {second} in %root : (!transform.any_op) -> !transform.any_op
    %fused = transform.loop.fuse_sibling %second into %first : (!transform.any_op, !transform.any_op) -> !transform.any_op
    %function, %call = transform.loop.outline %fused {func_name = "both"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %forall = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %serial = transform.loop.forall_to_for %forall : (!transform.any_op) -> !transform.op<"scf.for">
    %rest, %head = transform.loop.peel %serial {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.loop.promote_if_one_iteration %head : !transform.any_op
    transform.yield
  }
}
