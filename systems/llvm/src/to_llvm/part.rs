//! Lowering chosen ops, where the passes lower whole dialects.

use tessir_engine::rewrite::{ConversionTarget, Legality};
use tessir_engine::{Body, DialectDef, Op, PassContext, Pipeline, Result};

use super::types::Options;
use super::{lowering, passes};

/// The choices that the options of the passes with these names make.
#[derive(Clone, Copy, Default, Debug)]
pub struct Conventions {
    /// `index-bitwidth`.
    pub index_width: u32,
    /// `use-bare-ptr-memref-call-conv`.
    pub bare_pointers: bool,
    /// `use-aligned-alloc`.
    pub aligned_alloc: bool,
    /// `use-generic-functions`.
    pub generic_allocators: bool,
}

/// Lowers those ops of `dialects` that `is_chosen` is true of, inside the op of `pass`, which is a symbol table.
pub fn lower_part(
    pass: &mut PassContext<'_>,
    dialects: &[&'static DialectDef],
    conventions: Conventions,
    is_chosen: impl Fn(&Body, Op) -> bool + Sync,
) -> Result {
    static LOAD: tessir_engine::PassDef = tessir_engine::PassDef::new("load-llvm", "Load the llvm dialect", |_| Ok(()))
        .builds(&[&tessir_llvm_dialects::llvm::DIALECT]);
    pass.run_pipeline(Pipeline::new().add(&LOAD))?;
    let Conventions { index_width, bare_pointers, aligned_alloc, generic_allocators } = conventions;
    let sized = if index_width == 0 { passes::of_layout(pass) } else { passes::with_width(pass, index_width) };
    let options = Options { bare_pointers, aligned_alloc, generic_allocators, ..sized? };
    let judge = |ir: &Body, op| if is_chosen(ir, op) { Legality::Optional } else { Legality::Legal };
    let others = ConversionTarget::new().others(Legality::Legal);
    lowering::run(pass, options, &dialects.iter().fold(others, |target, dialect| target.dialect_by(dialect, judge)))
}
