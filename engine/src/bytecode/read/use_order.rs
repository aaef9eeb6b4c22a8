//! The order of each value's uses.
//!
//! Unless a file says otherwise, the last use in the text comes first, which is the order that reading gives.

use super::Cursor;
use crate::{Body, HashMap, Result, Use, Value};

/// For each use in the default order, its position.
struct Order<'s> {
    /// The positions or, if `is_pairs`, a position and a use for each that is not in its place.
    numbers: Vec<usize>,
    is_pairs: bool,
    start: Cursor<'s>,
}

/// The values of one body whose uses are not in their order yet.
#[derive(Default)]
pub(super) struct UseOrders<'s> {
    values: Vec<Value>,
    given: HashMap<Value, Order<'s>>,
}

impl<'s> UseOrders<'s> {
    /// Notes that `value` has been used before its definition.
    pub(super) fn disturb(&mut self, value: Value) {
        self.values.push(value);
    }

    /// Reads the orders of some of `values`, which are an op's results or a block's arguments.
    pub(super) fn read(&mut self, input: &mut Cursor<'s>, values: &[Value]) -> Result {
        let is_one = values.len() <= 1;
        for _ in 0..if is_one { 1 } else { input.count()? } {
            let start = *input;
            let position = if is_one { 0 } else { input.number()? };
            let value = *input.lookup(values, position, "value")?;
            let (count, is_pairs) = input.flagged()?;
            let numbers = (0..input.fitting(count)?).map(|_| input.number().map(|number| number as usize));
            let order = Order { numbers: numbers.collect::<Result<_>>()?, is_pairs, start };
            self.values.extend(self.given.insert(value, order).is_none().then_some(value));
        }
        Ok(())
    }

    /// Orders the uses in `ir`, which has been read whole, so that its rows of ops are in the order of the text.
    pub(super) fn apply(self, ir: &mut Body) -> Result {
        for value in self.values {
            let mut uses: Vec<Use> = value.uses(ir).collect();
            uses.sort_unstable_by_key(|operand| std::cmp::Reverse((operand.op.row(), operand.index)));
            if let Some(order) = self.given.get(&value).filter(|_| uses.len() > 1) {
                uses = order
                    .arrange(&uses)
                    .ok_or_else(|| order.start.corrupt("this is not an order of the value's uses"))?;
            }
            uses.iter().rev().for_each(|operand| ir.set_operand(operand.op, operand.index, value));
        }
        Ok(())
    }
}

impl Order<'_> {
    fn arrange(&self, uses: &[Use]) -> Option<Vec<Use>> {
        let mut positions = if self.is_pairs { (0..uses.len()).collect() } else { self.numbers.clone() };
        if self.is_pairs {
            let (pairs, []) = self.numbers.as_chunks() else { return None };
            pairs.iter().try_for_each(|&[position, index]| positions.get_mut(index).map(|slot| *slot = position))?;
        }
        let mut arranged = vec![None; uses.len()];
        for (&position, &operand) in positions.iter().zip(uses) {
            *arranged.get_mut(position)? = Some(operand);
        }
        arranged.into_iter().collect::<Option<_>>().filter(|_| positions.len() == uses.len())
    }
}
