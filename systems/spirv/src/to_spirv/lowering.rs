//! The interface that lowers an op, what it works with, and the sweep over a body.

use tessir_core_dialects::arith::FastMathFlags;
use tessir_core_dialects::{arith, func, index, memref};
use tessir_engine::*;
use tessir_spirv_dialects::spirv::{self, Requirement, TargetEnv};

use super::globals::Globals;
use super::types::Target;

/// What a driver may fuse and reassociate, unless it is decorated `NoContraction`.
const FLOAT_ARITHMETIC: [&OpDef; 6] = [
    spirv::FAddOp::DEF,
    spirv::FSubOp::DEF,
    spirv::FMulOp::DEF,
    spirv::FDivOp::DEF,
    spirv::FRemOp::DEF,
    spirv::GlFmaOp::DEF,
];

/// For an op: replaces it by ops of the `spirv` dialect. It runs only if the op's types can be converted, and returns
/// `None`, having changed nothing, if it cannot lower this op.
#[derive(Clone, Copy)]
pub struct LowerToSpirv(fn(Op, &mut Lowering<'_>) -> Option<()>);

interface!(LowerToSpirv);

impl LowerToSpirv {
    /// The lowering that `lower` does.
    pub const fn new(lower: fn(Op, &mut Lowering<'_>) -> Option<()>) -> Self {
        Self(lower)
    }
}

/// What a lowering works with. It dereferences to the [`Converter`], and so to a builder placed before the op.
pub struct Lowering<'a> {
    converter: Converter<'a>,
    pub(super) target: &'a Target,
    pub(super) outer: &'a Scope<'a>,
    pub(super) owner: Op,
    pub(super) globals: Globals,
    /// Whether every branch of the body can be converted, and so the arguments of its blocks.
    pub(super) converts_blocks: bool,
    /// Views of memrefs. Accesses look through them, and they go if nothing else uses them.
    pub(super) views: Vec<Op>,
    /// Whether the float arithmetic of the current op must be done as it is written, which a shader has to ask for.
    keeps_float_order: bool,
    refusal: Option<String>,
}

impl<'a> std::ops::Deref for Lowering<'a> {
    type Target = Converter<'a>;

    fn deref(&self) -> &Converter<'a> {
        &self.converter
    }
}

impl std::ops::DerefMut for Lowering<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.converter
    }
}

/// Which ops a pass lowers.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    /// Those of these dialects that can be.
    Some(&'static [&'static DialectDef]),
    /// All of this dialect, or the pass fails.
    AllOf(&'static DialectDef),
    /// All, or the pass fails.
    All,
}

impl Selection {
    fn has(self, dialect: &DialectDef) -> bool {
        match self {
            Self::Some(dialects) => dialects.contains(&dialect),
            Self::AllOf(own) => own == dialect,
            Self::All => dialect != &spirv::DIALECT,
        }
    }
}

/// Lowers the selected ops of one body, after the bodies in it have asked for `globals`.
pub(super) fn lower_body(
    body: &mut BodyContext<'_>,
    target: &Target,
    selection: Selection,
    globals: Globals,
) -> Result<Globals> {
    let (cx, outer, owner) = (body.cx(), body.outer(), body.owner().op);
    let types = |cx: &Context, ty| target.convert(cx, ty);
    // A fold makes constants of `arith`, or of `index` for its own ops.
    let folds_all = selection.has(&arith::DIALECT);
    let is_visited =
        |dialect| selection.has(dialect) || folds_all && dialect != &spirv::DIALECT && dialect != &builtin::DIALECT;
    let Some(converter) = Converter::new(cx, body.ir, &types, |ir, op| is_visited(op.def(ir).dialect())) else {
        return Ok(globals);
    };
    let mut c = Lowering {
        converter,
        target,
        outer,
        owner,
        globals,
        converts_blocks: false,
        views: Vec::new(),
        keeps_float_order: true,
        refusal: None,
    };
    c.converts_blocks = super::control::converts_all_branches(&mut c);
    if selection.has(owner.def(outer).dialect()) && owner.interface::<LowerToSpirv>(outer).is_some() {
        let is_done = super::func::lower_arguments(&mut c).is_some();
        if !is_done && matches!(selection, Selection::All) {
            return Err(c.failure(outer, owner));
        }
    }
    let mut left = Vec::new();
    while let Some(op) = c.next_op() {
        let dialect = op.def(&c).dialect();
        if (folds_all || dialect == &index::DIALECT) && c.fold(op) || !selection.has(dialect) {
            continue;
        }
        c.refusal = None;
        if c.lower(op).is_none() && !matches!(selection, Selection::Some(_)) {
            left.push((op, c.refusal.take()));
        }
    }
    for view in std::mem::take(&mut c.views).into_iter().rev() {
        if view.is_live(&c) && view.is_unused(&c) {
            c.erase(view);
        }
    }
    // A constant that was folded into its users need not have a counterpart.
    for (op, refusal) in left {
        if op.is_live(&c) && op.has(&c, Traits::CONSTANT) && op.is_unused(&c) && matches!(selection, Selection::All) {
            c.erase(op);
        } else if op.is_live(&c) {
            c.refusal = refusal;
            return Err(c.failure(&c, op));
        }
    }
    let mut globals = std::mem::take(&mut c.globals);
    c.converter.finish_partial();
    let stray =
        body.ir.walk().find(|&op| matches!(selection, Selection::All) && selection.has(op.def(body.ir).dialect()));
    if let Some(op) = stray {
        return Err(
            op.error(body.ir, "is left after lowering to SPIR-V: a value is used where its type has no counterpart")
        );
    }
    if owner.has(outer, Traits::SYMBOL_TABLE) {
        std::mem::take(&mut globals).declare(cx, body.ir);
    }
    Ok(globals)
}

impl Lowering<'_> {
    fn lower(&mut self, op: Op) -> Option<()> {
        let lowering = op.interface::<LowerToSpirv>(self).copied()?;
        let types: TypeList = op.operands(self).types().chain(op.results(self).types()).collect();
        self.require_types(&types)?;
        let moves_values = op.regions(self).len() + op.successors(self).len() > 0
            && !op.is::<memref::GenericAtomicRMWOp>(self)
            || op.is::<arith::SelectOp>(self)
            || op.is::<func::CallOp>(self);
        let is_logical = self.target.options.is_device_module && !self.target.is_kernel();
        let moves_pointer = is_logical && moves_values && types.iter().any(|ty| ty.is_memref(self));
        self.require(!moves_pointer, "a shader must know when it is compiled which buffer a memref is")?;
        let may_reorder = FastMathFlags::of(self, op).contains(FastMathFlags::CONTRACT | FastMathFlags::REASSOC);
        self.keeps_float_order = !may_reorder && !self.target.is_kernel();
        lowering.0(op, self)
    }

    fn failure(&self, ir: &Body, op: Op) -> Diagnostic {
        match &self.refusal {
            Some(why) => op.error(ir, format_args!("cannot be lowered to SPIR-V: {why}")),
            None => op.error(ir, "has no lowering to SPIR-V; lower or expand it to simpler ops first"),
        }
    }

    /// What the device offers.
    pub fn env(&self) -> &TargetEnv {
        &self.target.env
    }

    /// Declines to lower the op. A pass that must lower it reports `why`.
    pub fn refuse<T>(&mut self, why: impl Into<String>) -> Option<T> {
        self.refusal = Some(why.into());
        None
    }

    /// Declines unless `condition` holds.
    pub(super) fn require(&mut self, condition: bool, why: &str) -> Option<()> {
        if condition { Some(()) } else { self.refuse(why) }
    }

    /// Declines unless the device has the instruction `def`.
    pub fn require_op(&mut self, def: &'static OpDef) -> Option<()> {
        self.require_all(Requirement::of_kind(def))
    }

    pub(super) fn require_all(&mut self, needs: Vec<Requirement>) -> Option<()> {
        match needs.into_iter().find(|need| !self.env().allows(need)) {
            Some(need) => self.refuse(format!("it needs {need}, which 'spirv.target_env' does not offer")),
            None => Some(()),
        }
    }

    /// Declines unless all of `types` can be converted.
    pub(super) fn require_types(&mut self, types: &[Type]) -> Option<()> {
        match types.iter().find(|&&ty| self.converter.ty(ty).is_none()) {
            Some(&ty) => self.refuse(self.target.explain(self.cx(), ty)),
            None => Some(()),
        }
    }

    /// The type that stands for `ty`.
    pub fn ty(&mut self, ty: Type) -> Option<Type> {
        self.converter.ty(ty)
    }

    /// The integer type that `index` becomes.
    pub fn index_type(&self) -> Type {
        self.target.options.index
    }

    /// The converted type of the first result of `op`.
    pub fn result_type(&mut self, op: Op) -> Option<Type> {
        let ty = op.result_at(self, 0).ty(self);
        self.converter.ty(ty)
    }

    /// Replaces `op` by `value`, as a lowering's last step.
    pub fn finish_with(&mut self, op: Op, value: Value) -> Option<()> {
        self.replace(op, &[value]);
        Some(())
    }

    /// Builds an op of the kind `def` with one result.
    pub fn emit(&mut self, def: &'static OpDef, ty: Type, operands: &[Value], props: &[Option<Attr>]) -> Value {
        let op = self.build(&OpState::new(def).operands(operands).results(&[ty]).props(props));
        if self.keeps_float_order && FLOAT_ARITHMETIC.contains(&def) {
            self.set_attr(op, "no_contraction", Some(Attr::UNIT));
        }
        op.result_at(self, 0)
    }

    /// Runs `build` with the builder at the end of `block`.
    pub(super) fn in_block<T>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.position, Position::End(block));
        let built = build(self);
        self.position = outer;
        built
    }
}
