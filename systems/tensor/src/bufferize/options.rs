//! The options of `--one-shot-bufferize`.

use tessir_engine::pass::{AnyOption, OptionValue, PassOption};
use tessir_engine::{Body, Diagnostic, DialectDef, Op, PassContext, Result};

static FUNCTION_BOUNDARIES: PassOption<bool> =
    PassOption::new("bufferize-function-boundaries", "false", "Give functions and calls memrefs in place of tensors");
static BOUNDARY_LAYOUT: PassOption<Layout> = PassOption::new(
    "function-boundary-type-conversion",
    "infer-layout-map",
    "The layout of arguments and results: infer-layout-map, identity-layout-map or fully-dynamic-layout-map",
);
static UNKNOWN_LAYOUT: PassOption<Layout> = PassOption::new(
    "unknown-type-conversion",
    "fully-dynamic-layout-map",
    "The layout of a tensor from an op that stays: identity-layout-map or fully-dynamic-layout-map",
);
static LOOP_ALLOCATIONS: PassOption<bool> = PassOption::new(
    "allow-return-allocs-from-loops",
    "false",
    "Let an iteration hand on another buffer than the one that it got",
);
static UNKNOWN_OPS: PassOption<bool> =
    PassOption::new("allow-unknown-ops", "false", "Leave ops that cannot be bufferized on tensors");
static COPY_BEFORE_WRITE: PassOption<bool> =
    PassOption::new("copy-before-write", "false", "Write into a new buffer each time");
static ALWAYS_COPYING: PassOption<Vec<String>> =
    PassOption::new("no-analysis-func-filter", "", "The functions in which to copy before each write");
static DIALECT_FILTER: PassOption<Vec<String>> =
    PassOption::new("dialect-filter", "", "Bufferize only the ops of these dialects");
static ALIGNMENT: PassOption<u32> = PassOption::new("buffer-alignment", "64", "The alignment of new buffers, or 0");
static MUST_INFER_SPACE: PassOption<bool> =
    PassOption::new("must-infer-memory-space", "false", "Fail where the memory space of a buffer would be the default");
static ENCODING_AS_SPACE: PassOption<bool> =
    PassOption::new("use-encoding-for-memory-space", "false", "Take a tensor's encoding as its memory space");
static EXPLAIN: PassOption<bool> =
    PassOption::new("explain-copies", "false", "Give a remark for each copy, with the read that forces it");
static PRINT_CONFLICTS: PassOption<bool> = PassOption::new("print-conflicts", "false", "The same as explain-copies");
static ANALYSIS_ONLY: PassOption<bool> =
    PassOption::new("test-analysis-only", "false", "Only mark each op with the operands that it uses in place");
static CHECK_PARALLEL: PassOption<bool> =
    PassOption::new("check-parallel-regions", "true", "Give each run of a parallel region its own buffer to write");
static HEURISTIC: PassOption<String> =
    PassOption::new("analysis-heuristic", "bottom-up", "Has no effect: the analysis has one order");
static FUZZER_SEED: PassOption<u32> =
    PassOption::new("analysis-fuzzer-seed", "0", "Has no effect: the analysis has one order");

pub(super) static ONLY_FUNCTION: PassOption<String> =
    PassOption::new("only-function", "", "Bufferize only the body of this function, which keeps its signature");

pub(super) static ALL: &[&dyn AnyOption] = &[
    &LOOP_ALLOCATIONS,
    &UNKNOWN_OPS,
    &FUZZER_SEED,
    &HEURISTIC,
    &ALIGNMENT,
    &FUNCTION_BOUNDARIES,
    &CHECK_PARALLEL,
    &COPY_BEFORE_WRITE,
    &DIALECT_FILTER,
    &EXPLAIN,
    &BOUNDARY_LAYOUT,
    &MUST_INFER_SPACE,
    &ALWAYS_COPYING,
    &ONLY_FUNCTION,
    &PRINT_CONFLICTS,
    &ANALYSIS_ONLY,
    &UNKNOWN_LAYOUT,
    &ENCODING_AS_SPACE,
];

/// The layout of a buffer whose maker is out of sight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// That of the returned buffer for a function's result, and otherwise dynamic.
    Inferred,
    Identity,
    Dynamic,
}

impl OptionValue for Layout {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "infer-layout-map" => Ok(Self::Inferred),
            "identity-layout-map" => Ok(Self::Identity),
            "fully-dynamic-layout-map" => Ok(Self::Dynamic),
            _ => Err("infer-layout-map, identity-layout-map or fully-dynamic-layout-map".into()),
        }
    }
}

/// Where a buffer goes if nothing else tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DefaultSpace {
    Plain,
    Encoding,
    Refused,
}

#[derive(Clone, Copy)]
pub(super) struct Options<'a> {
    pub(super) function_boundaries: bool,
    pub(super) boundary_layout: Layout,
    pub(super) unknown_layout: Layout,
    pub(super) allows_loop_allocations: bool,
    pub(super) allows_unknown_ops: bool,
    pub(super) copies_before_write: bool,
    pub(super) always_copying: &'a [String],
    pub(super) alignment: Option<i64>,
    pub(super) default_space: DefaultSpace,
    pub(super) explains: bool,
    pub(super) analysis_only: bool,
    pub(super) checks_parallel_regions: bool,
    dialects: &'a [&'static DialectDef],
}

/// The dialects that `dialect-filter` names.
pub(super) fn chosen_dialects(pass: &PassContext<'_>) -> Result<Vec<&'static DialectDef>> {
    let registry = pass.ir.view().registry();
    let dialects: Result<_, _> = pass.option(&DIALECT_FILTER).iter().map(|name| registry.dialect(name)).collect();
    dialects.map_err(|error| Diagnostic::error(pass.op.location(pass.ir), error.to_string()))
}

impl<'a> Options<'a> {
    pub(super) fn of<'p: 'a>(pass: &PassContext<'p>, dialects: &'a [&'static DialectDef]) -> Result<Self> {
        let refuse = |message: &str| Err(Diagnostic::error(pass.op.location(pass.ir), message));
        let default_space = match (*pass.option(&MUST_INFER_SPACE), *pass.option(&ENCODING_AS_SPACE)) {
            (true, true) => {
                return refuse("give only one of must-infer-memory-space and use-encoding-for-memory-space");
            }
            (true, false) => DefaultSpace::Refused,
            (false, true) => DefaultSpace::Encoding,
            (false, false) => DefaultSpace::Plain,
        };
        let alignment = *pass.option(&ALIGNMENT);
        if alignment.count_ones() > 1 {
            return refuse("buffer-alignment must be 0 or a power of two");
        }
        Ok(Self {
            function_boundaries: *pass.option(&FUNCTION_BOUNDARIES),
            boundary_layout: *pass.option(&BOUNDARY_LAYOUT),
            unknown_layout: *pass.option(&UNKNOWN_LAYOUT),
            allows_loop_allocations: *pass.option(&LOOP_ALLOCATIONS),
            allows_unknown_ops: *pass.option(&UNKNOWN_OPS),
            copies_before_write: *pass.option(&COPY_BEFORE_WRITE),
            always_copying: pass.option(&ALWAYS_COPYING).as_slice(),
            alignment: (alignment != 0).then_some(alignment.into()),
            default_space,
            explains: *pass.option(&EXPLAIN) || *pass.option(&PRINT_CONFLICTS),
            analysis_only: *pass.option(&ANALYSIS_ONLY),
            checks_parallel_regions: *pass.option(&CHECK_PARALLEL),
            dialects,
        })
    }

    /// Whether the options leave `op` on tensors.
    pub(super) fn excludes(&self, ir: &Body, op: Op) -> bool {
        let dialect = op.def(ir).dialect();
        !self.dialects.is_empty() && !self.dialects.contains(&dialect)
            || !self.function_boundaries && dialect == &tessir_core_dialects::func::DIALECT
    }
}
