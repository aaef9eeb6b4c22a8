//! Traits: facts about a kind of op that need no code. `ops!` knows their names from `macros/src/traits.rs`.

bitflags::bitflags! {
    /// A set of facts about a kind of op. In `ops!` they are written in camel case: `Pure + Commutative`.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Traits: u64 {
        /// It ends a block.
        const TERMINATOR = 1;
        /// Its regions use no value from outside, and live in a [`Body`](crate::Body) of their own.
        const ISOLATED = 1 << 1;
        /// Its `sym_name` names it in its parent's symbol table.
        const SYMBOL = 1 << 2;
        /// The symbols directly in its one region have distinct names.
        const SYMBOL_TABLE = 1 << 3;
        /// It has no operands, and its one result is its first property.
        const CONSTANT = 1 << 4;
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1 << 5;
        /// It neither reads nor changes memory.
        const NO_EFFECTS = 1 << 6;
        /// Running it when the program would not have is harmless.
        const SPECULATABLE = 1 << 7;
        /// It has no effects, and is speculatable.
        const PURE = Self::NO_EFFECTS.bits() | Self::SPECULATABLE.bits();
        /// Its effects are those that it declares and those of the ops in its regions.
        const RECURSIVE_EFFECTS = 1 << 8;
        /// It is speculatable if the ops in its regions are.
        const RECURSIVELY_SPECULATABLE = 1 << 9;
        /// It is a terminator that hands all its operands to its parent.
        const RETURN_LIKE = 1 << 10;
        /// A region of it that has one block needs no terminator.
        const NO_TERMINATOR = 1 << 11;
        /// Each of its regions has at most one block.
        const SINGLE_BLOCK = 1 << 12;
        /// In its regions a value may be used before it is defined.
        const GRAPH = 1 << 13;
        /// Its regions have no arguments.
        const NO_REGION_ARGS = 1 << 14;
        /// It acts on each element of its vectors or tensors, which have one shape.
        const ELEMENTWISE = 1 << 15;
        /// All its operands and results have compatible shapes.
        const SAME_SHAPE = 1 << 16;
        /// `op(op(x))` is `op(x)`, and `op(x, x)` is `x`.
        const IDEMPOTENT = 1 << 17;
        /// `op(op(x))` is `x`.
        const INVOLUTION = 1 << 18;
        /// Values defined directly in its regions are valid symbols of affine maps.
        const AFFINE_SCOPE = 1 << 19;
        /// Stack memory allocated in its regions is freed when control leaves them.
        const ALLOCATION_SCOPE = 1 << 20;
        /// The threads that reach it together take part in it, so it must stay under the same conditions.
        const CONVERGENT = 1 << 21;
        /// Its hand-written `parse` reads only the op's text, and of values' names only whether they are equal. Its
        /// `print` reads only its attributes and the types of its values. So both can be skipped for an op that
        /// repeats an earlier one, as they are for a declarative format.
        const CONTEXT_FREE_SYNTAX = 1 << 22;
        /// It changes what the ops in its regions do, as a mask does, so no op outside can stand for one of them.
        const PREDICATING = 1 << 23;
    }
}
