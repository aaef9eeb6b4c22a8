//! The text so far, and the values that are in scope at its end.

use std::fmt::{self, Arguments, Display, Write};

use fastrand::Rng;

use super::memory::Buffer;

/// Operands come from this many of the latest values, as in real code.
const WINDOW: usize = 40;
/// Counting the function's own region.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    I1,
    I8,
    I16,
    I32,
    I64,
    Index,
    F32,
    F64,
}

impl Type {
    pub(super) const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
    pub(super) const FLOATS: [Type; 2] = [Type::F32, Type::F64];
    const ALL: [Type; 8] = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::Index, Type::F32, Type::F64];

    pub(super) fn is_float(self) -> bool {
        Type::FLOATS.contains(&self)
    }

    pub(super) fn bits(self) -> u32 {
        match self {
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::Index | Type::F64 => 64,
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Index => f.write_str("index"),
            _ => write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits()),
        }
    }
}

/// A scalar value. It displays as its name.
#[derive(Clone, Copy)]
pub(super) struct Value {
    number: usize,
    pub(super) ty: Type,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

pub(super) struct Writer {
    pub(super) random: Rng,
    /// How many helpers the current function may call.
    pub(super) helpers: usize,
    pub(super) buffers: Vec<Buffer>,
    text: String,
    depth: usize,
    names: usize,
    /// The values that statements may use, each with whether one has.
    visible: Vec<(Value, bool)>,
    /// Values before this index are digested already, or belong to an outer scope.
    undigested: usize,
}

impl Writer {
    pub(super) fn new(seed: u64) -> Self {
        let random = Rng::with_seed(seed);
        let (buffers, text, visible) = Default::default();
        Writer { random, helpers: 0, buffers, text, depth: 0, names: 0, visible, undigested: 0 }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    pub(super) fn may_nest(&self) -> bool {
        self.depth <= MAX_DEPTH
    }

    /// Only a function's own region may have several blocks.
    pub(super) fn in_function_body(&self) -> bool {
        self.depth == 1
    }

    pub(super) fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.choose(&Type::ALL)
    }

    /// Returns a number for a name that no other value, block or buffer has.
    pub(super) fn unique(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    pub(super) fn fresh(&mut self, ty: Type) -> Value {
        Value { number: self.unique(), ty }
    }

    pub(super) fn line(&mut self, line: Arguments<'_>) {
        writeln!(self.text, "{:indent$}{line}", "", indent = 2 * self.depth).expect("a string takes any text");
    }

    /// Writes an operation with one result, which later statements do not see until it is offered.
    pub(super) fn op(&mut self, ty: Type, operation: Arguments<'_>) -> Value {
        let value = self.fresh(ty);
        self.line(format_args!("{value} = {operation}"));
        value
    }

    /// Lets later statements use `value`. If none does, it goes into the scope's digest.
    pub(super) fn offer(&mut self, value: Value) {
        self.visible.push((value, false));
    }

    /// Returns a recent value, converted to `ty` if none has that type.
    pub(super) fn pick(&mut self, ty: Type) -> Value {
        let recent = self.visible.len().saturating_sub(WINDOW)..self.visible.len();
        if self.random.u8(..8) == 0 {
            return self.constant(ty);
        }
        let fitting: Vec<usize> = recent.clone().filter(|&index| self.visible[index].0.ty == ty).collect();
        let index = if fitting.is_empty() { self.random.usize(recent) } else { self.choose(&fitting) };
        // A use in a nested scope may not run, so it does not excuse the value from its own scope's digest.
        self.visible[index].1 |= index >= self.undigested;
        self.convert(self.visible[index].0, ty)
    }

    /// Runs `body` with `arguments` in scope, and then forgets them and all that it offered.
    pub(super) fn scope<T>(&mut self, arguments: &[Value], body: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.visible.len();
        let undigested = self.undigested;
        self.undigested = visible;
        arguments.iter().for_each(|&argument| self.offer(argument));
        let result = body(self);
        self.visible.truncate(visible);
        self.undigested = undigested;
        result
    }

    /// Writes `header { body }`.
    pub(super) fn region(&mut self, header: Arguments<'_>, arguments: &[Value], body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{header} {{"));
        self.depth += 1;
        self.scope(arguments, body);
        self.depth -= 1;
        self.line(format_args!("}}"));
    }

    /// Folds the scope's unused values into one `i64`.
    pub(super) fn digest(&mut self) -> Value {
        let unused: Vec<Value> =
            self.visible[self.undigested..].iter().filter(|(_, used)| !used).map(|&(value, _)| value).collect();
        self.undigested = self.visible.len();
        let factor = self.literal(Type::I64, 1_000_003);
        unused.into_iter().fold(factor, |digest, value| {
            let scaled = self.binary("arith.muli", digest, factor);
            let value = self.convert(value, Type::I64);
            self.binary("arith.addi", scaled, value)
        })
    }

    /// Digests now and then, so that a huge function does not keep thousands of values alive to its end.
    pub(super) fn bound_live_values(&mut self) {
        if self.visible.len() - self.undigested > WINDOW {
            let digest = self.digest();
            self.line(format_args!("vector.print {digest} : i64"));
        }
    }
}
