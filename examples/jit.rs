//! Builds a function with typed builders, compiles it and calls it: `cargo run --example jit --features llvm`.
#![allow(unsafe_code)]

use tessir::dialects::{arith, func, memref, scf};
use tessir::jit::{Executable, OptLevel};
use tessir::prelude::*;
use tessir::{DYNAMIC, FunctionType};

/// A module with `@scale(%list: memref<?xf32>, %factor: f32)`, which multiplies each element by the factor.
fn build(cx: &Context) -> Module {
    let mut module = Module::new(cx);
    let top = module.body().entry().expect("a module has a block");
    let b = &mut Builder::new(cx, module.body_mut(), Position::End(top), Location::UNKNOWN);
    let inputs = [Type::memref(cx, &[DYNAMIC], Type::F32, None, None), Type::F32];
    let function = func::FuncOp::build(b, Ident::new(cx, "scale"), FunctionType { inputs: &inputs, results: &[] });
    let entry = function.add_entry_block(b);

    let b = &mut b.inside(*function, entry);
    let list = entry.arg(b, 0);
    let factor = entry.arg(b, 1);
    let zero = arith::ConstantOp::index(b, 0);
    let one = arith::ConstantOp::index(b, 1);
    let len = memref::DimOp::emit(b, list, zero);
    let each = scf::ForOp::with_body(b, zero, len, one, &[]);
    func::ReturnOp::build(b, &[]);

    let index = each.induction_var(b);
    let body = each.body_block(b);
    let b = &mut b.inside(*each, body);
    let element = memref::LoadOp::emit(b, list, &[index]);
    let product = arith::MulFOp::emit(b, element, factor);
    memref::StoreOp::build(b, product, list, &[index]);
    scf::YieldOp::build(b, &[]);
    module
}

fn main() -> Result {
    let cx = Context::new(&tessir::full_registry());
    let module = build(&cx);
    println!("{module}");

    let executable = Executable::compile(&module, OptLevel::O2)?;
    let mut list = [1.0f32, 2.0, 3.0];
    // SAFETY: The loop stays within the slice, which is lent for writing.
    unsafe { executable.call::<()>("scale", (&mut list[..], 2.5f32)) }?;
    println!("{list:?}");
    assert_eq!(list, [2.5, 5.0, 7.5]);
    Ok(())
}

#[test]
fn runs() -> Result {
    main()
}
