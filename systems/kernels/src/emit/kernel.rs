//! The function of a kernel: `(arguments: ptr, first_unit: i64, end_unit: i64)`.
//!
//! The arguments are words: the addresses of its buffers, and then its symbols. Units of work write elements that no
//! other does, so any threads may run any of them.

use tessir_engine::{Ident, Type, Value};
use tessir_llvm_dialects::llvm;

use super::code::{Code, Int};
use super::loops::{Map, Reduce};
use super::pack::Pack;
use super::product::Product;
use crate::formula::Size;
use crate::plan::{Kernel, Launch, Schedule};

/// The fewest operations that are worth handing to another thread.
const LEAST_SHARE: i64 = 1 << 17;
/// What moving one element costs, in operations.
const ACCESS_COST: i64 = 4;

/// The sizes of the box of the units of `kernel`.
fn units(code: &mut Code<'_>, kernel: &Kernel) -> Vec<Int> {
    match kernel.schedule {
        Schedule::Map { lanes } => Map { kernel, lanes }.units(code),
        Schedule::Reduce { .. } => code.sizes(&kernel.tensor.shape),
        Schedule::Pack { outer, columns, lanes } => Pack { kernel, outer, columns, lanes }.units(code),
        Schedule::Product(tile) => Product { kernel, tile }.units(code),
        Schedule::Device(_) => unreachable!("a GPU has kernels of its own"),
    }
}

/// What the run time is told about a launch.
pub(super) struct Work {
    pub(super) units: Int,
    /// The most parts that are worth making.
    pub(super) shares: Int,
    /// The operations of arithmetic.
    pub(super) operations: Int,
}

impl Work {
    pub(super) fn of(code: &mut Code<'_>, kernel: &Kernel) -> Self {
        let formula = &kernel.tensor.formula;
        let elements = Size::product(&kernel.tensor.shape);
        let steps = &elements * &Size::product(formula.reduced_sizes());
        let in_fold = formula.fold().map_or(0, |(id, _)| formula.part(id).operations().count()) as i64;
        let after_fold = formula.operations().count() as i64 - in_fold;
        let operations = &(&steps * &in_fold.into()) + &(&elements * &after_fold.into());
        let moved = if matches!(kernel.schedule, Schedule::Product(_)) { &elements } else { &steps };
        let accesses = moved * &(ACCESS_COST * (formula.loads().count() as i64 + 1)).into();
        let cost = code.size(&(&operations + &accesses));
        let units = units(code, kernel);
        Self {
            units: code.product(&units),
            // On one thread, the assertion that fails first is always the same.
            shares: if formula.has_guards() { 1.into() } else { code.div(cost, LEAST_SHARE) },
            operations: code.size(&operations),
        }
    }
}

/// Builds the body of `kernel`, which has `buffers` buffers and symbols of these types. A product has `sums`.
pub(super) fn build(
    code: &mut Code<'_>,
    parameters: &[Value],
    kernel: &Kernel,
    (buffers, symbols): (usize, &[Type]),
    sums: Option<(Ident, &Launch)>,
) {
    let pointer = llvm::pointer(&code.b, 0);
    let types = std::iter::repeat_n(pointer, buffers).chain(symbols.iter().copied());
    let load = |(position, ty): (i64, Type)| {
        let word = code.offset(parameters[0], Type::I64, position);
        code.load(word, ty, 1)
    };
    let mut addresses: Vec<Value> = (0..).zip(types).map(load).collect();
    code.symbols = addresses.split_off(buffers);

    let units = units(code, kernel);
    let range = [Int::Value(parameters[1]), Int::Value(parameters[2])];
    let each_unit = |code: &mut Code<'_>, run: &dyn Fn(&mut Code<'_>, &[Int])| {
        code.each(range, 1, |code, number| {
            let unit = code.point(number, &units);
            run(code, &unit);
        });
    };
    match kernel.schedule {
        Schedule::Map { lanes } => each_unit(code, &|code, unit| Map { kernel, lanes }.run(code, &addresses, unit)),
        Schedule::Reduce { lanes } => {
            each_unit(code, &|code, unit| Reduce { kernel, lanes }.run(code, &addresses, unit));
        }
        Schedule::Pack { outer, columns, lanes } => {
            each_unit(code, &|code, unit| Pack { kernel, outer, columns, lanes }.run(code, &addresses, unit));
        }
        Schedule::Product(tile) => {
            let product = Product { kernel, tile };
            let scratch = product.scratch(code);
            let sums = sums.expect("a product has sums");
            each_unit(code, &|code, unit| product.run(code, &addresses, sums, scratch, unit));
        }
        Schedule::Device(_) => unreachable!("a GPU has kernels of its own"),
    }
}

/// A few words on `kernel`, such as `product 64x512 over 784`.
pub(super) fn describe(kernel: &Kernel) -> String {
    let list = |sizes: &[Size]| {
        let sizes = sizes.iter().map(|size| size.known().map_or("?".into(), |size| size.to_string()));
        sizes.collect::<Vec<_>>().join("x")
    };
    let formula = &kernel.tensor.formula;
    let kind = match kernel.schedule {
        Schedule::Product(_) => "product",
        Schedule::Pack { .. } => "pack",
        _ if formula.fold().is_some() => "reduce",
        _ if formula.operations().count() > 0 => "map",
        _ if formula.loads().count() > 0 => "copy",
        _ => "fill",
    };
    let shape = if kernel.tensor.shape.is_empty() { "1".into() } else { list(&kernel.tensor.shape) };
    match formula.reduced_sizes() {
        [] => format!("{kind} {shape}"),
        sizes => format!("{kind} {shape} over {}", list(sizes)),
    }
}
