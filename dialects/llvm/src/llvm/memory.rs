//! Addresses, loads, stores and atomics.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::constraint::SIGNLESS_INT;
use tessir_engine::def::prop::{Flag, I32Array};
use tessir_engine::interfaces::{EffectKind, MemoryEffects};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Part, Parts, Printer};
use tessir_engine::*;

use super::types::{INT, LOADABLE, POINTER, POINTERS};
use super::{
    AccessGroups, AliasScopes, AtomicOp, AtomicOrdering, DIALECT, Dereferenceable, LlvmType, NoWrap, TbaaTags,
};
use crate::dlti::DataLayout;

ops! { DIALECT = "llvm";
    /// Room on the stack for a number of elements.
    "alloca" AllocaOp(array_size: SIGNLESS_INT) {elem_type: Type, alignment?: i64, inalloca: Flag} -> (res: POINTER)
        : ContextFreeSyntax, parse = parse_alloca, print = print_alloca, verify = verify_alloca,
        effects = [Allocate(res)];

    /// The address of a part of what a pointer points at.
    "getelementptr" GepOp(base: POINTERS, dynamic_indices: [INT])
        {rawConstantIndices: I32Array, elem_type: Type, noWrapFlags: NoWrap = NoWrap::NONE} -> (res: POINTERS)
        "($noWrapFlags^)? $base `[` custom<Indices>($dynamic_indices, $rawConstantIndices) `]` attr-dict `:` \
         functional-type(operands, results) `,` $elem_type" : Pure, verify = verify_gep, fold = super::folds::address,
        implements = [bytecode::PlainProperty::Number(GepOp::NO_WRAP_FLAGS)];

    /// Reads memory.
    "load" LoadOp(addr: POINTER) {
        alignment?: i64, volatile "volatile_": Flag, nontemporal: Flag, invariant: Flag, invariantGroup: Flag,
        ordering: AtomicOrdering = AtomicOrdering::NotAtomic, syncscope?: Ident, dereferenceable?: Dereferenceable,
        access_groups?: AccessGroups, alias_scopes?: AliasScopes, noalias_scopes?: AliasScopes, tbaa?: TbaaTags,
    } -> (res: LOADABLE)
        "(`volatile` $volatile^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
         (`invariant` $invariant^)? (`invariant_group` $invariantGroup^)? (`dereferenceable` `` $dereferenceable^)? \
         attr-dict `:` type($addr) `->` type($res)",
        verify = verify_load, implements = [LOAD_EFFECTS];

    /// Writes memory.
    "store" StoreOp(value: LOADABLE, addr: POINTER) {
        alignment?: i64, volatile "volatile_": Flag, nontemporal: Flag, invariantGroup: Flag,
        ordering: AtomicOrdering = AtomicOrdering::NotAtomic, syncscope?: Ident,
        access_groups?: AccessGroups, alias_scopes?: AliasScopes, noalias_scopes?: AliasScopes, tbaa?: TbaaTags,
    } "(`volatile` $volatile^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
       (`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)",
        verify = verify_store, effects = [Write];

    /// Changes memory atomically, and gives what it held.
    "atomicrmw" AtomicRmwOp<T: LOADABLE>(ptr: POINTER, val: T) {
        bin_op: AtomicOp, ordering: AtomicOrdering, syncscope?: Ident, alignment?: i64, volatile "volatile_": Flag,
        access_groups?: AccessGroups, alias_scopes?: AliasScopes, noalias_scopes?: AliasScopes, tbaa?: TbaaTags,
    } -> (res: T)
        "(`volatile` $volatile^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict `:` \
         type($ptr) `,` type($val)",
        verify = verify_rmw;

    /// Writes memory atomically if it holds a given value, and gives what it held and whether it was written.
    "cmpxchg" AtomicCmpXchgOp<T: LOADABLE>(ptr: POINTER, cmp: T, val: T) {
        success_ordering: AtomicOrdering, failure_ordering: AtomicOrdering, syncscope?: Ident, alignment?: i64,
        weak: Flag, volatile "volatile_": Flag, access_groups?: AccessGroups, alias_scopes?: AliasScopes,
        noalias_scopes?: AliasScopes, tbaa?: TbaaTags,
    } -> (res: with_flag(T))
        "(`weak` $weak^)? (`volatile` $volatile^)? $ptr `,` $cmp `,` $val (`syncscope` `(` $syncscope^ `)`)? \
         $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
        verify = verify_cmpxchg;

    /// Orders the accesses before it with those after it.
    "fence" FenceOp {ordering: AtomicOrdering, syncscope?: Ident}
        "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict",
        verify = verify_fence;
}

fn with_flag(cx: &Context, ty: Type) -> Option<Type> {
    Some(super::structure(cx, &[ty, Type::I1]))
}

const LOAD_EFFECTS: MemoryEffects = MemoryEffects(|ir, op, report| {
    let load = LoadOp::wrap(op);
    report(Effect { kind: EffectKind::Read, value: Some(load.addr(ir)) });
    if load.volatile(ir) || !matches!(load.ordering(ir), AtomicOrdering::NotAtomic | AtomicOrdering::Unordered) {
        report(Effect { kind: EffectKind::Write, value: None });
    }
});

/// One index of `llvm.getelementptr`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GepIndex {
    /// A number.
    Constant(i32),
    /// An operand.
    Value(Value),
}

/// Stands for an operand among the constant indices.
const OPERAND: i32 = i32::MIN;

fn split(indices: &[GepIndex]) -> (ValueList, SmallVec<[i32; 4]>) {
    let operands =
        indices.iter().filter_map(|index| if let GepIndex::Value(value) = index { Some(*value) } else { None });
    let raw = indices.iter().map(|index| if let GepIndex::Constant(number) = index { *number } else { OPERAND });
    (operands.collect(), raw.collect())
}

impl GepOp {
    /// Builds the address of the part at `indices` of the `element`s that `base` points at.
    pub fn at(b: &mut Builder<'_>, element: Type, base: Value, indices: &[GepIndex]) -> Self {
        let (operands, raw) = split(indices);
        Self::build(b, base.ty(b), base, &operands, &raw, element)
    }

    /// Replaces its indices.
    pub fn set_indices(self, ir: &mut Body, indices: &[GepIndex]) {
        let (operands, raw) = split(indices);
        ir.set_operand_group(*self, Self::DYNAMIC_INDICES, &operands);
        self.set_raw_constant_indices(ir, &raw);
    }

    /// Its indices, in order.
    pub fn indices(self, ir: &Body) -> impl Iterator<Item = GepIndex> {
        let mut operands = self.dynamic_indices(ir);
        self.raw_constant_indices(ir).iter().filter_map(move |&raw| {
            if raw == OPERAND { operands.next().map(GepIndex::Value) } else { Some(GepIndex::Constant(raw)) }
        })
    }
}

const INDICES: Directive = Directive::new(parse_indices, |op, p, _| {
    p.list(GepOp::wrap(op).indices(p.ir()), |p, index| match index {
        GepIndex::Constant(number) => p.int(number.into()),
        GepIndex::Value(value) => p.value(value),
    });
})
.context_free();

fn parse_indices(p: &mut OpParser<'_>, parts: &mut Parts<'_>, args: &[Part]) -> Result {
    let mut raw = SmallVec::<[i32; 4]>::new();
    while raw.is_empty() || p.eat(TokenKind::Comma) {
        if p.at_operand() {
            parts.add_operand(args[0], p.operand()?);
            raw.push(OPERAND);
        } else {
            let offset = p.offset();
            let number = p.integer()?;
            raw.push(
                i32::try_from(number)
                    .ok()
                    .filter(|&number| number != OPERAND)
                    .ok_or_else(|| p.error_at(offset, "a constant index must fit in 32 bits"))?,
            );
        }
    }
    parts.set(args[1], Attr::i32_array(p, &raw));
    Ok(())
}

fn verify_gep(op: GepOp, ir: &Scope<'_>) -> Result {
    if op.raw_constant_indices(ir).iter().filter(|&&raw| raw == OPERAND).count() != op.dynamic_indices(ir).len() {
        return Err(op.error(ir, "needs one operand for each index that 'rawConstantIndices' leaves open"));
    }
    if op.no_wrap_flags(ir) == NoWrap::INBOUNDS_FLAG {
        return Err(op.error(ir, "cannot have 'inbounds_flag' alone; write 'inbounds'"));
    }
    let step = |ty: Type, (position, index): (usize, GepIndex)| {
        let inner = match (LlvmType::of(ir, ty), index) {
            (Some(LlvmType::Array(_, element)), _) => Some(element),
            (Some(LlvmType::Struct(_)), GepIndex::Constant(field)) => super::element_at(ir, ty, &[field.into()]),
            _ => ty.as_vector(ir).map(|vector| vector.element),
        };
        inner.ok_or_else(|| {
            op.error(
                ir,
                format_args!(
                    "index #{position} names no part of '{}'; a struct needs a constant index",
                    ty.display(ir)
                ),
            )
        })
    };
    op.indices(ir).enumerate().skip(1).try_fold(op.elem_type(ir), step).map(drop)
}

fn parse_alloca(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if p.eat_keyword("inalloca") {
        op.set(AllocaOp::INALLOCA, Attr::UNIT);
    }
    let size = p.operand()?;
    p.expect_keyword("x")?;
    op.set(AllocaOp::ELEM_TYPE, p.ty()?.into());
    p.op_attrs(op)?;
    op.attrs.retain(|entry| !entry.name.is(p, "alignment") || entry.value.as_i64(p) != Some(0));
    let offset = p.offset();
    let ty = p.colon_type()?;
    let signature =
        ty.as_function(p.cx()).ok_or_else(|| p.error_at(offset, "expected a type such as `(i64) -> !llvm.ptr`"))?;
    op.results.extend_from_slice(signature.results);
    p.add_typed_operands(op, &[size], signature.inputs)
}

fn print_alloca(op: AllocaOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(if op.inalloca(ir) { " inalloca " } else { " " });
    p.value(op.array_size(ir));
    p.str(" x ");
    p.ty(op.elem_type(ir));
    let elided = [AllocaOp::ELEM_TYPE, AllocaOp::INALLOCA, AllocaOp::ALIGNMENT];
    p.op_attrs(*op, if op.alignment(ir) == Some(0) { &elided } else { &elided[..2] });
    p.str(" : ");
    p.function_type(&[op.array_size(ir).ty(ir)], &[op.res(ir).ty(ir)]);
}

fn verify_alloca(op: AllocaOp, ir: &Scope<'_>) -> Result {
    let ty = op.elem_type(ir);
    if matches!(LlvmType::of(ir, ty), Some(LlvmType::Target(_))) && !LOADABLE.accepts(ir, ty) {
        return Err(op.error(ir, format_args!("cannot keep a '{}' in memory", ty.display(ir))));
    }
    Ok(())
}

/// Whether an atomic access by `op` can have the type `ty`.
fn is_atomic(op: Op, ir: &Scope<'_>, ty: Type) -> bool {
    match ty.width() {
        Some(width) => width >= 8 && width.is_power_of_two(),
        None if POINTER.accepts(ir, ty) => DataLayout::at(ir, op).size(ir, ty).is_some_and(u64::is_power_of_two),
        None => super::is_float(ir, ty),
    }
}

/// Checks a load or store of a `ty`, to which the orderings `refused` do not apply.
#[inline]
fn verify_access(
    op: Op,
    ir: &Scope<'_>,
    ty: Type,
    ordering: AtomicOrdering,
    scope: Option<Ident>,
    refused: AtomicOrdering,
) -> Result {
    match ordering {
        AtomicOrdering::NotAtomic if scope.is_some() => {
            Err(op.error(ir, "is not atomic, so it cannot have a 'syncscope'"))
        }
        AtomicOrdering::NotAtomic => Ok(()),
        _ if !is_atomic(op, ir, ty) => {
            Err(op.error(ir, format_args!("cannot be atomic for the type '{}'", ty.display(ir))))
        }
        _ if [refused, AtomicOrdering::AcqRel].contains(&ordering) => {
            Err(op.error(ir, format_args!("cannot have the ordering '{}'", ordering.keyword())))
        }
        _ if op.attr(ir, "alignment").is_none() => Err(op.error(ir, "is atomic, so it needs an 'alignment'")),
        _ => Ok(()),
    }
}

#[inline]
pub(super) fn check_dereferenceable(op: Op, ir: &Body, slot: usize) -> Result {
    if op.prop(ir, slot).is_some() && !POINTER.accepts(ir, op.result_at(ir, 0).ty(ir)) {
        return Err(op.error(ir, "is 'dereferenceable', so its result must be a pointer"));
    }
    Ok(())
}

fn verify_load(op: LoadOp, ir: &Scope<'_>) -> Result {
    check_dereferenceable(*op, ir, LoadOp::DEREFERENCEABLE)?;
    verify_access(*op, ir, op.res(ir).ty(ir), op.ordering(ir), op.syncscope(ir), AtomicOrdering::Release)
}

fn verify_store(op: StoreOp, ir: &Scope<'_>) -> Result {
    verify_access(*op, ir, op.value(ir).ty(ir), op.ordering(ir), op.syncscope(ir), AtomicOrdering::Acquire)
}

fn verify_fence(op: FenceOp, ir: &Scope<'_>) -> Result {
    if op.ordering(ir).bits() <= AtomicOrdering::Monotonic.bits() {
        return Err(op.error(ir, "needs the ordering 'acquire', 'release', 'acq_rel' or 'seq_cst'"));
    }
    Ok(())
}

fn verify_atomic(op: Op, ir: &Body, orderings: &[AtomicOrdering], fits: bool) -> Result {
    if orderings.iter().any(|ordering| ordering.bits() < AtomicOrdering::Monotonic.bits()) {
        return Err(op.error(ir, "needs an ordering of at least 'monotonic'"));
    }
    if fits {
        Ok(())
    } else {
        Err(op.error(ir, format_args!("cannot do this to a value of type '{}'", op.operand(ir, 1).ty(ir).display(ir))))
    }
}

fn verify_rmw(op: AtomicRmwOp, ir: &Scope<'_>) -> Result {
    use AtomicOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
    let ty = op.val(ir).ty(ir);
    let fits = match op.bin_op(ir) {
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
            super::is_float(ir, super::scalar(ir, ty)) && ty.as_vector(ir).is_none_or(|vector| !vector.scalable[0])
        }
        Xchg => is_atomic(*op, ir, ty),
        _ => ty.is_integer() && matches!(ty.width(), Some(8 | 16 | 32 | 64)),
    };
    verify_atomic(*op, ir, &[op.ordering(ir)], fits)
}

fn verify_cmpxchg(op: AtomicCmpXchgOp, ir: &Scope<'_>) -> Result {
    let ty = op.val(ir).ty(ir);
    let failure = op.failure_ordering(ir);
    if matches!(failure, AtomicOrdering::Release | AtomicOrdering::AcqRel) {
        return Err(op.error(ir, "writes nothing when it fails, so its failure ordering cannot release"));
    }
    verify_atomic(*op, ir, &[op.success_ordering(ir), failure], is_atomic(*op, ir, ty) && !super::is_float(ir, ty))
}
