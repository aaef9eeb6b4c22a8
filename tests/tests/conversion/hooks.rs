//! The lowerings to LLVM and to SPIR-V take a type that an extension has given a hook.

use tessir::dialects::llvm;
use tessir::passes::to_llvm::{self, LowerToLlvm, LowerTypeToLlvm};
use tessir::passes::to_spirv::{self, LowerToSpirv, LowerTypeToSpirv};
use tessir::*;

use crate::dialect::{AmountOp, CENTS, DIALECT, PAIR, PriceOp};
use crate::{assert_is, run};

/// A context in which a price is lowered as `index` is, and a pair to a type that no target has.
fn context() -> Context {
    let extension = Extension::new("duo-lowerings").needs(&[&DIALECT]).generates(&[&llvm::DIALECT]).run(|changes| {
        changes.attach(&CENTS, LowerTypeToLlvm(|cx, _, convert| convert(cx, Type::INDEX)));
        changes.attach(&CENTS, LowerTypeToSpirv(|cx, _, convert| convert(cx, Type::INDEX)));
        changes.attach(&PAIR, LowerTypeToLlvm(|_, _, _| Some(Type::INDEX)));
        changes.attach(&PAIR, LowerTypeToSpirv(|_, _, _| Some(Type::F64)));
        for def in [PriceOp::DEF, AmountOp::DEF] {
            changes.attach(def, LowerToLlvm::new(|op, c| forward(op, c)));
            changes.attach(def, LowerToSpirv::new(|op, c| forward(op, c)));
        }
        Ok(())
    });
    Context::new(full_registry().add_dialect(&DIALECT).add_extension(extension))
}

fn forward(op: Op, c: &mut Converter<'_>) -> Option<()> {
    let operands = c.operands(op);
    c.replace(op, &operands);
    Some(())
}

#[test]
fn llvm_takes_a_type_with_a_hook() {
    let text = "
        func.func private @stays(!duo.pair)
        func.func @f(%c: !duo.cents) -> !duo.cents {
          cf.br ^next(%c : !duo.cents)
        ^next(%d: !duo.cents):
          %0 = call @f(%d) : (!duo.cents) -> !duo.cents
          return %0 : !duo.cents
        }";
    assert_is(
        &run(&context(), text, &to_llvm::CONVERT_TO_LLVM).unwrap(),
        "func.func private @stays(!duo.pair)
         llvm.func @f(%c: i64) -> i64 {
           llvm.br ^next(%c : i64)
         ^next(%d: i64):
           %0 = llvm.call @f(%d) : (i64) -> i64
           llvm.return %0 : i64
         }",
    );
}

#[cfg(feature = "llvm")]
#[test]
fn a_program_with_such_a_type_runs() {
    let text = "
        func.func @dearer(%c: !duo.cents) -> !duo.cents {
          %0 = duo.amount %c : i64
          %1 = arith.addi %0, %0 : i64
          %2 = duo.price %1 : i64
          return %2 : !duo.cents
        }
        func.func @main(%n: i64) -> i64 {
          %zero = arith.constant 0 : i64
          %one = arith.constant 1 : i64
          %cent = duo.price %one : i64
          %0 = scf.for %i = %zero to %n step %one iter_args(%c = %cent) -> !duo.cents : i64 {
            %1 = func.call @dearer(%c) : (!duo.cents) -> !duo.cents
            scf.yield %1 : !duo.cents
          }
          %2 = duo.amount %0 : i64
          return %2 : i64
        }";
    assert_eq!(crate::call_main(&Module::parse(&context(), text).unwrap(), 10), 1024);
}

#[test]
fn spirv_takes_a_type_with_a_hook() {
    let text = "
        gpu.module @m {
          func.func @f(%c: !duo.cents) -> i32 {
            %0 = duo.amount %c : i32
            return %0 : i32
          }
        }";
    let lowered = run(&context(), text, &to_spirv::CONVERT_GPU_TO_SPIRV).unwrap().to_string();
    assert!(lowered.contains("spirv.func @f(%arg0: i32) -> i32"), "{lowered}");
    assert!(lowered.contains("spirv.ReturnValue %arg0 : i32"), "{lowered}");
}

#[test]
fn spirv_refuses_a_hook_whose_type_the_device_lacks() {
    let text = "gpu.module @m { func.func @f(%p: !duo.pair) { return } }";
    let error = run(&context(), text, &to_spirv::CONVERT_GPU_TO_SPIRV).err().unwrap();
    let expected = "'func.func' op cannot be lowered to SPIR-V: '!duo.pair' cannot be converted";
    assert!(error.message().starts_with(expected), "{error}");
}
