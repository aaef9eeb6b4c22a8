//! The passes that lower single dialects, and the extensions that they bring.

use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::rewrite::{ConversionTarget, Legality};
use tessir_engine::*;
use tessir_spirv_dialects::spirv::{self, TargetEnv};

use super::globals::Globals;
use super::lowering::lower_body;
use super::types::{Options, Target};

/// The dialects that are lowered, under one path for the macros below.
mod dialects {
    pub use tessir_core_dialects::*;
    pub use tessir_gpu_dialects::gpu;
    pub use tessir_vector_dialects::vector;
}

pub(super) static WIDE_INDEX: PassOption<bool> =
    PassOption::new("use-64bit-index", "false", "Give `index` 64 bits rather than 32");
static EMULATE_NARROW: PassOption<bool> =
    PassOption::new("emulate-lt-32-bit-scalar-types", "true", "Hold a narrow scalar that the target lacks in 32 bits");
static EMULATE_FLOATS: PassOption<bool> =
    PassOption::new("emulate-unsupported-float-types", "true", "Move floats of 8 bits about as integers");
static BOOL_BITS: PassOption<BoolBits> =
    PassOption::new("bool-num-bits", "8", "The bits that an `i1` takes up in memory");

struct BoolBits(u32);

impl OptionValue for BoolBits {
    fn parse(text: &str) -> Result<Self, String> {
        let bits = text.parse().ok().filter(|bits| matches!(bits, 1 | 2 | 4 | 8 | 16 | 32));
        bits.map(Self).ok_or_else(|| "1, 2, 4, 8, 16 or 32".into())
    }
}

macro_rules! extensions {
    ($($dialect:ident: $($table:expr),+;)*) => {
        /// The extensions that lower Tessir's dialects to the `spirv` dialect. The passes bring them.
        pub fn extensions() -> Registry {
            let mut registry = Registry::new();
            $(
                let extension =
                    Extension::new(concat!(stringify!($dialect), "-to-spirv")).needs(&[&dialects::$dialect::DIALECT]);
                registry.add_extension(extension.generates(&[&spirv::DIALECT]).run(|changes| {
                    for &(def, lowering) in [$($table),+].into_iter().flatten() {
                        changes.attach(def, lowering);
                    }
                    Ok(())
                }));
            )*
            registry
        }
    };
}

extensions! {
    arith: super::arith::ARITH;
    cf: super::control::CF;
    func: super::func::FUNC;
    gpu: super::gpu::GPU, super::matrix::MATRIX;
    index: super::arith::INDEX;
    math: super::math::MATH;
    memref: super::memref::MEMREF;
    scf: super::control::SCF;
    ub: super::control::UB;
    vector: super::vector::VECTOR;
}

/// The target of the nearest module around the body that has one, or the default.
pub(super) fn target_around(body: &BodyContext<'_>) -> TargetEnv {
    let around = std::iter::once(body.owner()).chain(body.outer().ancestors(body.owner().op));
    let mut modules = around.filter(|outer| outer.op.has(outer.ir, Traits::SYMBOL_TABLE));
    modules
        .find_map(|outer| TargetEnv::of(outer.ir, super::kernels::own_target(outer.ir, outer.op)?))
        .unwrap_or_default()
}

pub(super) fn with_index(pass: &PassContext<'_>) -> Options {
    Options { index: if *pass.option(&WIDE_INDEX) { Type::I64 } else { Type::I32 }, ..Options::default() }
}

fn with_emulation(pass: &PassContext<'_>) -> Options {
    let emulates_narrow = *pass.option(&EMULATE_NARROW);
    let emulates_small_floats = *pass.option(&EMULATE_FLOATS);
    Options { emulates_narrow, emulates_small_floats, ..Options::default() }
}

fn run(pass: &mut PassContext<'_>, legality: &ConversionTarget<'_>, options: Options) -> Result {
    let globals = pass.fold_bodies(|body, inner: Vec<Globals>| {
        let target = Target::new(target_around(body), options, body.ir.view().clone());
        lower_body(body, &target, legality, inner.into_iter().collect())
    })?;
    if globals.is_empty() {
        return Ok(());
    }
    Err(pass.op.error(pass.ir, "needs global variables in its module to be lowered; run the pass on the module"))
}

macro_rules! passes {
    ($($name:ident = $flag:literal, $what:literal, $legality:expr, [$($option:ident),* $(,)?], $options:expr;)*) => {$(
        #[doc = concat!("Lowers ", $what, ".")]
        pub static $name: PassDef = PassDef::new($flag, concat!("Lower ", $what, " to the spirv dialect"), |pass| {
            let options: fn(&PassContext<'_>) -> Options = $options;
            run(pass, &$legality, options(pass))
        })
        .builds(&[&spirv::DIALECT])
        .brings(extensions)
        .options(&[$(&$option),*]);
    )*};
}

/// The ops of these dialects are lowered where they can be.
macro_rules! some {
    ($($dialect:ident),*) => { ConversionTarget::new()$(.dialect(&dialects::$dialect::DIALECT, Legality::Optional))* };
}

/// All ops of `dialect` are lowered, or the pass fails.
fn all_of(dialect: &'static DialectDef) -> ConversionTarget<'static> {
    ConversionTarget::new().dialect(dialect, Legality::Illegal)
}

passes! {
    CONVERT_ARITH_TO_SPIRV = "convert-arith-to-spirv", "the arith dialect", all_of(&dialects::arith::DIALECT),
        [EMULATE_NARROW, EMULATE_FLOATS], with_emulation;
    CONVERT_CF_TO_SPIRV = "convert-cf-to-spirv", "the cf dialect", some!(cf), [
        EMULATE_NARROW, EMULATE_FLOATS,
    ], with_emulation;
    CONVERT_FUNC_TO_SPIRV = "convert-func-to-spirv", "the func dialect", some!(func), [
        EMULATE_NARROW, EMULATE_FLOATS,
    ], with_emulation;
    CONVERT_INDEX_TO_SPIRV = "convert-index-to-spirv", "the index dialect", all_of(&dialects::index::DIALECT),
        [WIDE_INDEX], with_index;
    CONVERT_MATH_TO_SPIRV = "convert-math-to-spirv", "the math dialect", some!(math), [], |_| Options::default();
    CONVERT_MEMREF_TO_SPIRV = "convert-memref-to-spirv", "the memref dialect", some!(memref), [BOOL_BITS, WIDE_INDEX],
        |pass| Options { bool_bits: pass.option(&BOOL_BITS).0, ..with_index(pass) };
    CONVERT_SCF_TO_SPIRV = "convert-scf-to-spirv", "the scf, arith, func, index and memref dialects",
        some!(scf, arith, func, index, memref), [], |_| Options::default();
    CONVERT_UB_TO_SPIRV = "convert-ub-to-spirv", "the ub dialect", some!(ub), [], |_| Options::default();
    CONVERT_VECTOR_TO_SPIRV = "convert-vector-to-spirv", "the vector and ub dialects", some!(vector, ub), [],
        |_| Options::default();
}
