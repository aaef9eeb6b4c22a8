//! The fold of `affine.apply`, and the pattern of all ops whose last operands are the inputs of their one map.

use smallvec::SmallVec;
use tessir_engine::arena::{OpRef, ValueList, Values};
use tessir_engine::math::AffineBinaryOp::{CeilDiv, FloorDiv, Mod};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap};
use tessir_engine::*;

use super::validity::Roles;
use super::{ApplyOp, LoadOp, ValueMap};
use crate::memref;
use crate::ub::PoisonAttr;

/// The map of an op that has one. Each such op declares it first.
pub fn map_of(ir: &Body, op: Op) -> &AffineMap {
    ApplyOp::wrap(op).map(ir)
}

/// The constant that each of `operands` is.
pub fn constants(f: &Folder<'_>, operands: Values<'_>) -> SmallVec<[Option<i64>; 4]> {
    operands.map(|operand| f.constant_i64(operand)).collect()
}

pub fn index_attr(cx: &Context, value: i64) -> Attr {
    Attr::int(cx, Type::INDEX, value)
}

/// The value of `expr`, or else whether that is because of a divisor that it cannot have.
fn evaluate(map: &AffineMap, expr: &AffineExpr, inputs: &[Option<i64>]) -> Result<i64, bool> {
    match expr.kind() {
        AffineExprKind::Binary(op, lhs, rhs) => {
            let (left, right) =
                expr.descend(|| Ok::<_, bool>((evaluate(map, lhs, inputs)?, evaluate(map, rhs, inputs)?)))?;
            op.apply(left, right).ok_or(matches!((op, right), (Mod, ..=0) | (FloorDiv | CeilDiv, 0)))
        }
        _ => expr.evaluate(&|var| inputs[map.input_position(var)]).ok_or(false),
    }
}

pub fn apply(op: ApplyOp, f: &mut Folder<'_>) -> Option<Folded> {
    let map = op.map(f);
    let inputs = op.inputs(f);
    let result = &map.results()[0];
    if let Some(var) = result.as_var() {
        return Some(inputs.at(map.input_position(var)).into());
    }
    match evaluate(map, result, &constants(f, inputs)) {
        Ok(value) => Some(index_attr(f, value).into()),
        Err(is_poison) => is_poison.then(|| PoisonAttr::get(f).into()),
    }
}

/// Looks through a cast of the memref, and reads the elements of constant globals.
pub fn load(op: LoadOp, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold::fold_operand_casts(*op, f).or_else(|| constant_element(op, f).map(Folded::from))
}

fn constant_element(op: LoadOp, f: &Folder<'_>) -> Option<Attr> {
    let name = op.memref(f).defined_by::<memref::GetGlobalOp>(f)?.global(f);
    let OpRef { ir, op: global } = f.lookup(*op, Attr::symbol(name))?;
    let global = global.cast::<memref::GlobalOp>(ir).filter(|global| global.constant(ir))?;
    let elements = global.initial_value(ir)?.as_dense(f)?;
    let step = |offset: i64, (index, &size): (&AffineExpr, &i64)| {
        Some(offset * size + index.as_constant().filter(|index| (0..size).contains(index))?)
    };
    let offset = || op.map(f).results().iter().zip(elements.ty.shape(f)?).try_fold(0, step);
    elements.splat_value(f).or_else(|| elements.get(f, offset()? as usize))
}

/// Gives `op` another map, in place of its own and that map's inputs. Its other attributes described the old one.
pub fn set_map(ir: &mut Body, op: Op, new: &ValueMap) {
    let fixed = op.operands(ir).len() - map_of(ir, op).num_inputs();
    let operands: ValueList = op.operands(ir).take(fixed).chain(new.operands.iter().copied()).collect();
    ir.set_operands(op, &operands);
    ApplyOp::wrap(op).set_map(ir, &new.map);
    ir.set_attr_dict(op, None);
    // The users may now have something to compose.
    for operand in op.results(ir).flat_map(|result| result.uses(ir)).collect::<SmallVec<[Use; 4]>>() {
        ir.set_operand(operand.op, operand.index, operand.op.operand(ir, operand.index));
    }
}

/// Composes the op's map with those that made its inputs, and simplifies it.
pub fn simplify_map(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let map = map_of(b, op);
    let operands = op.operands(b);
    let roles = Roles::in_block(b, op.block(b));
    let old = ValueMap::new(map, operands.slice(operands.len() - map.num_inputs()..));
    (!old.is_simplest(b, roles)).then_some(())?;
    let mut new = old.composed(b, roles).canonical(b, roles);
    new.map = new.within_loops(b);
    (new != old).then(|| set_map(b, op, &new))
}
