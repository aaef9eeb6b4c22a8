//! Converting one value to any number of values, its parts.

use super::{CastOp, Converter};
use crate::arena::{TypeList, ValueList};
use crate::{Block, Context, Op, Position, Type, Value};

/// Gives the types of the parts that stand for a value of a type, or `None` to leave the type to the
/// [`TypeConversion`](super::TypeConversion). That must give `None` for a type that has not exactly one part.
pub type TypeExpansion<'a> = dyn Fn(&Context, Type) -> Option<TypeList> + 'a;

impl<'a> Converter<'a> {
    /// Lets values become several, or none. Call it before any edit.
    pub fn set_expansion(&mut self, expansion: &'a TypeExpansion<'a>) {
        self.expansion = Some(expansion);
    }

    pub(super) fn expand(&self, ty: Type) -> Option<TypeList> {
        self.expansion?(self.cx(), ty)
    }

    /// The types of the parts that stand for a value of type `ty`.
    pub fn part_types(&self, ty: Type) -> Option<TypeList> {
        self.expand(ty).or_else(|| (self.types)(self.cx(), ty).map(|ty| TypeList::from_slice(&[ty])))
    }

    /// Whether a value of type `ty` does not stay as it is.
    pub fn changes(&self, ty: Type) -> bool {
        self.part_types(ty).is_none_or(|parts| parts[..] != [ty])
    }

    /// The types of the parts of a value of type `ty`, unless it stays one value.
    pub(super) fn split_types(&self, ty: Type) -> Option<TypeList> {
        self.expand(ty).filter(|parts| parts.len() != 1)
    }

    /// The values that stand for `value`.
    pub fn parts(&mut self, value: Value) -> ValueList {
        let Some(types) = self.split_types(value.ty(self)) else { return ValueList::from_slice(&[self.value(value)]) };
        if types.is_empty() {
            return ValueList::new();
        }
        let cast = match self.bridges.get(value) {
            Some(&cast) if cast.is_live(self) => cast,
            _ => {
                let cast = self.cast_beside(value, &[value], &types);
                self.bridges.insert(value, cast);
                cast
            }
        };
        if value.defining_op(self) == Some(*cast) {
            cast.operands(self).to_list()
        } else {
            cast.results(self).to_list()
        }
    }

    /// The parts of all of `values`, in one list.
    pub fn flatten(&mut self, values: &[Value]) -> ValueList {
        values.iter().flat_map(|&value| self.parts(value)).collect()
    }

    /// Makes the users of `old` use `parts`, which have the [types](Self::part_types) that stand for its own.
    ///
    /// # Panics
    /// If there are several parts or none, and they have other types.
    pub fn replace_value_by_parts(&mut self, old: Value, parts: &[Value]) {
        if let [new] = *parts {
            return self.replace_value(old, new);
        }
        let ty = old.ty(self);
        let types: TypeList = parts.iter().map(|part| part.ty(self)).collect();
        assert!(self.expand(ty) == Some(types), "the parts must have the types that stand for the value's");
        if !old.is_unused(self) {
            let cast = self.cast_beside(old, parts, &[ty]);
            let back = cast.result_at(self, 0);
            self.b.replace_uses(old, back);
            self.bridges.insert(back, cast);
        }
    }

    /// Replaces each result of `op` by a list of parts, and erases it.
    pub fn replace_by_parts(&mut self, op: Op, results: &[&[Value]]) {
        assert_eq!(op.results(self).len(), results.len(), "`replace_by_parts` needs one list for each result");
        for (index, parts) in results.iter().enumerate() {
            self.replace_value_by_parts(op.result_at(self, index), parts);
        }
        self.b.erase(op);
    }

    /// Replaces the arguments of `block` by their parts, once. All branches to it must be converted too.
    pub fn expand_block(&mut self, block: Block) {
        if self.expanded_blocks.insert(block, ()).is_some() {
            return;
        }
        let old = block.args(self).to_list();
        if old.iter().all(|arg| self.split_types(arg.ty(self)).is_none()) {
            return self.convert_block(block);
        }
        for &arg in &old {
            let ty = arg.ty(self);
            let location = arg.location(self);
            let types = self.part_types(ty).unwrap_or_else(|| TypeList::from_slice(&[ty]));
            let parts: ValueList = types.iter().map(|&ty| self.b.add_arg(block, ty, location)).collect();
            self.replace_value_by_parts(arg, &parts);
        }
        self.b.erase_args(block, |position| position < old.len());
    }

    /// A cast of `inputs` to `types` in the block of `value`, as soon as that and the inputs are defined.
    fn cast_beside(&mut self, value: Value, inputs: &[Value], types: &[Type]) -> CastOp {
        let ir = &self.b;
        let block = value.parent_block(ir).expect("a value that is converted is in a block");
        let definitions = inputs.iter().chain([&value]).filter_map(|input| input.defining_op(ir));
        let last = definitions
            .filter(|op| op.block(ir) == Some(block))
            .reduce(|last, op| if last.is_before(ir, op) { op } else { last });
        let position = last.map_or_else(|| Position::start(ir, block), |op| Position::after(ir, op));
        let location = value.location(ir);
        let mut b = self.b.at(position);
        b.location = location;
        let cast = CastOp::build(&mut b, types, inputs);
        self.casts.push(cast);
        cast
    }
}
