//! Values become two, one or none on their way through functions, branches and regions.

use tessir::rewrite::{ConversionTarget, Legality, TypeLowering};
use tessir::*;

use crate::dialect::{MakeOp, OpenOp, SwapOp, lowering};
use crate::{assert_is, lower_with};

#[test]
fn signatures_calls_and_returns_follow() {
    let lowered = lower_with(
        lowering,
        "func.func private @far(!duo.pair {a.b}, !duo.nothing, !duo.cents {a.c}) -> (!duo.pair, !duo.cents {a.d})
         func.func @f(%p: !duo.pair, %x: i64) -> (!duo.nothing, !duo.cents, !duo.pair) {
           %n = duo.none
           %c = duo.price %x : i64
           %0:2 = call @far(%p, %n, %c) {arg_attrs = [{}, {}, {a.e}], a.f}
             : (!duo.pair, !duo.nothing, !duo.cents) -> (!duo.pair, !duo.cents)
           return %n, %0#1, %0#0 : !duo.nothing, !duo.cents, !duo.pair
         }",
    );
    assert_is(
        &lowered.unwrap(),
        "func.func private @far(i64, i64, i64 {a.c}) -> (i64, i64, i64 {a.d})
         func.func @f(%a: i64, %b: i64, %x: i64) -> (i64, i64, i64) {
           %0:3 = call @far(%a, %b, %x) {arg_attrs = [{}, {}, {a.e}], a.f} : (i64, i64, i64) -> (i64, i64, i64)
           return %0#2, %0#0, %0#1 : i64, i64, i64
         }",
    );
}

#[test]
fn kernels_and_their_launches_follow() {
    let program = |arguments: &str, passed: &str| {
        format!(
            "module attributes {{gpu.container_module}} {{
               gpu.module @m {{
                 gpu.func @same({arguments}) -> i1 {{ %t = arith.constant true  gpu.return %t : i1 }}
                 gpu.func @k({arguments}) workgroup(%w: memref<4xf32, 3>) kernel {{ gpu.return }}
               }}
               func.func @f(%n: index, {arguments}) {{
                 gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args({passed})
                 return
               }}
             }}"
        )
    };
    let lowered = lower_with(lowering, &program("%p: !duo.pair, %x: f32", "%p : !duo.pair, %x : f32"));
    assert_is(&lowered.unwrap(), &program("%a: i64, %b: i64, %x: f32", "%a : i64, %b : i64, %x : f32"));
}

#[test]
fn functions_of_llvm_follow_or_say_why_not() {
    let halves = || TypeLowering::new(|_, ty| (ty == Type::I64).then_some([Type::I32; 2]));
    let lowered = lower_with(
        halves,
        "llvm.func @far(i64, f32) -> f32
         llvm.func @f(%p: i64, %x: f32) -> f32 {
           %0 = llvm.call @far(%p, %x) : (i64, f32) -> f32
           llvm.return %0 : f32
         }",
    );
    assert_is(
        &lowered.unwrap(),
        "llvm.func @far(i32, i32, f32) -> f32
         llvm.func @f(%a: i32, %b: i32, %x: f32) -> f32 {
           %0 = llvm.call @far(%a, %b, %x) : (i32, i32, f32) -> f32
           llvm.return %0 : f32
         }",
    );
    let refused = lower_with(halves, "llvm.func @far() -> i64").err().unwrap();
    assert!(refused.to_string().contains("has at most one result"), "{refused}");
}

#[test]
fn functions_as_values_follow() {
    let lowered = lower_with(
        lowering,
        "func.func private @far(!duo.pair) -> !duo.cents
         func.func @f(%p: !duo.pair) -> !duo.cents {
           %f = constant @far : (!duo.pair) -> !duo.cents
           %0 = call_indirect %f(%p) : (!duo.pair) -> !duo.cents
           return %0 : !duo.cents
         }",
    );
    assert_is(
        &lowered.unwrap(),
        "func.func private @far(i64, i64) -> i64
         func.func @f(%a: i64, %b: i64) -> i64 {
           %f = constant @far : (i64, i64) -> i64
           %0 = call_indirect %f(%a, %b) : (i64, i64) -> i64
           return %0 : i64
         }",
    );
}

#[test]
fn a_function_of_another_dialect_follows() {
    let widen = || TypeLowering::new(|_, ty| (ty == Type::I64).then_some([Type::I32; 2]));
    let lowered = lower_with(widen, r#"spirv.func @f(%x: i64, %y: f32) "None" { spirv.Return }"#);
    assert_is(&lowered.unwrap(), r#"spirv.func @f(%a: i32, %b: i32, %y: f32) "None" { spirv.Return }"#);
}

/// The blocks are in an order in which values are used before they are defined, and one is never reached.
#[test]
fn branches_follow_in_any_order_of_blocks() {
    let lowered = lower_with(
        lowering,
        "func.func @f(%flag: i32, %go: i1, %x: i64, %p: !duo.pair) -> (!duo.pair, !duo.cents) {
           cf.br ^define
         ^use(%r: !duo.pair):
           %n = duo.none
           cf.cond_br %go, ^end(%q, %n : !duo.pair, !duo.nothing), ^use(%r : !duo.pair)
         ^define:
           %c = duo.price %x : i64
           %a, %b = duo.open %p
           %q = duo.make %b, %a
           cf.switch %flag : i32, [default: ^use(%p : !duo.pair), 3: ^use(%q : !duo.pair)]
         ^end(%s: !duo.pair, %m: !duo.nothing):
           return %s, %c : !duo.pair, !duo.cents
         ^never(%t: !duo.pair, %d: !duo.cents):
           return %t, %d : !duo.pair, !duo.cents
         }",
    );
    assert_is(
        &lowered.unwrap(),
        "func.func @f(%flag: i32, %go: i1, %x: i64, %a: i64, %b: i64) -> (i64, i64, i64) {
           cf.br ^define
         ^use(%r0: i64, %r1: i64):
           cf.cond_br %go, ^end(%b, %a : i64, i64), ^use(%r0, %r1 : i64, i64)
         ^define:
           cf.switch %flag : i32, [default: ^use(%a, %b : i64, i64), 3: ^use(%b, %a : i64, i64)]
         ^end(%s0: i64, %s1: i64):
           return %s0, %s1, %x : i64, i64, i64
         ^never(%t0: i64, %t1: i64, %d: i64):
           return %t0, %t1, %d : i64, i64, i64
         }",
    );
}

/// Steps a pair along Fibonacci's numbers: `%n` times in a `for`, on past 100 in a `while`, and once in each choice.
const FIBONACCI: &str = "
func.func @step(%p: !duo.pair) -> !duo.pair {
  %a, %b = duo.open %p
  %sum = arith.addi %a, %b : i64
  %q = duo.make %b, %sum
  return %q : !duo.pair
}
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %limit = arith.constant 100 : i64
  %none = duo.none
  %start = duo.make %zero, %one
  %0:2 = scf.for %i = %zero to %n step %one iter_args(%u = %none, %p = %start) -> (!duo.nothing, !duo.pair) : i64 {
    %q = func.call @step(%p) : (!duo.pair) -> !duo.pair
    scf.yield %u, %q : !duo.nothing, !duo.pair
  }
  %1:2 = scf.while (%p = %0#1) : (!duo.pair) -> (!duo.cents, !duo.pair) {
    %a, %b = duo.open %p
    %small = arith.cmpi slt, %a, %limit : i64
    %price = duo.price %a : i64
    scf.condition(%small) %price, %p : !duo.cents, !duo.pair
  } do {
  ^body(%price: !duo.cents, %p: !duo.pair):
    %q = func.call @step(%p) : (!duo.pair) -> !duo.pair
    scf.yield %q : !duo.pair
  }
  %large = arith.cmpi sgt, %n, %one : i64
  %2 = scf.if %large -> !duo.pair {
    %q = func.call @step(%1#1) : (!duo.pair) -> !duo.pair
    scf.yield %q : !duo.pair
  } else {
    scf.yield %1#1 : !duo.pair
  }
  %index = arith.index_cast %n : i64 to index
  %3 = scf.index_switch %index -> !duo.pair
  case 20 {
    %q = scf.execute_region -> !duo.pair {
      cf.br ^next(%2 : !duo.pair)
    ^next(%p: !duo.pair):
      %r = func.call @step(%p) : (!duo.pair) -> !duo.pair
      scf.yield %r : !duo.pair
    }
    scf.yield %q : !duo.pair
  }
  default {
    scf.yield %2 : !duo.pair
  }
  %a, %b = duo.open %3
  %amount = duo.amount %1#0 : i64
  %scale = arith.constant 1000000 : i64
  %high = arith.muli %amount, %scale : i64
  %both = arith.addi %high, %a : i64
  return %both : i64
}";

#[test]
fn loops_and_conditionals_follow() {
    let lowered = lower_with(lowering, FIBONACCI).unwrap();
    let text = lowered.to_string();
    assert!(!text.contains("duo") && !text.contains("unrealized"), "{text}");
    #[cfg(feature = "llvm")]
    for (steps, expected) in [(0, 144_000_144), (2, 144_000_233), (20, 6_765_017_711)] {
        assert_eq!(crate::call_main(&lowered, steps), expected);
    }
}

#[test]
fn adaptors_give_optional_and_variadic_operands() {
    let lowered = lower_with(
        lowering,
        r#"func.func @f(%p: !duo.pair, %q: !duo.pair) -> (!duo.pair, !duo.pair) {
             %0 = "duo.last"(%p) <{operandSegmentSizes = array<i32: 1, 0>}> : (!duo.pair) -> !duo.pair
             %1 = "duo.last"(%p, %q) <{operandSegmentSizes = array<i32: 0, 2>}> : (!duo.pair, !duo.pair) -> !duo.pair
             return %1, %0 : !duo.pair, !duo.pair
           }"#,
    );
    assert_is(
        &lowered.unwrap(),
        "func.func @f(%a: i64, %b: i64, %c: i64, %d: i64) -> (i64, i64, i64, i64) {
           return %c, %d, %a, %b : i64, i64, i64, i64
         }",
    );
}

const SWAP_TWICE: &str = "
func.func @f(%p: !duo.pair) -> !duo.pair {
  %0 = duo.swap %p
  %1 = duo.swap %0
  return %1 : !duo.pair
}";

#[test]
fn materializations_connect_the_ops_that_stay() {
    let materializing = || {
        lowering()
            .materialize_source(|b, parts, _| Some(MakeOp::emit(b, parts[0], parts[1])))
            .materialize_target(|b, value, _| Some(OpenOp::build(b, value).results(b).to_list()))
    };
    assert_is(
        &lower_with(materializing, SWAP_TWICE).unwrap(),
        "func.func @f(%a: i64, %b: i64) -> (i64, i64) {
           %p = duo.make %a, %b
           %0 = duo.swap %p
           %1 = duo.swap %0
           %c, %d = duo.open %1
           return %c, %d : i64, i64
         }",
    );
}

#[test]
fn casts_connect_a_legal_op() {
    let keeping = || lowering().target(ConversionTarget::new().op(SwapOp::DEF, Legality::Legal));
    assert_is(
        &lower_with(keeping, SWAP_TWICE).unwrap(),
        "func.func @f(%a: i64, %b: i64) -> (i64, i64) {
           %p = builtin.unrealized_conversion_cast %a, %b : i64, i64 to !duo.pair
           %0 = duo.swap %p
           %1 = duo.swap %0
           %2:2 = builtin.unrealized_conversion_cast %1 : !duo.pair to i64, i64
           return %2#0, %2#1 : i64, i64
         }",
    );
}
