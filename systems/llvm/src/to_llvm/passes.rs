//! The passes that lower to the `llvm` dialect, and the extensions that each brings.

use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Legality;
use tessir_engine::{Diagnostic, DialectDef, OpKind, PassContext, PassDef, Registry, Result, Type};
use tessir_llvm_dialects::llvm;

use super::types::Options;
use super::{lowering, lowering_extension};

/// The dialects that are lowered, under one path for the macros below.
mod dialects {
    pub use tessir_core_dialects::*;
    pub use tessir_vector_dialects::vector;
}

pub(super) static INDEX_BITWIDTH: PassOption<u32> =
    PassOption::new("index-bitwidth", "0", "The width of `index`; 0 means that of the data layout, or 64");
pub(super) static BARE_POINTERS: PassOption<bool> = PassOption::new(
    "use-bare-ptr-memref-call-conv",
    "false",
    "Pass a memref as a pointer to its data, which needs static shapes",
);
static ALIGNED_ALLOC: PassOption<bool> =
    PassOption::new("use-aligned-alloc", "false", "Allocate with `aligned_alloc` rather than `malloc`");
static GENERIC_ALLOCATORS: PassOption<bool> = PassOption::new(
    "use-generic-functions",
    "false",
    "Call `_mlir_memref_to_llvm_alloc` and its kin rather than the C library",
);
static APPROXIMATE_LOG1P: PassOption<bool> =
    PassOption::new("approximate-log1p", "true", "Lower `math.log1p` to a formula with `log`, or else leave it");
static COMPLEX_RANGE: PassOption<super::complex::Range> = PassOption::new(
    "complex-range",
    "improved",
    "How to multiply and divide: safe from overflow (improved), or by the textbook formulas (basic, none)",
);
static FILTER_DIALECTS: PassOption<Vec<String>> = PassOption::new("filter-dialects", "", "Lower only these dialects");

/// MLIR's options that concern only ops or mechanisms that Tessir lacks. They are accepted so that scripts work.
macro_rules! without_effect {
    ($($name:ident: $ty:ty = $flag:literal, $default:literal;)*) => {$(
        pub(super) static $name: PassOption<$ty> = PassOption::new($flag, $default,
            "Has no effect on the ops that Tessir has");
    )*};
}

without_effect! {
    DYNAMIC: bool = "dynamic", "false";
    ROLLBACK: bool = "allow-pattern-rollback", "true";
    AMX: bool = "enable-amx", "false";
    NEON: bool = "enable-arm-neon", "false";
    SVE: bool = "enable-arm-sve", "false";
    I8MM: bool = "enable-arm-i8mm", "false";
    ARM_BF16: bool = "enable-arm-bf16", "false";
    X86: bool = "enable-x86vector", "false";
}

macro_rules! extensions {
    ($($dialect:ident: $($table:expr),+;)*) => {$(
        pub(super) fn $dialect() -> Registry {
            let extension = lowering_extension(concat!(stringify!($dialect), "-to-llvm"), &dialects::$dialect::DIALECT,
                &[$($table),+]);
            Registry::new().add_extension(extension).clone()
        }
    )*};
}

extensions! {
    arith: super::arith::ARITH;
    cf: super::cf::CF;
    complex: super::complex::COMPLEX;
    func: super::func::FUNC;
    index: super::arith::INDEX;
    math: super::math::MATH;
    memref: super::memref::ACCESSES, super::allocation::ALLOCATIONS, super::views::VIEWS;
    ub: super::cf::UB;
    vector: super::vector::ACCESSES, super::vector::ARITHMETIC, super::vector::LANES;
}

/// Lowers every op that has a lowering attached.
pub static CONVERT_TO_LLVM: PassDef =
    PassDef::new("convert-to-llvm", "Lower all dialects that can be to the llvm dialect", |pass| {
        let dialects = lowering::dialects_named(pass, &FILTER_DIALECTS)?;
        let options = of_layout(pass)?;
        lowering::run(pass, options, &lowering::target_for(&dialects))
    })
    .builds(&[&llvm::DIALECT])
    .options(&[&FILTER_DIALECTS, &DYNAMIC, &ROLLBACK]);

/// Computes with the parts of complex numbers, by the formulas of [`CONVERT_COMPLEX_TO_LLVM`].
pub static CONVERT_COMPLEX_TO_STANDARD: PassDef =
    PassDef::new("convert-complex-to-standard", "Compute complex arithmetic with arith and math ops", |pass| {
        use dialects::complex::{BitcastOp, ConstantOp, CreateOp, DIALECT, ImOp, ReOp};
        let options =
            Options { complex_range: *pass.option(&COMPLEX_RANGE), stays_standard: true, ..Options::default() };
        let kept = [BitcastOp::DEF, ConstantOp::DEF, CreateOp::DEF, ImOp::DEF, ReOp::DEF];
        let target =
            kept.into_iter().fold(lowering::target_for(&[&DIALECT]), |target, def| target.op(def, Legality::Legal));
        lowering::run(pass, options, &target)
    })
    .builds(&[&dialects::arith::DIALECT, &dialects::math::DIALECT])
    .brings(complex)
    .options(&[&COMPLEX_RANGE]);

pub(super) fn with_index_width(pass: &PassContext<'_>) -> Result<Options<'static>> {
    match *pass.option(&INDEX_BITWIDTH) {
        0 => of_layout(pass),
        width => with_width(pass, width),
    }
}

/// The default options, with the width that the data layout gives `index`.
pub(super) fn of_layout(pass: &PassContext<'_>) -> Result<Options<'static>> {
    with_width(
        pass,
        tessir_llvm_dialects::dlti::DataLayout::at(&pass.scope(), pass.op).index_width(pass.ir).unwrap_or(64),
    )
}

pub(super) fn with_width(pass: &PassContext<'_>, width: u32) -> Result<Options<'static>> {
    match width {
        1..=Type::MAX_INT_WIDTH => Ok(Options { index: Type::int(width), ..Options::default() }),
        width => Err(Diagnostic::error(
            pass.op.location(pass.ir),
            format!("no integer has the {width} bits that `index` is to have"),
        )),
    }
}

pub(super) fn only(pass: &mut PassContext<'_>, dialect: &'static DialectDef, options: Options<'_>) -> Result {
    lowering::run(pass, options, &lowering::target_for(&[dialect]))
}

macro_rules! passes {
    ($($name:ident = $flag:literal, $dialect:ident, [$($option:ident),* $(,)?], $options:expr;)*) => {$(
        #[doc = concat!("Lowers the `", stringify!($dialect), "` dialect.")]
        pub static $name: PassDef = PassDef::new($flag,
            concat!("Lower the ", stringify!($dialect), " dialect to the llvm dialect"), |pass| {
            let options: fn(&PassContext<'_>) -> Result<Options<'static>> = $options;
            only(pass, &dialects::$dialect::DIALECT, options(pass)?)
        })
        .builds(&[&llvm::DIALECT])
        .brings($dialect)
        .options(&[$(&$option),*]);
    )*};
}

passes! {
    CONVERT_ARITH_TO_LLVM = "convert-arith-to-llvm", arith, [INDEX_BITWIDTH], with_index_width;
    CONVERT_CF_TO_LLVM = "convert-cf-to-llvm", cf, [INDEX_BITWIDTH], with_index_width;
    CONVERT_COMPLEX_TO_LLVM = "convert-complex-to-llvm", complex, [COMPLEX_RANGE],
        |pass| Ok(Options { complex_range: *pass.option(&COMPLEX_RANGE), ..of_layout(pass)? });
    CONVERT_FUNC_TO_LLVM = "convert-func-to-llvm", func, [INDEX_BITWIDTH, BARE_POINTERS],
        |pass| Ok(Options { bare_pointers: *pass.option(&BARE_POINTERS), ..with_index_width(pass)? });
    CONVERT_INDEX_TO_LLVM = "convert-index-to-llvm", index, [INDEX_BITWIDTH], with_index_width;
    CONVERT_MATH_TO_LLVM = "convert-math-to-llvm", math, [APPROXIMATE_LOG1P],
        |pass| Ok(Options { approximate_log1p: *pass.option(&APPROXIMATE_LOG1P), ..of_layout(pass)? });
    CONVERT_UB_TO_LLVM = "convert-ub-to-llvm", ub, [INDEX_BITWIDTH], with_index_width;
    FINALIZE_MEMREF_TO_LLVM = "finalize-memref-to-llvm", memref, [INDEX_BITWIDTH, ALIGNED_ALLOC, GENERIC_ALLOCATORS],
    |pass| {
        let aligned_alloc = *pass.option(&ALIGNED_ALLOC);
        let generic_allocators = *pass.option(&GENERIC_ALLOCATORS);
        Ok(Options { aligned_alloc, generic_allocators, ..with_index_width(pass)? })
    };
}
