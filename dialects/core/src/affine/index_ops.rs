//! The folds and patterns of `affine.delinearize_index` and `affine.linearize_index`.

use smallvec::SmallVec;
use tessir_engine::arena::{TypeList, ValueList, Values};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use super::fold::{constants, index_attr};
use super::{ApplyOp, DelinearizeIndexOp, LinearizeIndexOp};
use crate::arith::ConstantOp;
use crate::mixed;

/// The size of each digit. Only the first may have none.
type Basis = SmallVec<[Option<FoldResult>; 4]>;

fn padded(ir: &Body, digits: usize, fixed: &[i64], values: Values<'_>) -> Basis {
    (digits > fixed.len())
        .then_some(None)
        .into_iter()
        .chain(mixed::join(ir, fixed, values).into_iter().map(Some))
        .collect()
}

fn split_basis(ir: &Body, op: DelinearizeIndexOp) -> Basis {
    padded(ir, op.results(ir).len(), op.static_basis(ir), op.dynamic_basis(ir))
}

fn joined_basis(ir: &Body, op: LinearizeIndexOp) -> Basis {
    padded(ir, op.multi_index(ir).len(), op.static_basis(ir), op.dynamic_basis(ir))
}

fn build_split(b: &mut Builder<'_>, index: Value, basis: &[Option<FoldResult>]) -> ValueList {
    if basis.is_empty() {
        return ValueList::new();
    }
    let (fixed, values) = mixed::split(b, &basis.iter().flatten().copied().collect::<mixed::MixedList>());
    DelinearizeIndexOp::build(b, &TypeList::from_elem(Type::INDEX, basis.len()), index, &values, &fixed)
        .results(b)
        .to_list()
}

fn build_join(b: &mut Builder<'_>, digits: &[Value], basis: &[Option<FoldResult>], disjoint: bool) -> Value {
    if digits.is_empty() {
        return ConstantOp::index(b, 0);
    }
    let (fixed, values) = mixed::split(b, &basis.iter().flatten().copied().collect::<mixed::MixedList>());
    LinearizeIndexOp::build(b, digits, &values, &fixed).set_disjoint(b, disjoint).linear_index(b)
}

fn is_unit(ir: &Body, size: Option<FoldResult>) -> bool {
    size.and_then(|size| size.as_i64(ir)) == Some(1)
}

/// Writes the sizes that are positive constants into the basis. Both ops keep it in the same slot and group.
fn fold_basis(op: Op, f: &mut Folder<'_>, old: &Basis) -> Option<Folded> {
    let constant = |size: FoldResult| {
        if let FoldResult::Value(value) = size { f.constant_i64(value).filter(|&size| size > 0) } else { None }
    };
    old.iter().flatten().find_map(|&size| constant(size))?;
    let new: mixed::MixedList =
        old.iter().flatten().map(|&size| constant(size).map_or(size, |size| index_attr(f, size).into())).collect();
    let values: ValueList =
        new.iter().filter_map(|&size| if let FoldResult::Value(value) = size { Some(value) } else { None }).collect();
    let attr = Attr::i64_array(f, &mixed::statics(f, &new));
    f.set_prop(op, LinearizeIndexOp::STATIC_BASIS, Some(attr));
    f.set_operand_group(op, LinearizeIndexOp::DYNAMIC_BASIS, &values);
    Some(Folded::InPlace)
}

pub fn fold_delinearize(op: DelinearizeIndexOp, f: &mut Folder<'_>) -> Option<Folded> {
    let basis = split_basis(f, op);
    if let Some(folded) = fold_basis(*op, f, &basis) {
        return Some(folded);
    }
    if basis.len() == 1 {
        return Some(op.linear_index(f).into());
    }
    let mut rest = f.constant_i64(op.linear_index(f)).filter(|_| op.dynamic_basis(f).is_empty())?;
    let mut digits = SmallVec::<[i64; 4]>::new();
    for &size in op.static_basis(f).iter().rev().take(basis.len().checked_sub(1)?) {
        digits.push(rest.rem_euclid(size));
        rest = rest.div_euclid(size);
    }
    Some([rest].into_iter().chain(digits.into_iter().rev()).map(|digit| index_attr(f, digit)).collect())
}

pub fn fold_linearize(op: LinearizeIndexOp, f: &mut Folder<'_>) -> Option<Folded> {
    let basis = joined_basis(f, op);
    if let Some(folded) = fold_basis(*op, f, &basis) {
        return Some(folded);
    }
    let digits = op.multi_index(f);
    if digits.len() == 1 {
        return Some(digits.at(0).into());
    }
    op.dynamic_basis(f).is_empty().then_some(())?;
    let step = |sum: i64, (digit, size): (Option<i64>, Option<FoldResult>)| {
        sum.checked_mul(size.map_or(Some(1), |size| size.as_i64(f))?)?.checked_add(digit?)
    };
    Some(index_attr(f, constants(f, digits).into_iter().zip(basis).try_fold(0, step)?).into())
}

/// The op that made the index which `op` splits, if its digits are within their sizes.
fn disjoint_source(ir: &Body, op: DelinearizeIndexOp) -> Option<LinearizeIndexOp> {
    op.linear_index(ir).defined_by::<LinearizeIndexOp>(ir).filter(|source| source.disjoint(ir))
}

/// Splits what is left of `source` without its last `joined` digits into all but the last `split` digits of `op`.
fn split_front(
    b: &mut Builder<'_>,
    source: LinearizeIndexOp,
    joined: usize,
    op: DelinearizeIndexOp,
    split: usize,
) -> ValueList {
    let digits = source.multi_index(b).to_list();
    let basis = joined_basis(b, source);
    let own = split_basis(b, op);
    let front = build_join(b, &digits[..digits.len() - joined], &basis[..digits.len() - joined], true);
    build_split(b, front, &own[..own.len() - split])
}

/// Where the sizes of the last digits agree with those that the index was joined by, uses those digits.
pub fn cancel_common_tail(op: DelinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    let source = disjoint_source(b, op)?;
    let own = split_basis(b, op);
    let basis = joined_basis(b, source);
    let digits = source.multi_index(b).to_list();
    let mut common =
        own.iter().rev().zip(basis.iter().rev()).take_while(|(own, other)| own.is_some() && own == other).count();
    // The first digit takes all that is left, whatever its size says.
    common -= usize::from(common > 0 && common == own.len() && basis.len() > common);
    (common > 0).then_some(())?;
    let mut results = if own == basis { ValueList::new() } else { split_front(b, source, common, op, common) };
    results.extend_from_slice(&digits[digits.len() + results.len() - own.len()..]);
    b.replace_op(*op, &results);
    Some(())
}

/// A digit of size one is zero.
pub fn drop_unit_digits(op: DelinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    let basis = split_basis(b, op);
    let index = op.linear_index(b);
    let kept: Basis = basis.iter().copied().filter(|&size| !is_unit(b, size)).collect();
    (kept.len() < basis.len()).then_some(())?;
    let zero = ConstantOp::index(b, 0);
    let mut digits = build_split(b, index, &kept).into_iter();
    let results: ValueList =
        basis.iter().filter_map(|&size| if is_unit(b, size) { Some(zero) } else { digits.next() }).collect();
    b.replace_op(*op, &results);
    Some(())
}

/// Where several last digits make up exactly the last digit that was joined, splits that one by itself.
pub fn split_last_digit(op: DelinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    let source = disjoint_source(b, op)?;
    let target = *source.static_basis(b).last().filter(|&&size| size > 0)?;
    let sizes = op.static_basis(b).iter().rev().map_while(|&size| (size != DYNAMIC).then_some(size));
    let mut products = sizes.scan(1_i64, |product, size| product.checked_mul(size).inspect(|&next| *product = next));
    let count = products.position(|product| product == target)? + 1;
    let own = split_basis(b, op);
    (count >= 2 && (count < own.len() || source.multi_index(b).len() == 1)).then_some(())?;
    let last = source.multi_index(b).next_back()?;
    let mut results = split_front(b, source, 1, op, count);
    results.extend(build_split(b, last, &own[own.len() - count..]));
    b.replace_op(*op, &results);
    Some(())
}

/// The product of `sizes`, or none if the first is not given.
fn product(b: &mut Builder<'_>, sizes: &[Option<FoldResult>]) -> Option<FoldResult> {
    let mut expr = AffineExpr::constant(1);
    let mut symbols = ValueList::new();
    for &size in sizes {
        expr = match (size?, size?.as_i64(b)) {
            (FoldResult::Value(value), None) => {
                symbols.push(value);
                expr * AffineExpr::symbol(symbols.len() as u32 - 1)
            }
            (_, constant) => expr * constant?,
        };
    }
    Some(match expr.as_constant().filter(|&size| size > 0) {
        Some(size) => index_attr(b, size).into(),
        None => ApplyOp::emit(b, &symbols, &AffineMap::new(0, symbols.len() as u32, [expr])).into(),
    })
}

/// Digits in a row that one op split off and another joins again.
struct Run {
    source: DelinearizeIndexOp,
    /// The position of the first, among the digits that are joined and among those that were split.
    joined: usize,
    split: usize,
    length: usize,
}

fn run_at(ir: &Body, op: LinearizeIndexOp, basis: &Basis, joined: usize) -> Option<Run> {
    let digits = op.multi_index(ir).slice(joined..);
    let source = digits.at(0).defined_by::<DelinearizeIndexOp>(ir)?;
    let split = digits.at(0).position(ir);
    let own = split_basis(ir, source);
    let pairs = digits.zip(&basis[joined..]).zip(source.results(ir).zip(&own).skip(split));
    let length = 1 + pairs.skip(1).take_while(|(left, right)| left == right).count();
    let first_is_free = split == 0 && (joined == 0 || op.disjoint(ir) && own[0].is_none());
    // Part of an op's digits are split anew in its place, where a size that only `op` has may not be defined yet.
    let is_available =
        length == own.len() || basis[joined].is_none_or(|size| size.as_i64(ir).is_some_and(|size| size > 0));
    (length > 1 && (own[split] == basis[joined] || first_is_free && is_available)).then_some(Run {
        source,
        joined,
        split,
        length,
    })
}

/// Joins one wider digit in place of each run of digits that was split from it.
pub fn cancel_split_digits(op: LinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    let old_basis = joined_basis(b, op);
    let old_digits = op.multi_index(b).to_list();
    let mut runs = SmallVec::<[Run; 2]>::new();
    let mut next = 0;
    while next < old_digits.len() {
        let run = run_at(b, op, &old_basis, next).filter(|run| runs.iter().all(|earlier| earlier.source != run.source));
        next += run.as_ref().map_or(1, |run| run.length);
        runs.extend(run);
    }
    runs.first()?;
    let mut digits = ValueList::new();
    let mut basis = Basis::new();
    let mut replacements = Vec::new();
    let mut next = 0;
    for Run { source, joined, split, length } in runs {
        digits.extend_from_slice(&old_digits[next..joined]);
        basis.extend_from_slice(&old_basis[next..joined]);
        next = joined + length;
        let sizes = &old_basis[joined..next];
        let mut own = split_basis(b, source);
        let index = source.linear_index(b);
        let b = &mut b.at(Position::Before(if own[split] == sizes[0] || length < own.len() { *source } else { *op }));
        let size = product(b, sizes);
        basis.push(size);
        if length == own.len() {
            digits.push(index);
            continue;
        }
        // Where only the joining op says that the digit is zero, that must not spread to the other users.
        let parts: Basis = own.drain(split..split + length).collect();
        own.insert(split, if parts[0] == sizes[0] || !is_unit(b, size) { size } else { None });
        let mut results = build_split(b, index, &own);
        let wide = results.remove(split);
        digits.push(wide);
        results.insert_many(split, build_split(b, wide, &parts));
        replacements.push((source, results));
    }
    digits.extend_from_slice(&old_digits[next..]);
    basis.extend_from_slice(&old_basis[next..]);
    let disjoint = op.disjoint(b);
    let index = build_join(b, &digits, &basis, disjoint);
    b.replace_op(*op, &[index]);
    for (source, results) in replacements {
        b.replace_op(*source, &results);
    }
    Some(())
}

/// Joins only the digits that `keep` picks by position.
fn keep_digits(
    op: LinearizeIndexOp,
    b: &mut Builder<'_>,
    keep: impl Fn(&Body, usize, Value, Option<FoldResult>) -> bool,
) -> Option<()> {
    let all = op.multi_index(b).zip(joined_basis(b, op)).enumerate();
    let (digits, basis): (ValueList, Basis) =
        all.filter(|&(index, (digit, size))| keep(b, index, digit, size)).map(|entry| entry.1).unzip();
    let disjoint = op.disjoint(b);
    let index = (digits.len() < op.multi_index(b).len()).then(|| build_join(b, &digits, &basis, disjoint))?;
    b.replace_op(*op, &[index]);
    Some(())
}

pub fn drop_leading_zero(op: LinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    keep_digits(op, b, |ir, index, digit, _| index > 0 || digit.constant_i64(ir) != Some(0))
}

/// A digit of size one adds nothing if it is zero, as it must be with `disjoint`.
pub fn drop_zero_digits(op: LinearizeIndexOp, b: &mut Builder<'_>) -> Option<()> {
    keep_digits(op, b, |ir, _, digit, size| {
        !(is_unit(ir, size) && (op.disjoint(ir) || digit.constant_i64(ir) == Some(0)))
    })
}
