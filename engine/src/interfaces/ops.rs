//! The interfaces of constants, branches, functions, calls, loops and casts.

use std::ops::Range;

use crate::interned::NamedAttr;
use crate::{Attr, Body, Builder, Context, FunctionType, Op, Result, Scope, Type, Value, interface};

/// For a dialect: builds a constant of a type, so that folds of its ops can give attributes.
pub struct MaterializeConstant(pub fn(&mut Builder<'_>, Attr, Type) -> Option<Value>);

/// For a dialect: checks an attribute whose name has the dialect's prefix, on any op. The op and all that it holds have
/// been verified.
pub struct VerifyAttribute(pub fn(Op, AttrSite, NamedAttr, &Scope<'_>) -> Result);

/// What an attribute of an op is about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AttrSite {
    /// The op itself.
    Op,
    /// The argument of a [`Function`] at this position.
    Argument(usize),
    /// The result of a [`Function`] at this position.
    Result(usize),
}

/// For a terminator that passes operands to its successors. The verifier checks their types.
pub struct Branch {
    /// The positions of the operands that go to the successor at an index. They fill its last arguments.
    pub operands: fn(&Body, Op, usize) -> Range<usize>,
    /// Sets the operands that go to the successor at an index.
    pub set_operands: fn(&mut Body, Op, usize, &[Value]),
    /// The index of the successor that is taken, if the given constants of values decide it.
    pub taken: fn(&Body, Op, &Constants<'_>) -> Option<usize>,
}

/// For a [`Branch`] that may have any number of successors: sets the operands that go to each of them, all at once.
pub struct SetAllPassed(pub fn(&mut Body, Op, &[crate::arena::ValueList]));

/// Gives the constant that a value is known or assumed to be.
pub type Constants<'a> = dyn Fn(Value) -> Option<Attr> + 'a;

/// For an op whose first region is the body of a function, or is empty in a declaration. The verifier checks the
/// body's arguments, and the attributes `arg_attrs` and `res_attrs`, against the signature.
pub struct Function {
    /// The types of the arguments and results.
    pub signature: for<'a> fn(&'a Body, Op) -> FunctionType<'a>,
}

/// For a [`Function`] whose body takes further arguments after those of the signature, such as a kernel's memory.
pub struct ExtraArguments;

/// For a [`Function`] that does not store its signature as a function type: sets the one that a conversion has made, or
/// changes nothing and says why it cannot have it.
pub struct ConvertSignature(pub fn(&mut Body, Op, FunctionType<'_>) -> Result<(), &'static str>);

/// For an op that starts a function and does not wait for it, as a [`Call`] would.
pub struct Launch {
    /// The positions of the operands that are the arguments.
    pub arguments: fn(&Body, Op) -> Range<usize>,
}

/// What a call calls.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// The function that a value holds.
    Value(Value),
}

/// For an op that calls a function, and has its results.
pub struct Call {
    /// What it calls.
    pub callee: fn(&Body, Op) -> Callee,
    /// The positions of the operands that are the arguments.
    pub arguments: fn(&Body, Op) -> Range<usize>,
}

/// For a [`Function`] whose arguments and results a pass may drop: sets its signature, and changes nothing else.
pub struct SetSignature(pub fn(&mut Body, Op, FunctionType<'_>));

/// For a [`Call`] whose arguments a pass may drop: sets them.
pub struct SetArguments(pub fn(&mut Body, Op, &[Value]));

/// For a dialect whose ops rely on values being defined directly in an [affine scope](crate::Traits::AFFINE_SCOPE), so
/// that a pass must not move such a definition down to them.
pub struct NeedsAffineScope;

/// For an op that cannot fold because only some of its results are constants: reports those, by position.
pub struct ConstantResults(pub fn(&Body, Op, &mut dyn FnMut(usize, Attr)));

/// For an op that may run its regions any number of times, and whose regions can use the values before it.
pub struct Loop {
    /// Whether the runs may overlap, so that they must not share scratch memory.
    pub is_parallel: bool,
    /// Whether its first region is known to run at least once.
    pub is_entered: fn(&Body, Op) -> bool,
    /// The positions of the operands that it always branches on, which therefore cannot be poison.
    pub bounds: fn(&Body, Op) -> Range<usize>,
}

impl Loop {
    /// A loop that runs one iteration after another.
    pub const SEQUENTIAL: Self = Self { is_parallel: false, is_entered: |_, _| false, bounds: |_, _| 0..0 };
    /// A loop whose iterations may overlap.
    pub const PARALLEL: Self = Self { is_parallel: true, ..Self::SEQUENTIAL };
}

/// For an op that converts values: whether it can convert these types to those. The verifier checks that it can, and
/// a cast to the same types folds away.
pub struct Cast(pub fn(&Context, &[Type], &[Type]) -> bool);

/// For an op whose effects its declaration cannot list: reports each of them.
pub struct MemoryEffects(pub fn(&Body, Op, &mut dyn FnMut(crate::Effect)));

/// For an op that is not isolated: the name that the argument of its regions at a position has in the custom form.
pub struct ArgumentNames(pub fn(&Body, Op, usize) -> &'static str);

interface!(ArgumentNames);
interface!(MaterializeConstant);
interface!(VerifyAttribute);
interface!(Branch);
interface!(SetAllPassed);
interface!(Function);
interface!(ExtraArguments);
interface!(ConvertSignature);
interface!(Launch);
interface!(Call);
interface!(Loop);
interface!(SetSignature);
interface!(SetArguments);
interface!(NeedsAffineScope);
interface!(ConstantResults);
interface!(Cast);
interface!(MemoryEffects);
