//! The bodies of named ops.

use tessir_core_dialects::{arith, complex, math};
use tessir_engine::*;

use super::{ElementwiseKind, IndexOp, TypeFn, YieldOp};

/// What the body of a named op computes. Where it converts, it does so to the type of the output.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Payload {
    /// Its input, as it is.
    Input,
    /// Its input, converted as its property `cast` says.
    Convert,
    /// This function of its inputs.
    Function(ElementwiseKind),
    /// The function of its inputs that its property `kind` names.
    ChosenFunction,
    /// `out + lhs * rhs`, converted as its property `cast` says, if it has that.
    MulAdd,
    /// `out + (lhs - lhs_zero) * (rhs - rhs_zero)`.
    QuantizedMulAdd,
    /// This function of `out` and the first input. The second only gives the size of the window.
    Pool(ElementwiseKind),
    /// A pseudo-random number between its first two inputs, from the seed in the third and the counters.
    Random,
}

type Built<T = Value> = Result<T, String>;

/// The first of `props` that is of the type `P`.
fn find_prop<'a, P: Property>(cx: &'a Context, props: &[Option<Attr>]) -> Option<P::Value<'a>> {
    props.iter().flatten().find_map(|&prop| P::get(cx, prop))
}

impl Payload {
    /// The number of inputs of an op with these properties, unless one that tells is missing.
    pub(super) fn num_inputs(self, cx: &Context, props: &[Option<Attr>]) -> Option<usize> {
        Some(match self {
            Self::Input | Self::Convert => 1,
            Self::Function(kind) => kind.arity(),
            Self::ChosenFunction => find_prop::<ElementwiseKind>(cx, props)?.arity(),
            Self::MulAdd | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::QuantizedMulAdd => 4,
        })
    }

    /// Builds the ops of a block whose arguments are `args`.
    pub(super) fn build(self, b: &mut Builder<'_>, props: &[Option<Attr>], args: &[Value]) -> Built<()> {
        use ElementwiseKind::{Add, MaxUnsigned, MinUnsigned, Mul, Sub};
        let (&out, inputs) = args.split_last().expect("a named op has an output");
        let ty = out.ty(b);
        let cast = match self {
            Self::Pool(MaxUnsigned | MinUnsigned) => TypeFn::CastUnsigned,
            _ => find_prop::<TypeFn>(b, props).unwrap_or(TypeFn::CastSigned),
        };
        let converted = |b: &mut Builder<'_>, input: usize| convert_scalar(b, inputs[input], ty, cast);
        let value = match self {
            Self::Input => inputs[0],
            Self::Convert => converted(b, 0)?,
            Self::Function(kind) => apply_function(b, kind, inputs)?,
            Self::ChosenFunction => {
                let kind = find_prop::<ElementwiseKind>(b, props).ok_or("needs a `kind`")?;
                apply_function(b, kind, inputs)?
            }
            Self::MulAdd | Self::QuantizedMulAdd => {
                let mut factor = |input: usize| {
                    let value = converted(b, input)?;
                    if self == Self::MulAdd {
                        return Ok(value);
                    }
                    let zero = converted(b, input + 2)?;
                    apply_function(b, Sub, &[value, zero])
                };
                let factors = [factor(0)?, factor(1)?];
                let product = apply_function(b, Mul, &factors)?;
                apply_function(b, Add, &[out, product])?
            }
            Self::Pool(kind) => {
                let value = converted(b, 0)?;
                apply_function(b, kind, &[out, value])?
            }
            Self::Random => random(b, inputs, ty)?,
        };
        if value.ty(b) != ty {
            let found = value.ty(b).display(b);
            return Err(format!("computes elements of type {found}, but its output holds {}", ty.display(b)));
        }
        YieldOp::build(b, &[value]);
        Ok(())
    }
}

/// Two rounds of a linear congruential generator, one for each counter, scaled to the range.
fn random(b: &mut Builder<'_>, inputs: &[Value], ty: Type) -> Built {
    use ElementwiseKind::{Add, Mul, Sub};
    const MULTIPLIER: i64 = 1_103_515_245;
    const INCREMENT: i64 = 12_345;
    /// About 2^-32.
    const SCALE: f64 = 2.328_306_4e-10;
    let convert = |b: &mut Builder<'_>, value, ty| convert_scalar(b, value, ty, TypeFn::CastSigned);
    let constant = |b: &mut Builder<'_>, value, ty| {
        let wide = arith::ConstantOp::int(b, Type::I64, value);
        convert(b, wide, ty)
    };
    let counter = |b: &mut Builder<'_>, dim| {
        let index = IndexOp::emit(b, dim);
        convert(b, index, Type::I32)
    };
    let offset = constant(b, i32::MAX.into(), Type::F64)?;
    let column = counter(b, 1)?;
    let row = counter(b, 0)?;
    let mut state = inputs[2];
    for index in [row, column] {
        state = apply_function(b, Add, &[index, state])?;
        for (kind, operand) in [(Mul, MULTIPLIER), (Add, INCREMENT)] {
            let operand = constant(b, operand, Type::I32)?;
            state = apply_function(b, kind, &[state, operand])?;
        }
    }
    let signed = convert(b, state, Type::F64)?;
    let positive = apply_function(b, Add, &[offset, signed])?;
    let range = apply_function(b, Sub, &[inputs[1], inputs[0]])?;
    let scale = arith::ConstantOp::float(b, Type::F64, SCALE);
    let step = apply_function(b, Mul, &[range, scale])?;
    let above_least = apply_function(b, Mul, &[positive, step])?;
    let value = apply_function(b, Add, &[above_least, inputs[0]])?;
    convert(b, value, ty)
}

/// Builds the function `kind` of `args`, as many as it takes.
///
/// # Errors
/// What is wrong, in words that follow an op's name, if the function is not defined for their types.
pub fn apply_function(b: &mut Builder<'_>, kind: ElementwiseKind, args: &[Value]) -> Result<Value, String> {
    let ty = args[args.len() - 1].ty(b);
    let built = match *args {
        [x] if ty.is_float() => unary(b, kind, x),
        [x, y] if x.ty(b) == ty => binary(b, kind, x, y),
        [condition, x, y] if condition.ty(b) == Type::I1 && x.ty(b) == ty => {
            Some(arith::SelectOp::emit(b, condition, x, y))
        }
        _ => None,
    };
    built.ok_or_else(|| {
        let types: Vec<_> = args.iter().map(|arg| arg.ty(b).display(b).to_string()).collect();
        format!("cannot compute `{}` of elements of type {}", kind.keyword(), types.join(" and "))
    })
}

fn unary(b: &mut Builder<'_>, kind: ElementwiseKind, x: Value) -> Option<Value> {
    use ElementwiseKind::*;
    Some(match kind {
        Exp => math::ExpOp::emit(b, x),
        Log => math::LogOp::emit(b, x),
        Abs => math::AbsFOp::emit(b, x),
        Ceil => math::CeilOp::emit(b, x),
        Floor => math::FloorOp::emit(b, x),
        NegF => arith::NegFOp::emit(b, x),
        Reciprocal => {
            let one = arith::ConstantOp::float(b, x.ty(b), 1.0);
            arith::DivFOp::emit(b, one, x)
        }
        Round => math::RoundOp::emit(b, x),
        Sqrt => math::SqrtOp::emit(b, x),
        Rsqrt => math::RsqrtOp::emit(b, x),
        Square => arith::MulFOp::emit(b, x, x),
        Tanh => math::TanhOp::emit(b, x),
        Erf => math::ErfOp::emit(b, x),
        _ => return None,
    })
}

fn binary(b: &mut Builder<'_>, kind: ElementwiseKind, x: Value, y: Value) -> Option<Value> {
    use ElementwiseKind::*;
    let ty = x.ty(b);
    let emit = match kind {
        _ if ty.is_float() => match kind {
            Add => arith::AddFOp::emit,
            Sub => arith::SubFOp::emit,
            Mul => arith::MulFOp::emit,
            Div => arith::DivFOp::emit,
            MaxSigned => arith::MaximumFOp::emit,
            MinSigned => arith::MinimumFOp::emit,
            PowF => math::PowFOp::emit,
            _ => return None,
        },
        _ if ty.as_complex(b).is_some() => match kind {
            Add => complex::AddOp::emit,
            Sub => complex::SubOp::emit,
            Mul => complex::MulOp::emit,
            Div => complex::DivOp::emit,
            _ => return None,
        },
        _ if !ty.is_signless_integer() => return None,
        MaxSigned => arith::MaxSIOp::emit,
        MinSigned => arith::MinSIOp::emit,
        Add if ty == Type::I1 => arith::OrIOp::emit,
        Mul if ty == Type::I1 => arith::AndIOp::emit,
        _ if ty == Type::I1 => return None,
        Add => arith::AddIOp::emit,
        Sub => arith::SubIOp::emit,
        Mul => arith::MulIOp::emit,
        Div => arith::DivSIOp::emit,
        DivUnsigned => arith::DivUIOp::emit,
        MaxUnsigned => arith::MaxUIOp::emit,
        MinUnsigned => arith::MinUIOp::emit,
        _ => return None,
    };
    Some(emit(b, x, y))
}

/// Builds `value` as a number of type `to`.
///
/// # Errors
/// What is wrong, in words that follow an op's name, if no conversion leads there.
pub fn convert_scalar(b: &mut Builder<'_>, value: Value, to: Type, cast: TypeFn) -> Result<Value, String> {
    let from = value.ty(b);
    let converted = match to.as_complex(b) {
        _ if from == to => Some(value),
        Some(part) => convert_to_complex(b, value, to, part, cast),
        None => convert_real(b, value, to, cast),
    };
    converted.ok_or_else(|| format!("cannot convert elements of type {} to {}", from.display(b), to.display(b)))
}

fn convert_real(b: &mut Builder<'_>, value: Value, to: Type, cast: TypeFn) -> Option<Value> {
    let from = value.ty(b);
    let is_unsigned = cast == TypeFn::CastUnsigned;
    let widens = from.width() < to.width();
    let emit = match (from.is_float(), to.is_float()) {
        _ if from == to => return Some(value),
        _ if from.is_index() && to.is_signless_integer() => arith::IndexCastOp::emit,
        _ if [from, to].iter().any(|ty| !ty.is_float() && !ty.is_signless_integer()) => return None,
        (true, true) if from.width() == to.width() => return None,
        (true, true) if widens => arith::ExtFOp::emit,
        (true, true) => arith::TruncFOp::emit,
        (true, false) if is_unsigned => arith::FPToUIOp::emit,
        (true, false) => arith::FPToSIOp::emit,
        (false, true) if is_unsigned => arith::UIToFPOp::emit,
        (false, true) => arith::SIToFPOp::emit,
        (false, false) if !widens => arith::TruncIOp::emit,
        (false, false) if is_unsigned => arith::ExtUIOp::emit,
        (false, false) => arith::ExtSIOp::emit,
    };
    Some(emit(b, to, value))
}

fn convert_to_complex(b: &mut Builder<'_>, value: Value, to: Type, part: Type, cast: TypeFn) -> Option<Value> {
    if !part.is_float() {
        return None;
    }
    let [real, imaginary] = match value.ty(b).as_complex(b) {
        Some(from) if !from.is_float() => return None,
        Some(_) => {
            let real = complex::ReOp::emit(b, value);
            let imaginary = complex::ImOp::emit(b, value);
            [convert_real(b, real, part, cast)?, convert_real(b, imaginary, part, cast)?]
        }
        None => [convert_real(b, value, part, cast)?, arith::ConstantOp::float(b, part, 0.0)],
    };
    Some(complex::CreateOp::emit(b, to, real, imaginary))
}
