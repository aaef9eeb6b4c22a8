//! Runs of operands whose sizes are an `array<i32>`, such as those of a switch's cases.

use tessir_engine::arena::ValueList;
use tessir_engine::{Attr, Body, Context, Op, Type, TypeDef, builtin};

/// Up to this many sizes are added up each time.
const MOST_SUMMED: usize = 64;

/// A type that no IR holds. Its parameter is an array of sizes, and its body their running sums, which the context
/// thereby keeps as long as the array.
static STARTS: TypeDef =
    TypeDef::new(&builtin::DIALECT, "builtin.starts", |p| Err(p.error("expected a type")), |_, _| {});

/// The sum of the first `index` of `sizes`, in constant time after the first call. A negative size counts as zero.
pub fn start(cx: &Context, sizes: Option<Attr>, index: usize) -> usize {
    let numbers = sizes.and_then(|sizes| sizes.as_i32_array(cx)).unwrap_or_default();
    let index = index.min(numbers.len());
    if index <= MOST_SUMMED {
        return numbers[..index].iter().map(|&size| size.max(0) as usize).sum();
    }
    let key = Type::dialect(cx, &STARTS, &[sizes]);
    let ends = key.body(cx).unwrap_or_else(|| {
        let add = |sum: &mut i32, &size: &i32| {
            *sum = sum.saturating_add(size.max(0));
            Some(*sum)
        };
        let ends = Attr::i32_array(cx, &numbers.iter().scan(0, add).collect::<Vec<_>>());
        // Threads that race here set the same body.
        _ = key.set_body(cx, ends);
        ends
    });
    ends.as_i32_array(cx).map_or(0, |ends| ends[index - 1] as usize)
}

/// Makes `runs` the operands of `op` in `group`, and their sizes the property in `slot`.
pub fn set_runs(ir: &mut Body, op: Op, group: usize, slot: usize, runs: &[ValueList]) {
    let operands: ValueList = runs.iter().flatten().copied().collect();
    let sizes: Vec<i32> = runs.iter().map(|run| run.len() as i32).collect();
    ir.set_operand_group(op, group, &operands);
    ir.set_prop(op, slot, Some(Attr::i32_array(ir, &sizes)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_starts_at_the_sum_of_the_earlier_sizes() {
        let cx = Context::new(tessir_engine::Registry::new().add_dialect(&crate::cf::DIALECT));
        let sizes = Vec::from_iter((0..200).map(|index| index % 5));
        for index in 0..=sizes.len() {
            assert_eq!(
                start(&cx, Some(Attr::i32_array(&cx, &sizes)), index) as i32,
                sizes[..index].iter().sum::<i32>()
            );
        }
    }
}
