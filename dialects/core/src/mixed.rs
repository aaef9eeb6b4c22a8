//! Lists of indices of which some are static and some are operands, such as `[%a, 4]`.
//!
//! An op stores such a list as an `array<i64>` with [`DYNAMIC`] in place of each operand, and a group of operands.
//! Rewrites work on [`FoldResult`]s, in which a static entry is an `index` attribute.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, OperandList, Printer};
use tessir_engine::{Attr, Body, Builder, Context, DYNAMIC, Op, Result, Value};

/// A list of constants and values.
pub type MixedList = SmallVec<[FoldResult; 4]>;

/// A list of numbers, any of which may be [`DYNAMIC`].
pub type StaticList = SmallVec<[i64; 4]>;

/// The format's `custom<DynamicIndexList>($values, $statics)`.
pub const DYNAMIC_INDEX_LIST: Directive = Directive::new(
    |p, parts, names| {
        let (statics, operands) = parse_list(p, TokenKind::LSquare, TokenKind::RSquare)?;
        for operand in operands {
            parts.add_operand(names[0], operand);
        }
        parts.set(names[1], Attr::i64_array(p, &statics));
        Ok(())
    },
    |op, p, names| {
        let ir = p.ir();
        let statics = names[1].prop(ir, op).and_then(|statics| statics.as_i64_array(ir));
        p.char(b'[');
        print_list(p, statics.unwrap_or_default(), names[0].values(ir, op));
        p.char(b']');
    },
)
.context_free();

/// Reads `open`, integers and operands with commas between them, and `close`.
///
/// # Errors
/// If an entry is neither.
pub fn parse_list(p: &mut OpParser<'_>, open: TokenKind, close: TokenKind) -> Result<(StaticList, OperandList)> {
    let mut statics = StaticList::new();
    let mut operands = OperandList::new();
    p.list(open, close, |p| {
        if p.at_operand() {
            operands.push(p.operand()?);
            statics.push(DYNAMIC);
        } else {
            statics.push(p.optional_integer()?.ok_or_else(|| p.expected("an integer or a value"))?);
        }
        Ok(())
    })?;
    Ok((statics, operands))
}

/// Writes the entries of a list, without brackets.
pub fn print_list(p: &mut Printer<'_>, statics: &[i64], values: impl IntoIterator<Item = Value>) {
    let mut values = values.into_iter();
    p.list(statics, |p, &entry| match (entry == DYNAMIC).then(|| values.next()).flatten() {
        Some(value) => p.value(value),
        None => p.int(entry),
    });
}

/// Checks that the list of `op` that errors call `name` has `len` entries, and an operand for each dynamic one.
///
/// # Errors
/// If a count differs.
pub fn verify(ir: &Body, op: Op, name: &str, len: usize, statics: &[i64], operands: usize) -> Result {
    if statics.len() != len {
        return Err(op.error(ir, format_args!("needs {len} {name}, but has {}", statics.len())));
    }
    match count_dynamic(statics) {
        count if count == operands => Ok(()),
        count => Err(op.error(ir, format_args!("needs {count} operands for its dynamic {name}, but has {operands}"))),
    }
}

/// The number of entries that are [`DYNAMIC`].
pub fn count_dynamic(statics: &[i64]) -> usize {
    statics.iter().filter(|&&entry| entry == DYNAMIC).count()
}

/// The static entry `value`.
pub fn index(cx: &Context, value: i64) -> FoldResult {
    Attr::int(cx, tessir_engine::Type::INDEX, value).into()
}

/// Whether two entries are one value, or equal constants.
pub fn is_same(ir: &Body, a: FoldResult, b: FoldResult) -> bool {
    a == b || a.as_i64(ir).is_some_and(|a| Some(a) == b.as_i64(ir))
}

/// Whether two lists have one length, and [`is_same`] holds throughout.
pub fn are_same(ir: &Body, a: &[FoldResult], b: &[FoldResult]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| is_same(ir, a, b))
}

/// The entries of a stored list.
pub fn join(cx: &Context, statics: &[i64], values: impl IntoIterator<Item = Value>) -> MixedList {
    let mut values = values.into_iter();
    let entry = |&entry: &i64| if entry == DYNAMIC { values.next().map(Into::into) } else { Some(index(cx, entry)) };
    statics.iter().filter_map(entry).collect()
}

/// The static half of a list: its attributes as numbers, and [`DYNAMIC`] for its values, constant or not.
pub fn statics(cx: &Context, list: &[FoldResult]) -> StaticList {
    let number = |entry: &FoldResult| if let FoldResult::Attr(attr) = entry { attr.as_i64(cx) } else { None };
    list.iter().map(|entry| number(entry).unwrap_or(DYNAMIC)).collect()
}

/// How an op stores `list`. The one constant that reads as [`DYNAMIC`] is built as an operand.
pub fn split(b: &mut Builder<'_>, list: &[FoldResult]) -> (StaticList, ValueList) {
    let statics = statics(b, list);
    let dynamic = list.iter().zip(&statics).filter(|entry| *entry.1 == DYNAMIC);
    let values = dynamic.map(|(&entry, _)| to_value(b, entry)).collect();
    (statics, values)
}

/// Makes static those entries whose values are constants that `accept` is true of. Returns whether there were any.
pub fn fold_constants(ir: &Body, list: &mut [FoldResult], accept: impl Fn(i64) -> bool) -> bool {
    let mut changed = false;
    for entry in list.iter_mut().filter(|entry| matches!(entry, FoldResult::Value(_))) {
        if let Some(constant) = entry.as_i64(ir).filter(|&constant| constant != DYNAMIC && accept(constant)) {
            *entry = index(ir, constant);
            changed = true;
        }
    }
    changed
}

/// The value of an entry, for which a constant is built if it is static.
///
/// # Panics
/// If the entry is an attribute that is no integer of 64 bits or fewer.
pub fn to_value(b: &mut Builder<'_>, entry: FoldResult) -> Value {
    match entry {
        FoldResult::Value(value) => value,
        FoldResult::Attr(attr) => {
            let constant = attr.as_i64(b).expect("a static entry is an integer");
            crate::arith::ConstantOp::index(b, constant)
        }
    }
}

/// [`to_value`] of each entry.
pub fn to_values(b: &mut Builder<'_>, list: &[FoldResult]) -> ValueList {
    list.iter().map(|&entry| to_value(b, entry)).collect()
}
