//! The interface that lowers an op, what it works with, and the conversion of a body.

use tessir_engine::arena::{OpState, TypeList, ValueList};
use tessir_engine::interned::element_count;
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::{Conversion, ConversionTarget, Legality, Obstacle, TypeConversion};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex, LowersToLlvm};

use super::declarations::Needs;
use super::stack::Frame;
use super::types::Options;

/// For an op: replaces it by ops of the `llvm` dialect. It runs only if the op's types can be converted, and returns
/// `None`, having changed nothing, if it cannot lower this op.
#[derive(Clone, Copy)]
pub struct LowerToLlvm {
    lower: fn(Op, &mut Lowering<'_>) -> Option<()>,
    splitting: Splitting,
}

/// Whether a lowering splits its op's block.
#[derive(Clone, Copy, PartialEq)]
enum Splitting {
    Never,
    WherePossible,
    Always,
}

interface!(LowerToLlvm);

impl LowerToLlvm {
    /// The lowering that `lower` does.
    pub const fn new(lower: fn(Op, &mut Lowering<'_>) -> Option<()>) -> Self {
        Self { lower, splitting: Splitting::Never }
    }

    pub(super) fn run(self, op: Op, c: &mut Lowering<'_>) -> Option<()> {
        (self.lower)(op, c)
    }

    /// Marks a lowering that splits its op's block. These run last and backwards, so that each split moves few ops, and
    /// not at all in a region that can have only one block.
    pub const fn splits_block(self) -> Self {
        Self { splitting: Splitting::Always, ..self }
    }

    /// Marks a lowering that splits its op's block where [`Lowering::can_split_block`], and does without elsewhere.
    pub(super) const fn may_split_block(self) -> Self {
        Self { splitting: Splitting::WherePossible, ..self }
    }
}

/// Builds the results of the given types from the given operands.
type LowerElements<'a, 'f> = dyn Fn(&mut Lowering<'a>, &[Value], &[Type]) -> ValueList + 'f;

/// What a lowering works with. It dereferences to the [`Converter`], and so to a builder placed before the op.
pub struct Lowering<'a> {
    converter: Converter<'a>,
    pub(super) target: &'a ConversionTarget<'a>,
    pub(super) options: Options<'a>,
    pub(super) outer: &'a Scope<'a>,
    pub(super) owner: Op,
    pub(super) needs: Needs,
    pub(super) frame: Frame,
}

wrap_converter!(Lowering);

/// Lowers the ops of `dialects` where it can, or with none given those of all dialects.
pub(super) fn target_for(dialects: &[&'static DialectDef]) -> ConversionTarget<'static> {
    let others = if dialects.is_empty() { Legality::Optional } else { Legality::Legal };
    let mut target = ConversionTarget::new().others(others);
    for dialect in dialects {
        target = target.dialect(dialect, Legality::Optional);
    }
    target.dialect(&llvm::DIALECT, Legality::Legal).dialect(&builtin::DIALECT, Legality::Legal)
}

/// The registered dialects that `option` names.
pub(super) fn dialects_named(
    pass: &PassContext<'_>,
    option: &PassOption<Vec<String>>,
) -> Result<Vec<&'static DialectDef>> {
    let registry = pass.ir.view().registry();
    let dialects: Result<_, _> = pass.option(option).iter().map(|name| registry.dialect(name)).collect();
    dialects.map_err(|error| Diagnostic::error(pass.op.location(pass.ir), error.to_string()))
}

/// Lowers the ops that `target` does not call legal, in all bodies of the pass's op.
pub(super) fn run(pass: &mut PassContext<'_>, options: Options<'_>, target: &ConversionTarget<'_>) -> Result {
    let options = Options { has_global_for_memrefs: crate::escape::has_global_for_memrefs(pass.body()), ..options };
    let needs = pass.fold_bodies(|body, inner: Vec<Needs>| {
        let mut needs = lower_body(body, options, target, inner.into_iter().collect())?;
        if body.owner().op.has(body.owner().ir, Traits::SYMBOL_TABLE) {
            std::mem::take(&mut needs).declare(body.cx(), body.ir);
        }
        Ok(needs)
    })?;
    if needs.is_empty() {
        Ok(())
    } else {
        Err(pass.op.error(pass.ir, "needs declarations in its module to be lowered; run the pass on the module"))
    }
}

fn lower_body(
    body: &mut BodyContext<'_>,
    options: Options<'_>,
    target: &ConversionTarget<'_>,
    needs: Needs,
) -> Result<Needs> {
    if options.gpu.is_some_and(|side| side.skips(body)) {
        return Ok(needs);
    }
    let cx = body.cx();
    let outer = body.outer();
    let owner = body.owner().op;
    let options = Options { view: Some(outer.body().view()), ..options };
    let types = move |cx: &Context, ty| options.convert(cx, ty);
    let Some(converter) = select_ops(cx, body.ir, &types, target)? else { return Ok(needs) };
    let mut c = Lowering { needs, ..Lowering::new(converter, target, options, outer, owner) };
    let is_chosen = options.gpu.is_some() || target.of(outer, owner) != Legality::Legal;
    if is_chosen && target.converts(owner.def(outer).dialect()) && owner.interface::<LowerToLlvm>(outer).is_some() {
        super::func::lower_arguments(&mut c);
    } else if options.gpu.is_some() {
        super::gpu::lower_arguments(&mut c);
    }
    c.sweep();
    // Only the passes for GPUs have illegal ops.
    if options.gpu.is_some() {
        c.conclude()?;
    }
    let Lowering { converter, needs, frame, .. } = c;
    converter.finish_partial();
    if !frame.carried.is_empty()
        && let Some(converter) = Converter::new(cx, body.ir, &types, |_, _| false)
    {
        Lowering::new(converter, target, options, outer, owner).copy_carried(&frame.carried);
    }
    Ok(needs)
}

/// A converter for the ops of the dialects that `target` converts, also those with no lowering, which may fold away.
///
/// # Errors
/// If one of these dialects has promised lowerings that no extension has attached.
fn select_ops<'a>(
    cx: &'a Context,
    ir: &'a mut Body,
    types: &'a TypeConversion<'a>,
    target: &ConversionTarget<'_>,
) -> Result<Option<Converter<'a>>> {
    let mut unkept = None;
    let mut last_dialect = &builtin::DIALECT;
    let mut is_selected = false;
    let converter = Converter::new(cx, ir, types, |ir, op| {
        let dialect = op.def(ir).dialect();
        if dialect != last_dialect {
            last_dialect = dialect;
            is_selected = target.converts(dialect);
            if is_selected && let Err(promise) = ir.view().promised_interface::<LowersToLlvm>(dialect) {
                unkept.get_or_insert_with(|| op.error(ir, format_args!("cannot be lowered: {promise}")));
            }
        }
        is_selected
    });
    unkept.map_or(Ok(converter), Err)
}

impl<'a> Conversion<'a> for Lowering<'a> {
    type Rule = LowerToLlvm;

    #[inline]
    fn legality(&self, op: Op) -> Legality {
        self.target.of(self, op)
    }

    #[inline]
    fn folds(&self, _: Op, legality: Legality) -> bool {
        legality != Legality::Legal
    }

    #[inline]
    fn rule(&self, op: Op) -> Option<LowerToLlvm> {
        let for_gpu = self.options.gpu.and_then(|side| side.lowering(op.def(self)));
        for_gpu.or_else(|| op.interface::<LowerToLlvm>(self).copied())
    }

    #[inline]
    fn is_late(&self, lowering: LowerToLlvm) -> bool {
        lowering.splitting != Splitting::Never
    }

    #[inline]
    fn rewrite(&mut self, op: Op, lowering: LowerToLlvm) -> Option<()> {
        if lowering.splitting == Splitting::Always && !self.can_split_block(op) {
            return None;
        }
        lowering.run(op, self)
    }

    fn describe(&self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Refused(why) => format!("cannot be lowered: {why}"),
            other => other.describe(self.cx()),
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        converter: Converter<'a>,
        target: &'a ConversionTarget<'a>,
        options: Options<'a>,
        outer: &'a Scope<'a>,
        owner: Op,
    ) -> Self {
        Self { converter, target, options, outer, owner, needs: Needs::default(), frame: Frame::default() }
    }

    /// Whether the region that holds `op` can have several blocks.
    pub(super) fn can_split_block(&self, op: Op) -> bool {
        op.parent(self).map_or(self.owner.def(self.outer), |parent| parent.def(self)).allows_several_blocks()
    }

    /// The integer type that `index` becomes.
    pub fn index_type(&self) -> Type {
        self.options.index
    }

    /// The converted type of the result of `op` at `index`.
    pub fn result_type(&mut self, op: Op, index: usize) -> Option<Type> {
        let ty = op.result_at(self, index).ty(self);
        self.converter.ty(ty)
    }

    /// Builds the `index` constant `value`.
    pub fn index(&mut self, value: i64) -> Value {
        let ty = self.options.index;
        let attr = Attr::int(self, Type::INDEX, value);
        llvm::ConstantOp::emit(self, ty, attr)
    }

    /// Builds a constant of the scalar or one-dimensional type `ty` whose elements are all `scalar`.
    pub fn splat(&mut self, ty: Type, scalar: Attr) -> Value {
        let attr = if ty.is_number() { scalar } else { Attr::splat(self, ty, scalar) };
        llvm::ConstantOp::emit(self, ty, attr)
    }

    /// Builds a constant of the integer or vector type `ty` whose elements are all `value`.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.splat(ty, Attr::int(self, ty.element_or_self(self), value))
    }

    /// Builds an op of the kind `def` with one result.
    pub fn emit(&mut self, def: &'static OpDef, ty: Type, operands: &[Value], props: &[Option<Attr>]) -> Value {
        let op = self.build(&OpState::new(def).operands(operands).results(&[ty]).props(props));
        op.result_at(self, 0)
    }

    /// Builds the address of the element at `index` of the `element`s at `base`.
    pub fn element_address(&mut self, element: Type, base: Value, index: GepIndex) -> Value {
        llvm::GepOp::at(self, element, base, &[index]).res(self)
    }

    /// `value` as an integer of the type `ty`, extended as `extend` does or truncated.
    pub(super) fn resize(&mut self, value: Value, ty: Type, extend: &'static OpDef) -> Value {
        match value.ty(self).element_or_self(self).width().cmp(&ty.element_or_self(self).width()) {
            std::cmp::Ordering::Less => self.emit(extend, ty, &[value], &[]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => llvm::TruncOp::emit(self, ty, value),
        }
    }

    /// Lowers an op that acts on each element. `lower` gets scalars or one-dimensional vectors and the types of the
    /// results for them; for more dimensions it runs on each innermost vector.
    pub fn elementwise(&mut self, op: Op, lower: &LowerElements<'a, '_>) -> Option<()> {
        const MOST_UNROLLED: i64 = 1 << 20;
        let cx = self.cx();
        let outer =
            op.result_at(self, 0).ty(self).shape(cx).and_then(|shape| Some(shape.split_last()?.1)).unwrap_or_default();
        let count = element_count(outer).filter(|&count| count <= MOST_UNROLLED)?;
        let types: TypeList =
            (0..op.results(self).len()).map(|index| self.result_type(op, index)).collect::<Option<_>>()?;
        let operands = self.operands(op);
        if outer.is_empty() {
            let results = lower(self, &operands, &types);
            self.replace(op, &results);
            return Some(());
        }
        let mut position = vec![0; outer.len()];
        let inner: TypeList = types.iter().filter_map(|&ty| llvm::element_at(cx, ty, &position)).collect();
        let mut results: ValueList = types.iter().map(|&ty| llvm::PoisonOp::emit(self, ty)).collect();
        for mut linear in 0..count {
            for (index, size) in position.iter_mut().zip(outer).rev() {
                *index = linear % size;
                linear /= size;
            }
            let part = |&value: &Value| {
                if value.ty(self).is_number() { value } else { llvm::ExtractValueOp::emit(self, value, &position) }
            };
            let parts: ValueList = operands.iter().map(part).collect();
            for (result, part) in results.iter_mut().zip(lower(self, &parts, &inner)) {
                *result = llvm::InsertValueOp::emit(self, *result, part, &position);
            }
        }
        self.replace(op, &results);
        Some(())
    }

    /// As [`Self::elementwise`], for an op with one result.
    pub fn map(&mut self, op: Op, lower: &dyn Fn(&mut Self, &[Value], Type) -> Value) -> Option<()> {
        self.elementwise(op, &|c, operands, types| ValueList::from_slice(&[lower(c, operands, types[0])]))
    }

    /// Lowers an op that acts on each element to the op `def` with the same operands.
    #[inline]
    pub fn one_to_one(&mut self, op: Op, def: &'static OpDef, props: &[Option<Attr>]) -> Option<()> {
        if op.result_at(self, 0).ty(self).shape(self).is_some_and(|shape| shape.len() > 1) {
            return self.map(op, &|c, operands, ty| c.emit(def, ty, operands, props));
        }
        self.morph(op, def, props);
        Some(())
    }

    /// `Some` if LLVM has all the float types that `op` works on. It holds others as integers.
    #[inline]
    pub(super) fn native_floats(&self, op: Op) -> Option<()> {
        let mut elements = op.operands(self).types().chain(op.results(self).types()).map(|ty| ty.element_or_self(self));
        elements.all(|ty| !ty.is_float() || llvm::is_float(self, ty)).then_some(())
    }
}
