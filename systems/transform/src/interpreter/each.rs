//! The shape of most transform ops: one function for each op of a handle.

use tessir_engine::arena::{Address, Values};
use tessir_engine::{Attr, Body, Builder, Op, OpKind, Value};

use super::{Applied, Failure, Interpreter, Item};

/// What the work on one target adds to the results of a transform op.
///
/// | Type | Adds |
/// |---|---|
/// | `()` | nothing |
/// | [`Op`], [`Value`], [`Attr`], [`Item`] | that, to the first result |
/// | `Option<T>` | what `T` does, or nothing |
/// | `[T; N]`, `Vec<T>` | each entry, to the result at its position |
/// | `Vec<Vec<T>>`, `[Vec<T>; N]` | each list, to the result at its position |
pub trait Produced {
    /// Calls `add` with the position of a result and an entry for it. `ir` is the target's body.
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item));
}

impl Produced for () {
    fn produce(self, _: &Body, _: &mut dyn FnMut(usize, Item)) {}
}

impl Produced for Op {
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item)) {
        if self.is_live(ir) {
            add(0, Item::Op(ir.address(self)));
        }
    }
}

impl Produced for Value {
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item)) {
        if self.is_live(ir) {
            add(0, Item::Value(ir.address(self)));
        }
    }
}

impl Produced for Attr {
    fn produce(self, _: &Body, add: &mut dyn FnMut(usize, Item)) {
        add(0, Item::Param(self));
    }
}

impl Produced for Item {
    fn produce(self, _: &Body, add: &mut dyn FnMut(usize, Item)) {
        add(0, self);
    }
}

impl<T: Produced> Produced for Option<T> {
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item)) {
        if let Some(produced) = self {
            produced.produce(ir, add);
        }
    }
}

impl<T: Produced> Produced for Vec<T> {
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item)) {
        for (position, produced) in self.into_iter().enumerate() {
            produced.produce(ir, &mut |_, item| add(position, item));
        }
    }
}

impl<T: Produced, const N: usize> Produced for [T; N] {
    fn produce(self, ir: &Body, add: &mut dyn FnMut(usize, Item)) {
        Vec::from(self).produce(ir, add);
    }
}

impl Interpreter<'_> {
    /// Calls `work` on each op of `handle`, with a builder placed before it, and adds what that gives to `results`,
    /// which are those of the transform op: `op.results(script)`.
    ///
    /// An `Err` says why the target is left unchanged, in words that follow "cannot be applied to 'linalg.fill':". The
    /// other targets are still tried, and the first such refusal is then a silenceable failure.
    pub fn each<P: Produced>(
        &mut self,
        handle: Value,
        results: Values<'_>,
        mut work: impl FnMut(Op, &mut Builder<'_>) -> Result<P, String>,
    ) -> Applied {
        self.each_address(handle, |t, target| {
            let (mut b, op) = t.builder(target)?;
            let name = op.name(&b).into_owned();
            let location = op.location(&b);
            let mut items = Vec::new();
            if let Err(reason) = work(op, &mut b).map(|it| it.produce(&b, &mut |at, item| items.push((at, item)))) {
                let refusal = t.refuse(format_args!("cannot be applied to '{name}': {reason}"));
                return Err(refusal.with_note(location, "the payload op is here"));
            }
            for (position, item) in items {
                let missing = || t.fail(format_args!("needs at least {} results for '{name}'", position + 1));
                let result = results.get(position).ok_or_else(missing)?;
                t.push(result, item);
            }
            Ok(())
        })
    }

    /// As [`Self::each`], and an op that is no `T` is refused.
    pub fn each_of<T: OpKind, P: Produced>(
        &mut self,
        handle: Value,
        results: Values<'_>,
        mut work: impl FnMut(T, &mut Builder<'_>) -> Result<P, String>,
    ) -> Applied {
        self.each(handle, results, |op, b| match op.cast(b) {
            Some(op) => work(op, b),
            None => Err(format!("it is no '{}'", T::DEF.name())),
        })
    }

    /// Calls `work` on each op of `handle`. A silenceable failure is returned after the others have been tried.
    pub fn each_address(&mut self, handle: Value, mut work: impl FnMut(&mut Self, Address) -> Applied) -> Applied {
        let mut outcome = Ok(());
        for target in self.ops(handle) {
            match work(self, target) {
                Err(failure @ Failure::Definite(_)) => return Err(failure),
                refusal => outcome = outcome.and(refusal),
            }
        }
        outcome
    }
}
