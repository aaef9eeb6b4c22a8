//! `--normalize-memrefs`.

use tessir_core_dialects::affine::{self, ValueMap, composed_folded_apply};
use tessir_core_dialects::memref::{self, AllocOp, AllocaOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::math::AffineBinaryOp::{Add, Mod};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap, AffineVar, Strides};
use tessir_engine::*;
use tessir_presburger::{Extreme, Linear, System};

use super::retype;
use crate::affine::access::{is_scalar_access, memref_position, redirect, subscripts};
use crate::affine::linear::flatten;

/// Gives memrefs the identity layout, and moves their layout maps into the subscripts of their accesses.
pub static NORMALIZE_MEMREFS: PassDef =
    PassDef::new("normalize-memrefs", "Move the layouts of memrefs into the subscripts of their accesses", run)
        .builds(&[&affine::DIALECT, &memref::DIALECT]);

fn run(pass: &mut PassContext<'_>) -> Result {
    let cx = pass.cx();
    let (functions, remarks) = retype::plan(pass.body(), |ty| normalized(cx, ty), |ir, op| accessed(ir, op).is_some());
    remarks.into_iter().for_each(|remark| pass.report(remark));
    for retyped in functions.iter().filter(|retyped| !retyped.types.is_empty()) {
        let ir = retyped.function.body_mut(pass.body_mut());
        for op in ir.walk().collect::<Vec<_>>() {
            let b = &mut Builder::before(cx, ir, op);
            let is_allocation = op.is::<AllocOp>(b) || op.is::<AllocaOp>(b);
            let Some(memref) = accessed(b, op).or_else(|| is_allocation.then(|| op.result_at(b, 0))) else { continue };
            let old = memref.ty(b);
            match retyped.types.get(&old).zip(layout(cx, old)) {
                Some((&new, map)) if is_allocation => resize(b, op, &map, [old, new]),
                Some((_, map)) => relocate(b, op, memref, &map),
                None => {}
            }
        }
        retyped.apply(cx, pass.body_mut());
    }
    Ok(())
}

/// The memref of a load, a store or a prefetch of one element.
fn accessed(ir: &Body, op: Op) -> Option<Value> {
    let is_affine = is_scalar_access(ir, op) || op.is::<affine::PrefetchOp>(ir);
    let position = match op.def(ir) {
        _ if is_affine => memref_position(ir, op),
        def if def == memref::LoadOp::DEF => memref::LoadOp::MEMREF,
        def if def == memref::StoreOp::DEF => memref::StoreOp::MEMREF,
        _ => return None,
    };
    let memref = op.operand(ir, position);
    (!memref.ty(ir).element(ir)?.is_memref(ir)).then_some(memref)
}

/// The layout of a memref type, unless that is the identity or has symbols.
fn layout(cx: &Context, ty: Type) -> Option<AffineMap> {
    let memref = ty.as_memref(cx)?;
    let map = memref.layout?.as_affine_map(cx).cloned().or_else(|| {
        let (strides, offset) = memref.strides_and_offset(cx)?;
        let known = |number: i64| (number != DYNAMIC).then_some(number);
        Some(Strides { offset: known(offset), strides: strides.into_iter().map(known).collect() }.to_map())
    });
    map.filter(|map| map.num_symbols() == 0 && map.num_dims() as usize == memref.shape.len())
}

/// The type whose elements lie where the layout of `ty` puts them.
fn normalized(cx: &Context, ty: Type) -> Option<Type> {
    let map = layout(cx, ty)?;
    let memref = ty.as_memref(cx)?;
    let mut system = System::default();
    let indices: Vec<Linear> = memref.shape.iter().map(|_| system.fresh()).collect();
    for (index, &size) in indices.iter().zip(memref.shape) {
        system.at_most(0, index);
        if size != DYNAMIC {
            system.less(index, size);
        }
    }
    let size = |result: &AffineExpr| {
        let sum = flatten(&mut system, &map, result, &indices);
        system.proves_at_most(0, &sum).then_some(())?;
        match system.maximum(&sum)? {
            Extreme::Unbounded => only_grows(result).then_some(DYNAMIC),
            last => last.to_i64()?.checked_add(1),
        }
    };
    let shape: Vec<i64> = map.results().iter().map(size).collect::<Option<_>>()?;
    Some(Type::memref(cx, &shape, memref.element, None, memref.memory_space))
}

/// Whether the last indices give the greatest value.
fn only_grows(expr: &AffineExpr) -> bool {
    let mut grows = true;
    expr.walk(&mut |part| {
        if let AffineExprKind::Binary(op, _, rhs) = part.kind() {
            grows &= op == Add || op != Mod && rhs.as_constant() > Some(0);
        }
    });
    grows
}

fn resize(b: &mut Builder<'_>, op: Op, map: &AffineMap, types: [Type; 2]) {
    let [old, new] = types.map(|ty| ty.shape(b.cx()).unwrap_or_default());
    let sizes = mixed::join(b, old, op.operand_group(b, AllocOp::DYNAMIC_SIZES));
    let size = |(result, _): (&AffineExpr, _)| {
        let last = result.map_vars(|var: AffineVar| AffineExpr::symbol(map.input_position(var) as u32) - 1);
        composed_folded_apply(b, &AffineMap::new(0, sizes.len() as u32, [last + 1]), &sizes)
    };
    let dynamic: MixedList = map.results().iter().zip(new).filter(|entry| *entry.1 == DYNAMIC).map(size).collect();
    let dynamic = mixed::to_values(b, &dynamic);
    b.set_operand_group(op, AllocOp::DYNAMIC_SIZES, &dynamic);
    b.set_operand_group(op, AllocOp::SYMBOL_OPERANDS, &[]);
}

fn relocate(b: &mut Builder<'_>, op: Op, memref: Value, map: &AffineMap) {
    if op.is::<memref::LoadOp>(b) || op.is::<memref::StoreOp>(b) {
        let group = 1 + usize::from(op.is::<memref::StoreOp>(b));
        let indices: MixedList = op.operand_group(b, group).map(Into::into).collect();
        let index = |result: &AffineExpr| composed_folded_apply(b, &map.with_results([result.clone()]), &indices);
        let indices: MixedList = map.results().iter().map(index).collect();
        let indices = mixed::to_values(b, &indices);
        b.set_operand_group(op, group, &indices);
    } else {
        let old: ValueMap = subscripts(b, op);
        let new = old.with_results(map.results().iter().map(|result| result.substitute(old.map.results(), &[])));
        redirect(b, op, memref, &new);
    }
}
