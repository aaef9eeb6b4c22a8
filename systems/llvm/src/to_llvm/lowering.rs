//! The interface that lowers an op, what it works with, and the sweep over a body.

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
    pub(super) options: Options,
    pub(super) outer: &'a Scope<'a>,
    pub(super) owner: Op,
    pub(super) needs: Needs,
    pub(super) frame: Frame,
}

impl<'a> std::ops::Deref for Lowering<'a> {
    type Target = Converter<'a>;

    #[inline]
    fn deref(&self) -> &Converter<'a> {
        &self.converter
    }
}

impl std::ops::DerefMut for Lowering<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.converter
    }
}

/// Lowers the ops of the dialects that `selected` accepts, in all bodies of the pass's op.
pub(super) fn run(
    pass: &mut PassContext<'_>,
    options: Options,
    selected: &(dyn Fn(&DialectDef) -> bool + Sync),
) -> Result {
    let needs = pass.fold_bodies(|body, inner: Vec<Needs>| {
        let mut needs = lower_body(body, options, selected, inner.into_iter().collect())?;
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
    options: Options,
    selected: &dyn Fn(&DialectDef) -> bool,
    needs: Needs,
) -> Result<Needs> {
    if options.gpu.is_some_and(|side| side.skips(body)) {
        return Ok(needs);
    }
    let (cx, outer, owner, mut unkept) = (body.cx(), body.outer(), body.owner().op, None);
    let types = move |cx: &Context, ty| options.convert(cx, ty);
    let mut last = (&builtin::DIALECT, false);
    let converter = Converter::new(cx, body.ir, &types, |ir, op| {
        let dialect = op.def(ir).dialect();
        if dialect != last.0 {
            let promised = selected(dialect).then(|| ir.view().promised_interface::<LowersToLlvm>(dialect));
            // An op with no lowering may still fold away.
            last = (dialect, promised.is_some() && dialect != &llvm::DIALECT && dialect != &builtin::DIALECT);
            if let (Some(Err(promise)), None) = (promised, &unkept) {
                unkept = Some(op.error(ir, format_args!("cannot be lowered: {promise}")));
            }
        }
        last.1
            || dialect == &llvm::DIALECT
                && selected(dialect)
                && options.gpu.is_some_and(|side| side.lowering(op.def(ir)).is_some())
    });
    unkept.map_or(Ok(()), Err)?;
    let Some(converter) = converter else { return Ok(needs) };
    let mut c = Lowering { needs, ..Lowering::new(converter, options, outer, owner) };
    if selected(owner.def(outer).dialect()) && owner.interface::<LowerToLlvm>(outer).is_some() {
        super::func::lower_arguments(&mut c);
    } else if options.gpu.is_some() {
        super::gpu::lower_arguments(&mut c);
    }
    let mut splitting = Vec::new();
    while let Some(op) = c.next_op() {
        if !selected(op.def(&c).dialect()) || c.fold(op) {
            continue;
        }
        match options
            .gpu
            .and_then(|side| side.lowering(op.def(&c)))
            .or_else(|| op.interface::<LowerToLlvm>(&c).copied())
        {
            Some(lowering) if lowering.splitting != Splitting::Never => splitting.push((op, lowering)),
            Some(lowering) => c.lower(op, lowering),
            None => {}
        }
    }
    for (op, lowering) in splitting.into_iter().rev() {
        if op.is_live(&c) && (lowering.splitting == Splitting::WherePossible || c.can_split_block(op)) {
            c.visit_next(op);
            c.next_op();
            c.lower(op, lowering);
        }
    }
    let Lowering { converter, needs, frame, .. } = c;
    converter.finish_partial();
    if !frame.carried.is_empty()
        && let Some(converter) = Converter::new(cx, body.ir, &types, |_, _| false)
    {
        Lowering::new(converter, options, outer, owner).copy_carried(&frame.carried);
    }
    Ok(needs)
}

impl<'a> Lowering<'a> {
    pub(super) fn new(converter: Converter<'a>, options: Options, outer: &'a Scope<'a>, owner: Op) -> Self {
        Self { converter, options, outer, owner, needs: Needs::default(), frame: Frame::default() }
    }

    /// The type that stands for `ty`.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Option<Type> {
        self.converter.ty(ty)
    }

    #[inline]
    fn lower(&mut self, op: Op, lowering: LowerToLlvm) {
        if self.can_convert(op) {
            lowering.run(op, self);
        }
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

    /// Replaces `op` by `value`, as a lowering's last step.
    pub fn finish_with(&mut self, op: Op, value: Value) -> Option<()> {
        self.replace(op, &[value]);
        Some(())
    }

    /// Builds the `index` constant `value`.
    pub fn index(&mut self, value: i64) -> Value {
        let (ty, attr) = (self.options.index, Attr::int(self, Type::INDEX, value));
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
                (*index, linear) = (linear % size, linear / size);
            }
            let part = |&value: &Value| {
                if value.ty(self).is_number() { value } else { llvm::ExtractValueOp::part(self, value, &position) }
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
