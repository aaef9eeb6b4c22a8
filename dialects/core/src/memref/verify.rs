//! The checks of the ops that allocate and access memory, and those that the dialect's verifiers share.

use tessir_engine::arena::{TypeList, Values};
use tessir_engine::def::OpInputs;
use tessir_engine::interned::AttrKind;
use tessir_engine::text::TokenKind;
use tessir_engine::{Attr, Body, Op, Result, Scope, Traits, Type, Value, property};

use super::layout::{may_match, ranked};
use super::ops::*;
use crate::arith::AtomicRMWKind;
use crate::mixed::count_dynamic;

/// A property that is an alignment in bytes.
pub enum Alignment {}

property!(Alignment => i64, "an i64 that is a power of two",
    |cx, attr| i64::get(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
    |cx, bytes| i64::make(cx, bytes),
    syntax(|p| p.at(TokenKind::Integer), |p| p.attr_of_type(Type::I64), |p, attr| p.attr_without_type(attr)));

/// Checks that `op` has the `expected` number of what errors call `noun`.
pub fn check_count(ir: &Body, op: Op, noun: &str, expected: usize, found: usize) -> Result {
    if expected == found { Ok(()) } else { Err(op.error(ir, format_args!("needs {expected} {noun}, but has {found}"))) }
}

/// Checks that there is an index for each dimension of a ranked memref.
pub fn check_indices(ir: &Body, op: Op, memref: Value, indices: &Values<'_>) -> Result {
    check_count(ir, op, "indices", ranked(ir, memref).shape.len(), indices.len())
}

/// Checks the type of the first result.
pub fn check_result(ir: &Body, op: Op, expected: Type) -> Result {
    match op.result_at(ir, 0).ty(ir) {
        found if found == expected => Ok(()),
        found => Err(op.error(
            ir,
            format_args!("needs the result type '{}', but has '{}'", expected.display(ir), found.display(ir)),
        )),
    }
}

fn check_same(ir: &Body, op: Op, what: &str, values: [Value; 2], agree: impl Fn(Type, Type) -> bool) -> Result {
    let [a, b] = values.map(|value| value.ty(ir));
    if agree(a, b) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs '{}' and '{}' to have the same {what}", a.display(ir), b.display(ir))))
}

/// Checks that two shaped values of `op` have one element type.
pub fn check_same_element(ir: &Body, op: Op, a: Value, b: Value) -> Result {
    check_same(ir, op, "element type", [a, b], |a, b| a.element(ir) == b.element(ir))
}

/// Checks that the first operand and the first result are in one memory space.
pub(super) fn check_same_space(ir: &Body, op: Op) -> Result {
    check_same(ir, op, "memory space", [op.operand(ir, 0), op.result_at(ir, 0)], |a, b| {
        a.memory_space(ir) == b.memory_space(ir)
    })
}

/// Checks that neither the first operand nor the first result has a layout.
pub(super) fn check_identity_layout(ir: &Body, op: Op) -> Result {
    let types = [op.operand(ir, 0), op.result_at(ir, 0)].map(|value| value.ty(ir));
    match types.into_iter().find(|ty| ty.as_memref(ir).is_some_and(|memref| !memref.has_identity_layout(ir))) {
        Some(ty) => Err(op.error(ir, format_args!("needs the identity layout, but has '{}'", ty.display(ir)))),
        None => Ok(()),
    }
}

impl AllocOp {
    /// The number of operands that an allocation needs for the layout of `memref`.
    pub fn symbol_count(cx: &tessir_engine::Context, memref: tessir_engine::interned::MemRefType<'_>) -> usize {
        match memref.layout.map(|layout| layout.kind(cx)) {
            Some(AttrKind::AffineMap(map)) => map.num_symbols() as usize,
            Some(AttrKind::Strided { strides, offset }) => count_dynamic(strides) + count_dynamic(&[offset]),
            _ => 0,
        }
    }
}

pub(super) fn allocation(op: Op, ir: &Scope<'_>) -> Result {
    let memref = ranked(ir, op.result_at(ir, 0));
    let symbols = AllocOp::symbol_count(ir, memref);
    check_count(
        ir,
        op,
        "dynamic sizes",
        count_dynamic(memref.shape),
        op.operand_group(ir, AllocOp::DYNAMIC_SIZES).len(),
    )?;
    check_count(ir, op, "symbols for its layout", symbols, op.operand_group(ir, AllocOp::SYMBOL_OPERANDS).len())
}

pub(super) fn alloca(op: Op, ir: &Scope<'_>) -> Result {
    // An unregistered op may be one.
    if !ir
        .ancestors(op)
        .any(|outer| outer.op.has(outer.ir, Traits::ALLOCATION_SCOPE) || !outer.op.is_registered(outer.ir))
    {
        return Err(op.error(ir, "must be inside an allocation scope, such as a function"));
    }
    allocation(op, ir)
}

pub(super) fn realloc(op: ReallocOp, ir: &Scope<'_>) -> Result {
    check_identity_layout(ir, *op)?;
    check_same_space(ir, *op)?;
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    check_count(ir, *op, "dynamic sizes", count_dynamic(ranked(ir, op.result(ir)).shape), op.operands(ir).len() - 1)
}

/// Checks that a terminator's operands can be the results of its parent.
pub(super) fn yielded(op: Op, ir: &Scope<'_>) -> Result {
    match op.parent(ir).map(|parent| parent.results(ir)) {
        Some(results) if !results.types().eq(op.operands(ir).types()) => {
            let [given, needed] = [op.operands(ir), results].map(|values| ir.type_list_text(&values.type_list()));
            Err(op.error(ir, format_args!("gives {given}, but its parent's results are {needed}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn global(op: GlobalOp, ir: &Scope<'_>) -> Result {
    let Some(memref) = op.ty(ir).as_memref(ir).filter(|memref| count_dynamic(memref.shape) == 0) else {
        return Err(
            op.error(ir, format_args!("needs a memref with a static shape, but has '{}'", op.ty(ir).display(ir)))
        );
    };
    let fits = |value: Attr| {
        let is_elements = matches!(
            value.kind(ir),
            AttrKind::Dense(_) | AttrKind::DenseStrings(..) | AttrKind::DenseResource(..) | AttrKind::Sparse { .. }
        );
        is_elements
            && value
                .ty(ir)
                .is_some_and(|ty| ty.shape(ir) == Some(memref.shape) && ty.element(ir) == Some(memref.element))
    };
    if op.initial_value(ir).is_none_or(|value| value == Attr::UNIT || fits(value)) {
        return Ok(());
    }
    let tensor = Type::tensor(ir, memref.shape, memref.element);
    Err(op.error(
        ir,
        format_args!("needs its initial value to be `uninitialized` or elements of '{}'", tensor.display(ir)),
    ))
}

pub(super) fn get_global(op: GetGlobalOp, ir: &Scope<'_>) -> Result {
    let name = op.global(ir);
    match ir.lookup(*op, Attr::symbol(name)).filter(|found| found.op.is::<GlobalOp>(found.ir)) {
        // A global without a valid type has an error of its own.
        Some(global) => global
            .op
            .prop(global.ir, GlobalOp::TY)
            .and_then(Attr::as_type)
            .map_or(Ok(()), |ty| check_result(ir, *op, ty)),
        None => Err(op.error(ir, format_args!("refers to '{}', which is no 'memref.global'", name.text(ir)))),
    }
}

pub(super) fn load(op: LoadOp, ir: &Scope<'_>) -> Result {
    check_indices(ir, *op, op.memref(ir), &op.indices(ir))
}

pub(super) fn store(op: StoreOp, ir: &Scope<'_>) -> Result {
    check_indices(ir, *op, op.memref(ir), &op.indices(ir))
}

pub(super) fn copy(op: CopyOp, ir: &Scope<'_>) -> Result {
    check_same_element(ir, *op, op.source(ir), op.target(ir))?;
    check_same(ir, *op, "shape", [op.source(ir), op.target(ir)], |a, b| {
        a.shape(ir).zip(b.shape(ir)).is_none_or(|(a, b)| may_match(a, b))
    })
}

pub(super) fn prefetch(op: PrefetchOp, ir: &Scope<'_>) -> Result {
    match op.locality_hint(ir) {
        0..=3 => check_indices(ir, *op, op.memref(ir), &op.indices(ir)),
        hint => Err(op.error(ir, format_args!("needs a locality from 0 to 3, but has {hint}"))),
    }
}

pub(super) fn atomic(op: AtomicRMWOp, ir: &Scope<'_>) -> Result {
    use AtomicRMWKind::{AddF, Assign, MaxNumF, MaximumF, MinNumF, MinimumF, MulF};
    let kind = op.kind(ir);
    let ty = op.value(ir).ty(ir);
    if kind != Assign && matches!(kind, AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF) != ty.is_float() {
        return Err(op.error(ir, format_args!("cannot apply '{}' to '{}'", kind.keyword(), ty.display(ir))));
    }
    check_indices(ir, *op, op.memref(ir), &op.indices(ir))
}

pub(super) fn atomic_arguments(op: GenericAtomicRMWOp, ir: &Body, _: usize) -> TypeList {
    op.results(ir).type_list()
}

pub(super) fn generic_atomic(op: GenericAtomicRMWOp, ir: &Scope<'_>) -> Result {
    match op.atomic_body(ir).ops(ir).find(|inner| !inner.has_no_effects(ir)) {
        Some(inner) => Err(inner.error(ir, "has effects, so it cannot be inside 'memref.generic_atomic_rmw'")),
        None => check_indices(ir, *op, op.memref(ir), &op.indices(ir)),
    }
}

pub(super) fn assume_alignment(op: AssumeAlignmentOp, ir: &Scope<'_>) -> Result {
    match op.alignment(ir) {
        bytes if bytes > 0 && bytes.count_ones() == 1 => Ok(()),
        bytes => Err(op.error(ir, format_args!("needs an alignment that is a power of two, but has {bytes}"))),
    }
}

pub(super) fn infer_distinct(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    match inputs.operands(DistinctObjectsOp::INPUTS) {
        [] => Err("needs at least one operand".into()),
        types => Ok(types.into()),
    }
}
