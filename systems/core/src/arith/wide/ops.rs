//! The `arith` ops on halves.

use tessir_core_dialects::arith::{self, CmpIPredicate::*, *};
use tessir_engine::math::ApInt;
use tessir_engine::*;

use super::halves::{Halver, Halves, constant};

type Binary = fn(&mut Builder<'_>, Value, Value) -> Value;

impl Halver {
    /// Replaces `op`, which has a wide operand or result, if it can be computed on halves.
    pub fn lower(&mut self, b: &mut Builder<'_>, op: Op) -> Option<()> {
        let ty = op.results(b).get(0)?.ty(b);
        let Some(packed_type) = self.packed_type(b, ty) else {
            let narrow = self.narrow_result(b, op, ty)?;
            b.replace_op(op, &[narrow]);
            return Some(());
        };
        let packed = match op.cast::<ConstantOp>(b) {
            Some(op) => self.packed_constant(b, op.value(b), packed_type)?,
            None => {
                let halves = self.extension(b, op, ty).or_else(|| self.arithmetic(b, op))?;
                self.join(b, halves, ty)
            }
        };
        self.replace(b, op, packed);
        Some(())
    }

    fn packed_constant(&self, b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
        /// A splat becomes a list, so a larger one stays as it is.
        const MAX_LANES: usize = 1 << 16;
        let numbers: Vec<ApInt> = match value.as_int(b) {
            Some(number) => vec![number.value()],
            None => value.as_dense(b).filter(|dense| dense.len(b) <= MAX_LANES)?.ints(b)?.collect(),
        };
        let halves = numbers.iter().flat_map(|number| [0, self.width].map(|offset| number.extract(offset, self.width)));
        let attr = Attr::dense_ints(b, ty, halves);
        arith::materialize(b, attr, ty)
    }

    fn pair(&mut self, b: &mut Builder<'_>, op: Op) -> [Halves; 2] {
        let last = op.operands(b).len() - 1;
        [op.operand(b, last - 1), op.operand(b, last)].map(|operand| self.halves(b, operand))
    }

    fn narrow_result(&mut self, b: &mut Builder<'_>, op: Op, ty: Type) -> Option<Value> {
        if let Some(compare) = op.cast::<CmpIOp>(b) {
            let pair = self.pair(b, op);
            let predicate = compare.predicate(b);
            return Some(comparison(b, predicate, pair));
        }
        let input = op.operands(b).get(0)?;
        if op.is::<TruncIOp>(b) && ty.element_or_self(b).width()? <= self.width {
            let [low, _] = self.halves(b, input);
            return Some(if low.ty(b) == ty { low } else { TruncIOp::emit(b, ty, low) });
        }
        (op.is::<IndexCastOp>(b) || op.is::<IndexCastUIOp>(b)).then_some(())?;
        let extend = if op.is::<IndexCastOp>(b) { IndexCastOp::emit } else { IndexCastUIOp::emit };
        let [low, high] = self.halves(b, input);
        let low = IndexCastUIOp::emit(b, ty, low);
        if self.width >= u64::BITS {
            return Some(low);
        }
        let high = extend(b, ty, high);
        let high = self.shift_index(b, ShLIOp::emit, high);
        Some(OrIOp::emit(b, low, high))
    }

    /// Shifts by the width of a half in two steps, as `index` may be no wider than that.
    fn shift_index(&self, b: &mut Builder<'_>, shift: Binary, index: Value) -> Value {
        let distance = constant(b, index.ty(b), (self.width / 2).into());
        let once = shift(b, index, distance);
        shift(b, once, distance)
    }

    fn extension(&mut self, b: &mut Builder<'_>, op: Op, ty: Type) -> Option<Halves> {
        let is_signed = op.is::<ExtSIOp>(b) || op.is::<IndexCastOp>(b);
        (is_signed || op.is::<ExtUIOp>(b) || op.is::<IndexCastUIOp>(b)).then_some(())?;
        let half = self.half_type(b, ty);
        let input = op.operand(b, 0);
        let element = input.ty(b).element_or_self(b);
        let low = if element.is_index() {
            let cast = if is_signed { IndexCastOp::emit } else { IndexCastUIOp::emit };
            let low = cast(b, half, input);
            if self.width < u64::BITS {
                let high = self.shift_index(b, if is_signed { ShRSIOp::emit } else { ShRUIOp::emit }, input);
                return Some([low, cast(b, half, high)]);
            }
            low
        } else if input.ty(b) == half {
            input
        } else {
            (element.width()? < self.width).then_some(())?;
            (if is_signed { ExtSIOp::emit } else { ExtUIOp::emit })(b, half, input)
        };
        Some([low, self.fill(b, low, is_signed)])
    }

    /// The bits that extend `half`.
    fn fill(&self, b: &mut Builder<'_>, half: Value, is_signed: bool) -> Value {
        let number = constant(b, half.ty(b), if is_signed { i64::from(self.width) - 1 } else { 0 });
        if is_signed { ShRSIOp::emit(b, half, number) } else { number }
    }

    fn arithmetic(&mut self, b: &mut Builder<'_>, op: Op) -> Option<Halves> {
        let def = op.def(b);
        let bitwise: [(_, Binary); 3] =
            [(AndIOp::DEF, AndIOp::emit), (OrIOp::DEF, OrIOp::emit), (XOrIOp::DEF, XOrIOp::emit)];
        let extrema = [(MinSIOp::DEF, Slt), (MinUIOp::DEF, Ult), (MaxSIOp::DEF, Sgt), (MaxUIOp::DEF, Ugt)];
        let others = [AddIOp::DEF, SubIOp::DEF, MulIOp::DEF, SelectOp::DEF, ShLIOp::DEF, ShRUIOp::DEF, ShRSIOp::DEF];
        let bitwise = bitwise.into_iter().find(|entry| entry.0 == def);
        let extremum = extrema.into_iter().find(|entry| entry.0 == def);
        (bitwise.is_some() || extremum.is_some() || others.contains(&def)).then_some(())?;
        let [lhs, rhs] = self.pair(b, op);
        let half = lhs[0].ty(b);
        Some(if let Some((_, emit)) = bitwise {
            [0, 1].map(|part| emit(b, lhs[part], rhs[part]))
        } else if let Some((_, predicate)) = extremum {
            let is_left = comparison(b, predicate, [lhs, rhs]);
            select(b, is_left, lhs, rhs)
        } else if def == SelectOp::DEF {
            select(b, op.operand(b, 0), lhs, rhs)
        } else if def == AddIOp::DEF {
            let low = AddUIExtendedOp::build(b, lhs[0], rhs[0]);
            let overflow = low.overflow(b);
            let carry = ExtUIOp::emit(b, half, overflow);
            [low.sum(b), [lhs[1], rhs[1]].into_iter().fold(carry, |sum, term| AddIOp::emit(b, sum, term))]
        } else if def == SubIOp::DEF {
            let is_short = CmpIOp::emit(b, lhs[0], rhs[0], Ult);
            let borrow = ExtUIOp::emit(b, half, is_short);
            let low = SubIOp::emit(b, lhs[0], rhs[0]);
            [low, [borrow, rhs[1]].into_iter().fold(lhs[1], |rest, term| SubIOp::emit(b, rest, term))]
        } else if def == MulIOp::DEF {
            let low = MulUIExtendedOp::build(b, lhs[0], rhs[0]);
            let crossed = [0, 1].map(|part| MulIOp::emit(b, lhs[part], rhs[1 - part]));
            [low.low(b), crossed.into_iter().fold(low.high(b), |sum, term| AddIOp::emit(b, sum, term))]
        } else {
            self.shift(b, def, lhs, rhs[0])
        })
    }

    /// No half is shifted by its width or more, which would give poison.
    fn shift(&self, b: &mut Builder<'_>, def: &'static OpDef, [low, high]: Halves, distance: Value) -> Halves {
        let is_left = def == ShLIOp::DEF;
        let is_signed = def == ShRSIOp::DEF;
        let [forward, back]: [Binary; 2] =
            if is_left { [ShLIOp::emit, ShRUIOp::emit] } else { [ShRUIOp::emit, ShLIOp::emit] };
        // Bits go from the giving half to the taking one.
        let [giving, taking] = if is_left { [low, high] } else { [high, low] };
        let [one, most] = [1, i64::from(self.width) - 1].map(|number| constant(b, low.ty(b), number));
        let within = AndIOp::emit(b, distance, most);
        let rest = SubIOp::emit(b, most, within);
        let given = if is_signed { ShRSIOp::emit(b, giving, within) } else { forward(b, giving, within) };
        let crossing = [one, rest].into_iter().fold(giving, |bits, distance| back(b, bits, distance));
        let kept = forward(b, taking, within);
        let taken = OrIOp::emit(b, kept, crossing);
        let fill = self.fill(b, giving, is_signed);
        let is_far = CmpIOp::emit(b, distance, most, Ugt);
        let [giving, taking] = select(b, is_far, [fill, given], [given, taken]);
        if is_left { [giving, taking] } else { [taking, giving] }
    }
}

fn select(b: &mut Builder<'_>, condition: Value, yes: Halves, no: Halves) -> Halves {
    [0, 1].map(|part| SelectOp::emit(b, condition, yes[part], no[part]))
}

fn comparison(b: &mut Builder<'_>, predicate: CmpIPredicate, [lhs, rhs]: [Halves; 2]) -> Value {
    let unsigned = match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    };
    let low = CmpIOp::emit(b, lhs[0], rhs[0], unsigned);
    let high = CmpIOp::emit(b, lhs[1], rhs[1], predicate);
    match predicate {
        Eq => AndIOp::emit(b, low, high),
        Ne => OrIOp::emit(b, low, high),
        _ => {
            let is_tied = CmpIOp::emit(b, lhs[1], rhs[1], Eq);
            SelectOp::emit(b, is_tied, low, high)
        }
    }
}
