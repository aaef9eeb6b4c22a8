//! The dialect: a type, two attributes, an interface, four ops, a fold and a pattern.

use tessir::dialects::schema::param::I64;
use tessir::prelude::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef =
    DialectDef::new("toy").ops(&[OPS]).types(&[&NUMBER]).attrs(&[Factor::ATTR, Direction::ATTR]);

static NUMBER: TypeDef = TypeDef::new(&DIALECT, "toy.number", |p| Ok(number(p)), |_, _| {});

/// The type `!toy.number`.
pub fn number(cx: &Context) -> Type {
    Type::dialect(cx, &NUMBER, &[])
}

records! { DIALECT;
    /// What a number is multiplied by.
    Factor = "toy.factor" { times: I64 };
}

enumeration! {
    /// Which of two numbers is picked.
    pub enum Direction as DIALECT["toy.direction"] { Least = 0 "least", Greatest = 1 "greatest" }
}

/// An interface: how many cycles an op takes.
pub struct Cost(pub usize);
interface!(Cost);

const CHEAP: Cost = Cost(1);
const DEAR: Cost = Cost(3);

ops! { DIALECT = "toy";
    /// Makes an integer a number.
    "wrap" WrapOp(input: Type::I64) -> (result: number()) "$input attr-dict" : Pure;

    /// Makes a number an integer.
    "unwrap" UnwrapOp(input: number()) -> (result: Type::I64) "$input attr-dict" : Pure, fold = unwrap_wrapped;

    /// Multiplies a number by a constant.
    "scale" ScaleOp(input: number()) {factor: Factor} -> (result: number()) "$input $factor attr-dict" : Pure,
        implements = [DEAR], canonicalize = [merge_scales];

    /// Picks one of two numbers.
    "pick" PickOp(lhs: number(), rhs: number()) {direction: Direction} -> (result: number())
        "$direction $lhs `,` $rhs attr-dict" : Pure, implements = [CHEAP];
}

fn unwrap_wrapped(op: UnwrapOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(op.input(f).defined_by::<WrapOp>(f)?.input(f).into())
}

/// Scaling twice is scaling once, by the product.
fn merge_scales(op: ScaleOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.input(b).defined_by::<ScaleOp>(b)?;
    let times = op.factor(b).times(b).checked_mul(inner.factor(b).times(b))?;
    let input = inner.input(b);
    let factor = Factor::build(b, times);
    let merged = ScaleOp::emit(b, input, factor);
    b.replace_op(*op, &[merged]);
    Some(())
}
