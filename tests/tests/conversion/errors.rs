//! An error names the op that stayed, and why.

use tessir::dialects::{arith, func};
use tessir::rewrite::{ConversionTarget, Legality, TypeLowering};
use tessir::*;

use crate::dialect::{SwapOp, lowering};
use crate::{assert_is, context, lower_with};

#[track_caller]
fn assert_fails(make: fn() -> TypeLowering<'static>, body: &str, expected: &str) {
    let text = format!("func.func @f(%p: !duo.pair, %x: i32, %i: index, %g: (!duo.pair) -> ()) {{ {body} \n return }}");
    let error = lower_with(make, &text).err().expect("the lowering fails");
    assert_eq!(error.message(), expected);
}

#[test]
fn an_op_with_no_rule() {
    let expected =
        "'duo.swap' op cannot be converted: it is illegal or has a type that is lowered, and there is no rule for it";
    assert_fails(lowering, "%0 = duo.swap %p", expected);
}

#[test]
fn an_unknown_branch_even_with_a_materialization() {
    let materializing = || lowering().materialize_source(|_, _, _| None);
    let expected =
        "'duo.jump' op cannot be converted: it is illegal or has a type that is lowered, and there is no rule for it";
    assert_fails(materializing, r#""duo.jump"(%p)[^next] : (!duo.pair) -> () ^next(%q: !duo.pair):"#, expected);
}

#[test]
fn a_type_that_nothing_stands_for() {
    let text = "gpu.module @m { func.func @f() { %0 = ub.poison : i128 return } }";
    let error = crate::run(&context(), text, &passes::to_spirv::CONVERT_GPU_TO_SPIRV).err().map(|e| e.to_string());
    assert_eq!(error, None, "an unused constant needs no counterpart");
    let text = "gpu.module @m { func.func @f(%x: i32) { %0 = arith.extsi %x : i32 to i128 return } }";
    let error = crate::run(&context(), text, &passes::to_spirv::CONVERT_GPU_TO_SPIRV).err().unwrap();
    assert!(error.message().starts_with("'arith.extsi' op cannot be lowered to SPIR-V: 'i128' cannot be"), "{error}");
}

#[test]
fn a_rule_that_refuses() {
    assert_fails(lowering, "%0 = duo.price %x : i32", "'duo.price' op cannot be converted: a price has 64 bits");
}

#[test]
fn a_rule_that_declines() {
    let declining = || lowering().rule(|_: SwapOp, _| None);
    assert_fails(declining, "%0 = duo.swap %p", "'duo.swap' op cannot be converted: its rule does not apply to it");
}

#[test]
fn a_rule_that_leaves_its_op() {
    let idle = || lowering().rule(|_: SwapOp, _| Some(()));
    assert_fails(idle, "%0 = duo.swap %p", "'duo.swap' op is illegal, but the conversion has built it or left it so");
}

#[test]
fn a_predicate_judges_each_op() {
    let no_zero = || {
        lowering().target(ConversionTarget::new().dialect_by(&arith::DIALECT, |ir, op| {
            let is_zero = op.result_at(ir, 0).constant_i64(ir) == Some(0);
            if is_zero { Legality::IllegalBecause("zero is banned") } else { Legality::Legal }
        }))
    };
    assert!(lower_with(no_zero, "%0 = arith.constant 1 : i32").is_ok());
    assert_fails(no_zero, "%0 = arith.constant 0 : i32", "'arith.constant' op cannot be converted: zero is banned");
}

#[test]
fn an_operand_that_is_not_variadic() {
    let call = r#""duo.apply"(%g, %p) : ((!duo.pair) -> (), !duo.pair) -> ()"#;
    assert_fails(lowering, call, "'duo.apply' op cannot be converted: its operand 'argument' cannot become 2 values");
}

#[test]
fn a_loop_that_combines_values() {
    let reduction = "
        %0 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%p) -> !duo.pair {
          scf.reduce(%p : !duo.pair) {
          ^combine(%a: !duo.pair, %b: !duo.pair):
            scf.reduce.return %a : !duo.pair
          }
        }";
    let expected = "'scf.parallel' op cannot be converted: 'scf.parallel' does more with a '!duo.pair' than pass it \
                    on, so it needs a rule of its own";
    assert_fails(lowering, reduction, expected);
}

#[test]
fn a_loop_that_makes_a_value_of_the_type() {
    let narrow_index = || TypeLowering::new(|_, ty| (ty == Type::INDEX).then_some([Type::I32]));
    let expected =
        "'affine.for' op cannot be converted: it makes a value whose type changes, so it needs a rule of its own";
    assert_fails(narrow_index, "affine.for %j = 0 to 4 {}", expected);
}

#[test]
fn a_signature_that_cannot_be_set() {
    let widen = || TypeLowering::new(|_, ty| (ty == Type::I32).then_some([Type::I64]));
    assert_is(&lower_with(widen, "llvm.func @f(i32)").unwrap(), "llvm.func @f(i64)");

    let split = || TypeLowering::new(|_, ty| (ty == Type::I64).then_some([Type::I32; 2]));
    let error = lower_with(split, "llvm.func @f() -> i64").err().unwrap();
    assert_eq!(error.message(), "'llvm.func' op cannot be converted: an 'llvm.func' has at most one result");
}

#[test]
fn a_pass_on_a_function_whose_signature_changes() {
    let mut module = Module::parse(&context(), "func.func @f(%p: !duo.pair) { return }").unwrap();
    let mut functions = Pipeline::on(func::FuncOp::DEF.name());
    functions.add(Pass::from_fn("lower-duo", |pass| lowering().run(pass)));
    let mut pipeline = Pipeline::new();
    pipeline.nest(functions);
    let error = PassManager::new(pipeline).run(&mut module).err().unwrap();
    assert_eq!(error.message(), "'func.func' op has a signature that changes; run the pass on its module");
}
