//! The interface that lowers an op, what it works with, and the conversion of a body.

use tessir_core_dialects::arith::FastMathFlags;
use tessir_core_dialects::{arith, func, index, memref};
use tessir_engine::arena::OpState;
use tessir_engine::rewrite::{Conversion, ConversionTarget, Legality, Obstacle};
use tessir_engine::*;
use tessir_spirv_dialects::spirv::{self, Requirement, TargetEnv};
use tessir_vector_dialects::vector;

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
    legality: &'a ConversionTarget<'a>,
    /// Whether ops of all dialects are folded. A fold makes constants of `arith`, or of `index` for its own ops.
    folds_all: bool,
}

wrap_converter!(Lowering);

/// Lowers the ops of one body that `legality` does not call legal, after the bodies in it have asked for `globals`.
pub(super) fn lower_body(
    body: &mut BodyContext<'_>,
    target: &Target,
    legality: &ConversionTarget<'_>,
    globals: Globals,
) -> Result<Globals> {
    let cx = body.cx();
    let outer = body.outer();
    let owner = body.owner().op;
    let types = |cx: &Context, ty| target.convert(cx, ty);
    let folds_all = legality.converts(&arith::DIALECT) || legality.converts(&vector::DIALECT);
    let is_visited =
        |dialect| legality.converts(dialect) || folds_all && dialect != &spirv::DIALECT && dialect != &builtin::DIALECT;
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
        legality,
        folds_all,
    };
    c.converts_blocks = super::control::converts_all_branches(&mut c);
    if legality.converts(owner.def(outer).dialect()) && owner.interface::<LowerToSpirv>(outer).is_some() {
        let is_done = super::func::lower_arguments(&mut c).is_some();
        if !is_done && legality.of(outer, owner).is_illegal() {
            let obstacle = c.take_refusal();
            return Err(owner.error(outer, c.describe(&obstacle)));
        }
    }
    c.sweep();
    c.erase_unused();
    c.conclude()?;
    let mut globals = c.globals;
    if owner.has(outer, Traits::SYMBOL_TABLE) {
        std::mem::take(&mut globals).declare(cx, body.ir);
    }
    Ok(globals)
}

impl<'a> Conversion<'a> for Lowering<'a> {
    type Rule = LowerToSpirv;

    fn legality(&self, op: Op) -> Legality {
        self.legality.of(self, op)
    }

    fn folds(&self, op: Op, _: Legality) -> bool {
        self.folds_all || op.def(self).dialect() == &index::DIALECT
    }

    fn rule(&self, op: Op) -> Option<LowerToSpirv> {
        op.interface::<LowerToSpirv>(self).copied()
    }

    fn rewrite(&mut self, op: Op, lowering: LowerToSpirv) -> Option<()> {
        let moves_values = op.regions(self).len() + op.successors(self).len() > 0
            && !op.is::<memref::GenericAtomicRMWOp>(self)
            || op.is::<arith::SelectOp>(self)
            || op.is::<func::CallOp>(self);
        let is_logical = self.target.options.is_device_module && !self.target.is_kernel();
        let mut values = op.operands(self).chain(op.results(self));
        let moves_pointer = is_logical && moves_values && values.any(|value| value.ty(self).is_memref(self));
        self.require(!moves_pointer, "a shader must know when it is compiled which buffer a memref is")?;
        let may_reorder = FastMathFlags::of(self, op).contains(FastMathFlags::CONTRACT | FastMathFlags::REASSOC);
        self.keeps_float_order = !may_reorder && !self.target.is_kernel();
        lowering.0(op, self)
    }

    fn describe(&self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Refused(why) => format!("cannot be lowered to SPIR-V: {why}"),
            Obstacle::Type(ty) => format!("cannot be lowered to SPIR-V: {}", self.target.explain(self.cx(), *ty)),
            Obstacle::Remains => {
                "is left after lowering to SPIR-V: a value is used where its type has no counterpart".into()
            }
            _ => "has no lowering to SPIR-V; lower or expand it to simpler ops first".into(),
        }
    }
}

impl Lowering<'_> {
    /// Erases what needs no counterpart: views that accesses have looked through and, in a device's module, constants
    /// that have been folded into their users.
    fn erase_unused(&mut self) {
        for view in std::mem::take(&mut self.views).into_iter().rev() {
            if view.is_live(self) && view.is_unused(self) {
                self.erase(view);
            }
        }
        if self.target.options.is_device_module {
            for op in self.unconverted_ops() {
                if op.has(self, Traits::CONSTANT) && op.is_unused(self) {
                    self.erase(op);
                }
            }
        }
    }

    /// What the device offers.
    pub fn env(&self) -> &TargetEnv {
        &self.target.env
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

    /// The integer type that `index` becomes.
    pub fn index_type(&self) -> Type {
        self.target.options.index
    }

    /// The converted type of the first result of `op`.
    pub fn result_type(&mut self, op: Op) -> Option<Type> {
        let ty = op.result_at(self, 0).ty(self);
        self.converter.ty(ty)
    }

    /// Builds an op of the kind `def` with one result.
    pub fn emit(&mut self, def: &'static OpDef, ty: Type, operands: &[Value], props: &[Option<Attr>]) -> Value {
        let op = self.build(&OpState::new(def).operands(operands).results(&[ty]).props(props));
        if self.keeps_float_order && FLOAT_ARITHMETIC.contains(&def) {
            self.set_attr(op, spirv::NO_CONTRACTION, Some(Attr::UNIT));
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
