//! A dialect with types that become two values, one, and none.

use tessir::constraint::ANY;
use tessir::interfaces::Callee;
use tessir::rewrite::TypeLowering;
use tessir::*;

pub static DIALECT: DialectDef = DialectDef::new("duo").ops(&[OPS]).types(&[&PAIR, &CENTS, &NOTHING]);

pub static PAIR: TypeDef = TypeDef::new(&DIALECT, "duo.pair", |p| Ok(pair(p)), |_, _| {});
pub static CENTS: TypeDef = TypeDef::new(&DIALECT, "duo.cents", |p| Ok(cents(p)), |_, _| {});
static NOTHING: TypeDef = TypeDef::new(&DIALECT, "duo.nothing", |p| Ok(nothing(p)), |_, _| {});

fn pair(cx: &Context) -> Type {
    Type::dialect(cx, &PAIR, &[])
}

fn cents(cx: &Context) -> Type {
    Type::dialect(cx, &CENTS, &[])
}

fn nothing(cx: &Context) -> Type {
    Type::dialect(cx, &NOTHING, &[])
}

const INDIRECT_CALL: Call =
    Call { callee: |ir, op| Callee::Value(op.operand(ir, 0)), arguments: |ir, op| 1..op.operands(ir).len() };

ops! { DIALECT = "duo";
    /// Makes a pair.
    "make" MakeOp(first: Type::I64, second: Type::I64) -> (made: pair()) "$first `,` $second attr-dict" : Pure;
    /// Takes a pair apart.
    "open" OpenOp(input: pair()) -> (first: Type::I64, second: Type::I64) "$input attr-dict" : Pure;
    /// Makes an integer a price.
    "price" PriceOp(input: ANY) -> (price: cents()) "$input attr-dict `:` type($input)" : Pure;
    /// Makes a price an integer.
    "amount" AmountOp(input: cents()) -> (amount: ANY) "$input attr-dict `:` type($amount)" : Pure;
    /// Makes a value that holds nothing.
    "none" NoneOp -> (none: nothing()) "attr-dict" : Pure;
    /// Gives the last of some pairs, or else the default.
    "last" LastOp(default?: pair(), pairs: [pair()]) -> (last: pair());
    /// Swaps a pair. It has no rule.
    "swap" SwapOp(input: pair()) -> (swapped: pair()) "$input attr-dict" : Pure;
    /// Goes to a block, in a way that no interface tells.
    "jump" JumpOp(passed: [ANY]) successors(dest) : Terminator;
    /// Calls a function with exactly one argument.
    "apply" ApplyOp(callee: ANY, argument: ANY), implements = [INDIRECT_CALL];
}

/// The lowering of the types, and of all ops but `duo.swap`, `duo.jump` and `duo.apply`.
pub fn lowering() -> TypeLowering<'static> {
    let types = |cx: &Context, ty| {
        let all = [(pair(cx), vec![Type::I64; 2]), (cents(cx), vec![Type::I64]), (nothing(cx), vec![])];
        all.into_iter().find(|(own, _)| *own == ty).map(|(_, parts)| parts)
    };
    TypeLowering::new(types)
        .rule(|op: MakeOp, c| {
            let parts = [c.adapt(op, MakeOp::first), c.adapt(op, MakeOp::second)];
            c.replace_by_parts(*op, &[&parts]);
            Some(())
        })
        .rule(|op: OpenOp, c| {
            let parts = c.adapt_parts(op, OpenOp::input);
            c.replace(*op, &parts);
            Some(())
        })
        .rule(|op: PriceOp, c| {
            let input = c.adapt(op, PriceOp::input);
            c.require(input.ty(c) == Type::I64, "a price has 64 bits")?;
            c.finish_with(*op, input)
        })
        .rule(|op: AmountOp, c| {
            let input = c.adapt(op, AmountOp::input);
            c.finish_with(*op, input)
        })
        .rule(|op: NoneOp, c| {
            c.replace_by_parts(*op, &[&[]]);
            Some(())
        })
        .rule(|op: LastOp, c| {
            let last = c.adapt_parts(op, LastOp::pairs).pop().or(c.adapt_parts(op, LastOp::default))?;
            c.replace_by_parts(*op, &[&last]);
            Some(())
        })
}
