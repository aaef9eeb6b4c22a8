//! `--affine-expand-index-ops` and `--affine-expand-index-ops-as-affine`.

use smallvec::SmallVec;
use tessir_core_dialects::affine::{self, DelinearizeIndexOp, LinearizeIndexOp};
use tessir_core_dialects::arith::*;
use tessir_core_dialects::{mixed, scf};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::*;

use super::loops::may_be_dimension;

/// Computes `affine.delinearize_index` and `affine.linearize_index` with `arith` ops.
pub static AFFINE_EXPAND_INDEX_OPS: PassDef = PassDef::per_body(
    "affine-expand-index-ops",
    "Compute affine.delinearize_index and affine.linearize_index with arith ops",
    run,
)
.builds(&[&affine::DIALECT]);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let mut patterns = Patterns::new();
    patterns.add(|op: DelinearizeIndexOp, b| {
        let digits = expand_delinearize(op, b);
        b.replace_op(*op, &digits);
        Some(())
    });
    patterns.add(|op: LinearizeIndexOp, b| {
        let index = expand_linearize(op, b);
        b.replace_op(*op, &[index]);
        Some(())
    });
    Greedy::new(&patterns).run(pass.cx(), pass.ir);
    Ok(())
}

/// Computes `affine.delinearize_index` and `affine.linearize_index` with `affine.apply`.
pub static AFFINE_EXPAND_INDEX_OPS_AS_AFFINE: PassDef = PassDef::per_body(
    "affine-expand-index-ops-as-affine",
    "Compute affine.delinearize_index and affine.linearize_index with affine.apply",
    |pass| {
        Greedy::new(Patterns::new().add(apply_delinearize).add(apply_linearize)).run(pass.cx(), pass.ir);
        Ok(())
    },
)
.builds(&[&affine::DIALECT]);

/// Builds `expr` of the dimensions `indices` and the symbols `sizes`.
fn apply(b: &mut Builder<'_>, expr: AffineExpr, indices: &[Value], sizes: &[FoldResult]) -> Value {
    let operands: Vec<FoldResult> = indices.iter().map(|&index| index.into()).chain(sizes.iter().copied()).collect();
    let map = AffineMap::new(indices.len() as u32, sizes.len() as u32, [expr]);
    let result = affine::composed_folded_apply(b, &map, &operands);
    mixed::to_value(b, result)
}

/// The place value of the digit at `position`, given the symbols for the sizes of all digits but the first.
fn place_value(position: usize, sizes: usize) -> AffineExpr {
    (position..sizes).fold(1.into(), |product: AffineExpr, size| product * AffineExpr::symbol(size as u32))
}

fn apply_delinearize(op: DelinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    (!op.dynamic_basis(b).any(|size| may_be_dimension(b, *op, size))).then_some(())?;
    let count = op.results(b).len();
    let basis = mixed::join(b, op.static_basis(b), op.dynamic_basis(b));
    let sizes = &basis[basis.len() - count.checked_sub(1)?..];
    let index = op.linear_index(b);
    let digit = |position: usize| {
        let own = AffineExpr::dim(0);
        let rest = if position == 0 { own } else { own.modulo(place_value(position - 1, sizes.len())) };
        apply(b, rest.floor_div(place_value(position, sizes.len())), &[index], sizes)
    };
    let digits: ValueList = (0..count).map(digit).collect();
    b.replace_op(*op, &digits);
    Some(())
}

fn apply_linearize(op: LinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    (!op.dynamic_basis(b).any(|size| may_be_dimension(b, *op, size))).then_some(())?;
    let digits = op.multi_index(b).to_list();
    let basis = mixed::join(b, op.static_basis(b), op.dynamic_basis(b));
    let sizes = &basis[basis.len() - digits.len().checked_sub(1)?..];
    let term = |position: usize| AffineExpr::dim(position as u32) * place_value(position, sizes.len());
    let sum = (0..digits.len()).map(term).reduce(|sum, term| sum + term)?;
    let index = apply(b, sum, &digits, sizes);
    b.replace_op(*op, &[index]);
    Some(())
}

const NSW: IntegerOverflowFlags = IntegerOverflowFlags::NSW;

fn add(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    AddIOp::build(b, lhs, rhs).set_overflow_flags(b, NSW).result(b)
}

fn multiply(b: &mut Builder<'_>, lhs: Value, rhs: Value, flags: IntegerOverflowFlags) -> Value {
    MulIOp::build(b, lhs, rhs).set_overflow_flags(b, flags).result(b)
}

/// The place value of each of `digits` digits but the last. Both ops keep their basis in the same slot and group.
fn strides(b: &mut Builder<'_>, op: Op, digits: usize, is_positive: bool) -> ValueList {
    let fixed =
        op.prop(b, LinearizeIndexOp::STATIC_BASIS).and_then(|basis| basis.as_i64_array(b.cx())).unwrap_or_default();
    let mut values = op.operand_group(b, LinearizeIndexOp::DYNAMIC_BASIS).to_list();
    let flags = if is_positive { NSW | IntegerOverflowFlags::NUW } else { NSW };
    let mut dynamic_part = None;
    let mut static_part = 1_i64;
    let mut strides = ValueList::new();
    for &size in fixed.iter().rev().take(digits.saturating_sub(1)) {
        match (size == DYNAMIC).then(|| values.pop()).flatten() {
            Some(size) => dynamic_part = Some(dynamic_part.map_or(size, |part| multiply(b, part, size, flags))),
            None => static_part = static_part.wrapping_mul(size),
        }
        strides.push(dynamic_part.filter(|_| static_part == 1).unwrap_or_else(|| {
            let constant = ConstantOp::index(b, static_part);
            dynamic_part.map_or(constant, |part| multiply(b, part, constant, flags))
        }));
    }
    strides.reverse();
    strides
}

/// Builds the results of `op`.
pub(super) fn expand_delinearize(op: DelinearizeIndexOp, b: &mut Builder<'_>) -> ValueList {
    let index = op.linear_index(b);
    let digits = op.results(b).len();
    let strides = strides(b, *op, digits, true);
    let Some(&widest) = strides.first() else { return ValueList::from_elem(index, digits) };
    let zero = ConstantOp::index(b, 0);
    let mut results = ValueList::from_elem(FloorDivSIOp::emit(b, index, widest), 1);
    for (position, &stride) in strides.iter().enumerate() {
        let remainder = RemSIOp::emit(b, index, stride);
        let is_negative = CmpIOp::emit(b, remainder, zero, CmpIPredicate::Slt);
        let raised = add(b, remainder, stride);
        let rest = SelectOp::emit(b, is_negative, raised, remainder);
        results.push(strides.get(position + 1).map_or(rest, |&next| DivSIOp::emit(b, rest, next)));
    }
    results
}

/// The number of loops directly around `op` that do not change `value`.
fn invariant_loops(ir: &Body, op: Op, value: Value) -> usize {
    let loops = [
        affine::ForOp::DEF,
        affine::ParallelOp::DEF,
        scf::ForOp::DEF,
        scf::ForallOp::DEF,
        scf::ParallelOp::DEF,
        scf::WhileOp::DEF,
    ];
    let holder = value.parent_block(ir).and_then(|block| block.parent(ir));
    op.ancestors(ir).take_while(|&outer| loops.contains(&outer.def(ir)) && Some(outer) != holder).count()
}

/// Builds the result of `op`. The terms that change least often are added first, so that their sum can be hoisted.
pub(super) fn expand_linearize(op: LinearizeIndexOp, b: &mut Builder<'_>) -> Value {
    let digits = op.multi_index(b).to_list();
    let disjoint = op.disjoint(b);
    let strides = strides(b, *op, digits.len(), disjoint);
    let term = |(position, &digit): (usize, &Value)| {
        (invariant_loops(b, *op, digit), strides.get(position).map_or(digit, |&stride| multiply(b, digit, stride, NSW)))
    };
    let mut terms: SmallVec<[(usize, Value); 4]> = digits.iter().enumerate().map(term).collect();
    terms.sort_by_key(|term| std::cmp::Reverse(term.0));
    terms
        .into_iter()
        .map(|term| term.1)
        .reduce(|sum, term| add(b, sum, term))
        .unwrap_or_else(|| ConstantOp::index(b, 0))
}
