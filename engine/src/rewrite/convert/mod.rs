//! The conversion driver: replaces ops by ops on other types, in one sweep and with no rollback.
//!
//! The IR stays well typed throughout. A replaced value lives on as a cast from its replacement, which the ops
//! converted later look through; the casts that are still needed at the end stay, for a later conversion to meet.
//!
//! [`Converter`] does the edits, [`Conversion`] is the sweep over a body, and [`TypeLowering`] is a whole pass.

mod adaptor;
mod casts;
mod driver;
mod legality;
mod parts;
mod structure;
mod type_lowering;

pub use adaptor::OperandAccessor;
pub use casts::{SourceMaterialization, TargetMaterialization};
pub use driver::{Conversion, Obstacle};
pub use legality::{ConversionTarget, Legality};
pub use parts::TypeExpansion;
pub use type_lowering::TypeLowering;

use super::{Folded, Folder};
use crate::arena::{SideTable, ValueList};
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::{Attr, Block, Body, Builder, Context, HashMap, Location, Op, OpDef, Position, Result, Traits, Type, Value};

/// Gives the type that stands for a type after a conversion, if there is one.
pub type TypeConversion<'a> = dyn Fn(&Context, Type) -> Option<Type> + 'a;

/// A conversion of one body. Take ops from [`Self::next_op`], rewrite those that should go, and call [`Self::finish`].
/// A rewrite decides first and then edits. It dereferences to a [`Builder`] placed before the current op.
pub struct Converter<'a> {
    b: Builder<'a>,
    types: &'a TypeConversion<'a>,
    known_types: HashMap<Type, Option<Type>>,
    /// The converted form of values whose type changes.
    converted: SideTable<Value, Value>,
    casts: Vec<CastOp>,
    /// The ops still to visit, last first.
    pending: Vec<Op>,
    /// The op being visited, with the kind that it came with.
    current: Option<(Op, &'static OpDef)>,
    /// The earlier ones that were still there after their turn.
    passed: Vec<(Op, &'static OpDef)>,
    /// The ops that may stay.
    kept: SideTable<Op, ()>,
    /// Why the current op's rewrite has declined.
    refusal: Option<String>,
    /// The illegal ops that a sweep could not convert.
    stayed: Vec<(Op, Obstacle)>,
    expansion: Option<&'a TypeExpansion<'a>>,
    /// The cast between a value and its parts, in either direction.
    bridges: SideTable<Value, CastOp>,
    /// The blocks whose arguments have been expanded.
    expanded_blocks: SideTable<Block, ()>,
    /// The terminators that pass values to something whose types have been converted.
    followers: SideTable<Op, ()>,
    source: Option<&'a SourceMaterialization<'a>>,
    target: Option<&'a TargetMaterialization<'a>>,
}

impl<'a> std::ops::Deref for Converter<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.b
    }
}

impl std::ops::DerefMut for Converter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}

impl<'a> Converter<'a> {
    /// Starts to convert the ops of `ir` that `select` picks. There is nothing to convert in a body with no block.
    pub fn new(
        cx: &'a Context,
        ir: &'a mut Body,
        types: &'a TypeConversion<'a>,
        mut select: impl FnMut(&Body, Op) -> bool,
    ) -> Option<Self> {
        let entry = ir.roots().find_map(|region| region.entry(ir))?;
        let mut pending: Vec<Op> = ir.walk().filter(|&op| select(ir, op)).collect();
        pending.reverse();
        let b = Builder::new(cx, ir, Position::End(entry), Location::UNKNOWN);
        Some(Self {
            b,
            types,
            known_types: HashMap::default(),
            converted: SideTable::default(),
            casts: Vec::new(),
            pending,
            current: None,
            passed: Vec::new(),
            kept: SideTable::default(),
            refusal: None,
            stayed: Vec::new(),
            expansion: None,
            bridges: SideTable::default(),
            expanded_blocks: SideTable::default(),
            followers: SideTable::default(),
            source: None,
            target: None,
        })
    }

    /// The next op in source order, with the builder placed before it.
    #[inline]
    pub fn next_op(&mut self) -> Option<Op> {
        if let Some(last) = self.current.take().filter(|&last| self.is_left_over(last)) {
            self.passed.push(last);
        }
        let op = std::iter::from_fn(|| self.pending.pop()).find(|op| op.is_live(&self.b))?;
        self.current = Some((op, op.def(&self.b)));
        self.refusal = None;
        self.b.position = Position::Before(op);
        self.b.location = op.location(&self.b);
        Some(op)
    }

    #[inline]
    fn is_left_over(&self, (op, def): (Op, &'static OpDef)) -> bool {
        op.is_live(&self.b) && op.def(&self.b) == def && !self.kept.contains(op)
    }

    /// Lets `op` stay, because it is right as it is or has been converted in place.
    pub fn keep(&mut self, op: Op) {
        self.kept.insert(op, ());
    }

    /// Makes `op` the next one, such as a new op that needs converting too.
    pub fn visit_next(&mut self, op: Op) {
        self.pending.push(op);
    }

    /// The type that stands for `ty`.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Option<Type> {
        let cx = self.b.cx();
        let types = self.types;
        if ty.is_number() { types(cx, ty) } else { *self.known_types.entry(ty).or_insert_with(|| types(cx, ty)) }
    }

    /// Whether the types of all operands and results of `op` can be converted.
    #[inline]
    pub fn can_convert(&mut self, op: Op) -> bool {
        self.unconvertible_type(op).is_none()
    }

    /// The first type of an operand or result of `op` that nothing stands for.
    #[inline]
    fn unconvertible_type(&mut self, op: Op) -> Option<Type> {
        for index in 0..op.operands(self).len() {
            let ty = op.operand(&self.b, index).ty(&self.b);
            if self.ty(ty).is_none() && self.expand(ty).is_none() {
                return Some(ty);
            }
        }
        for index in 0..op.results(self).len() {
            let ty = op.result_at(&self.b, index).ty(&self.b);
            if self.ty(ty).is_none() && self.expand(ty).is_none() {
                return Some(ty);
            }
        }
        None
    }

    /// Declines to convert the current op. If the op has to go, the error gives `why`.
    pub fn refuse<T>(&mut self, why: impl Into<String>) -> Option<T> {
        self.refusal = Some(why.into());
        None
    }

    /// [Declines](Self::refuse) unless `condition` holds.
    #[inline]
    pub fn require(&mut self, condition: bool, why: &str) -> Option<()> {
        if condition { Some(()) } else { self.refuse(why) }
    }

    /// A cast of `value` to `ty`, as early as it can be.
    fn cast(&mut self, value: Value, ty: Type) -> CastOp {
        let ir = &self.b;
        let position = match value.defining_op(ir) {
            Some(op) => Position::after(ir, op),
            None => value.owner_block(ir).map_or(ir.position, |block| Position::start(ir, block)),
        };
        let cast = CastOp::build(&mut self.b.at(position), &[ty], &[value]);
        self.casts.push(cast);
        cast
    }

    /// `value` in its converted type.
    #[inline]
    pub fn value(&mut self, value: Value) -> Value {
        if let Some(&converted) = self.converted.get(value).filter(|converted| converted.is_live(&self.b)) {
            return converted;
        }
        let old = value.ty(&self.b);
        let Some(ty) = self.ty(old).filter(|&ty| ty != old) else { return value };
        let converted = self.cast(value, ty).result_at(&self.b, 0);
        self.converted.insert(value, converted);
        converted
    }

    /// The operand of `op` at `index`, in its converted type.
    #[inline]
    pub fn operand(&mut self, op: Op, index: usize) -> Value {
        self.value(op.operand(&self.b, index))
    }

    /// The operands of `op`, in their converted types.
    #[inline]
    pub fn operands(&mut self, op: Op) -> ValueList {
        (0..op.operands(self).len()).map(|index| self.operand(op, index)).collect()
    }

    /// Makes the users of `old` use `new`, which may have the converted type.
    #[inline]
    pub fn replace_value(&mut self, old: Value, new: Value) {
        let ty = old.ty(&self.b);
        if ty == new.ty(&self.b) || old.is_unused(&self.b) {
            return self.b.replace_uses(old, new);
        }
        let back = self.cast(new, ty).result_at(&self.b, 0);
        self.b.replace_uses(old, back);
        self.converted.insert(back, new);
    }

    /// Replaces the results of `op` by `values`, which may have the converted types, and erases it.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        assert_eq!(op.results(self).len(), values.len(), "`replace` needs one value for each result");
        for (index, &value) in values.iter().enumerate() {
            self.replace_value(op.result_at(&self.b, index), value);
        }
        self.b.erase(op);
    }

    /// Replaces `op` by `value`, as a rewrite's last step.
    pub fn finish_with(&mut self, op: Op, value: Value) -> Option<()> {
        self.replace(op, &[value]);
        Some(())
    }

    /// Gives `value` its converted type, where it is.
    #[inline]
    fn retype(&mut self, value: Value) {
        let old = value.ty(&self.b);
        let Some(ty) = self.ty(old).filter(|&ty| ty != old) else { return };
        self.b.set_type(value, ty);
        self.converted.remove(value);
        if !value.is_unused(&self.b) {
            let cast = self.cast(value, old);
            let back = cast.result_at(&self.b, 0);
            self.b.replace_uses(value, back);
            self.b.set_operand(*cast, 0, value);
            self.converted.insert(back, value);
        }
    }

    /// Turns `op` into an op of another kind on the converted operands and types. It is the cheapest way to convert.
    #[inline]
    pub fn morph(&mut self, op: Op, def: &'static OpDef, props: &[Option<Attr>]) {
        for index in 0..op.operands(self).len() {
            let old = op.operand(&self.b, index);
            let new = self.operand(op, index);
            if old != new {
                self.b.set_operand(op, index, new);
            }
        }
        if op.def(self) == def {
            self.keep(op);
        }
        self.b.morph(op, def, props);
        (0..op.results(self).len()).for_each(|index| self.retype(op.result_at(&self.b, index)));
    }

    /// Gives the arguments of `block` their converted types. All branches to it must be converted too.
    pub fn convert_block(&mut self, block: Block) {
        (0..block.args(self).len()).for_each(|index| self.retype(block.arg(&self.b, index)));
    }

    /// Folds `op`, seeing through what has been converted, and says whether it is gone. New constants come next.
    #[inline]
    pub fn fold(&mut self, op: Op) -> bool {
        if op.has(self, Traits::CONSTANT) {
            return false;
        }
        let constant = |value: Value| {
            self.converted
                .get(value)
                .filter(|new| new.is_live(&self.b))?
                .constant(&self.b)
                .filter(|attr| attr.ty(&self.b) == Some(value.ty(&self.b)))
        };
        let known: smallvec::SmallVec<[(Value, Attr); 4]> =
            op.operands(self).take(16).filter_map(|value| Some((value, constant(value)?))).collect();
        let assumed = |value| known.iter().find(|known| known.0 == value).map(|known| known.1);
        let mut folder = Folder::new(self.b.cx(), &mut self.b).assuming(&assumed);
        let Some(Folded::Results(results)) =
            std::iter::from_fn(|| folder.fold(op)).take(4).find(|step| *step != Folded::InPlace)
        else {
            return false;
        };
        let before = op.prev(self);
        let Some(values) = self.b.materialize_results(op, &results) else { return false };
        let ir = &self.b;
        for new in std::iter::successors(op.prev(ir), |new| new.prev(ir)).take_while(|&new| Some(new) != before) {
            self.pending.push(new);
            if new.def(ir).dialect() != op.def(ir).dialect() {
                self.kept.insert(new, ());
            }
        }
        self.b.replace_op(op, &values);
        true
    }

    /// Ends the conversion: casts that undo one another, and those that nothing uses, go.
    ///
    /// # Errors
    /// At the first selected op that has been neither erased, nor morphed, nor [kept](Self::keep).
    pub fn finish(mut self) -> Result {
        while self.next_op().is_some() {}
        let left = self.passed.iter().find(|&&passed| self.is_left_over(passed));
        let error = left.map(|&(op, _)| op.error(&self.b, "is left over after a conversion that should replace it"));
        self.finish_partial();
        error.map_or(Ok(()), Err)
    }

    /// As [`Self::finish`], for a conversion that leaves what it cannot convert to a later one.
    pub fn finish_partial(mut self) {
        self.remove_casts();
        self.materialize_casts();
    }
}

/// Makes a struct with a lifetime and a field `converter` dereference to that [`Converter`], as a [`Conversion`] must.
///
/// It also repeats the methods whose arguments often read the IR, as in `c.ty(value.ty(c))`, which the borrow checker
/// refuses through `DerefMut`.
#[macro_export]
macro_rules! wrap_converter {
    ($name:ident) => {
        impl<'a> ::core::ops::Deref for $name<'a> {
            type Target = $crate::Converter<'a>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.converter
            }
        }

        impl ::core::ops::DerefMut for $name<'_> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.converter
            }
        }

        #[allow(dead_code)]
        impl $name<'_> {
            /// The type that stands for `ty`.
            #[inline]
            pub fn ty(&mut self, ty: $crate::Type) -> Option<$crate::Type> {
                self.converter.ty(ty)
            }

            /// Replaces `op` by `value`, as a rewrite's last step.
            #[inline]
            pub fn finish_with(&mut self, op: $crate::Op, value: $crate::Value) -> Option<()> {
                self.converter.finish_with(op, value)
            }

            /// Declines to convert the current op. If the op has to go, the error gives `why`.
            pub fn refuse<T>(&mut self, why: impl Into<String>) -> Option<T> {
                self.converter.refuse(why)
            }

            /// Declines unless `condition` holds.
            #[inline]
            pub fn require(&mut self, condition: bool, why: &str) -> Option<()> {
                self.converter.require(condition, why)
            }
        }
    };
}
