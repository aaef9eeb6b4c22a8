//! The groups of one reshape that does what two do in a row, on memrefs or on tensors.

use std::ops::Range;

use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Builder, DYNAMIC};

use super::{Groups, group_size, times};
use crate::arith::{ConstantOp, MulIOp};
use crate::mixed::{self, count_dynamic};

/// The groups that result from grouping the groups `fine` by `coarse`.
pub fn compose(coarse: &[Range<usize>], fine: &[Range<usize>]) -> Groups {
    coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect()
}

/// The inverse of [`compose`]: which of the groups `fine` make each of `whole`, if none is cut.
pub fn factor(whole: &[Range<usize>], fine: &[Range<usize>]) -> Option<Groups> {
    let mut end = 0;
    let take = |group: &Range<usize>| {
        let start = end;
        end += fine[start..].iter().position(|part| part.end == group.end)? + 1;
        Some(start..end)
    };
    whole.iter().map(take).collect()
}

/// Groups of the sizes `many` that multiply to the sizes `few`, if the number of elements alone decides that they do.
fn regroup(many: &[i64], few: &[i64]) -> Option<Groups> {
    // The shortest run at the start of `sizes` that multiplies to `target`.
    let run = |sizes: &mut dyn Iterator<Item = &i64>, target: i64| {
        let mut product = 1;
        let mut products = sizes.take_while(|&&size| size != DYNAMIC).map(|&size| {
            product = times(product, size);
            product
        });
        products.position(|product| product == target).map(|last| last + 1)
    };
    // The static sizes before the open group are matched from the front, and those after it from the back.
    let open = few.iter().position(|&size| size == DYNAMIC).unwrap_or(few.len().checked_sub(1)?);
    let mut groups = Groups::from_elem(0..0, few.len());
    let mut rest = 0..many.len();
    for dim in 0..open {
        groups[dim] = rest.start..rest.start + run(&mut many[rest.clone()].iter(), few[dim])?;
        rest.start = groups[dim].end;
    }
    for dim in (open + 1..few.len()).rev() {
        groups[dim] = rest.end - run(&mut many[rest.clone()].iter().rev(), few[dim])?..rest.end;
        rest.end = groups[dim].start;
    }
    groups[open] = rest.clone();
    (count_dynamic(few) < 2 && !rest.is_empty() && group_size(&many[rest]) == few[open]).then_some(groups)
}

/// The groups that collapse the shape `many` to `few`. The groups given with the two have equal products.
pub fn regroup_each(many: (&[i64], Groups), few: (&[i64], Groups)) -> Option<Groups> {
    if many.1.is_empty() {
        return if few.0.is_empty() { Some(Groups::new()) } else { regroup(many.0, few.0) };
    }
    let mut groups = Groups::new();
    for (from, to) in many.1.into_iter().zip(few.1) {
        let inner = regroup(&many.0[from.clone()], &few.0[to])?;
        groups.extend(inner.into_iter().map(|group| from.start + group.start..from.start + group.end));
    }
    Some(groups)
}

/// Builds the product of `sizes`.
pub fn product(b: &mut Builder<'_>, sizes: &[FoldResult]) -> FoldResult {
    let mut constant = 1i64;
    let mut dynamic = None;
    for &size in sizes {
        match (size.as_i64(b), size) {
            (None, FoldResult::Value(size)) => {
                dynamic = Some(dynamic.map_or(size, |so_far| MulIOp::emit(b, so_far, size)))
            }
            (known, _) => constant = constant.wrapping_mul(known.unwrap_or(1)),
        }
    }
    match dynamic {
        None => mixed::index(b, constant),
        Some(dynamic) if constant == 1 => dynamic.into(),
        Some(dynamic) => {
            let constant = ConstantOp::index(b, constant);
            MulIOp::emit(b, dynamic, constant).into()
        }
    }
}
