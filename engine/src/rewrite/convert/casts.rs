//! What becomes of a conversion's casts: those that undo one another go, and materializations replace the others.

use super::{CastOp, Converter};
use crate::arena::ValueList;
use crate::{Builder, HashSet, Position, Type, Value};

/// Builds a value of an original type from its converted parts, for a user that stays. With `None`, a cast does that.
pub type SourceMaterialization<'a> = dyn Fn(&mut Builder<'_>, &[Value], Type) -> Option<Value> + Sync + 'a;

/// Builds values of the converted types from a value whose definition stays. With `None`, a cast does that.
pub type TargetMaterialization<'a> = dyn Fn(&mut Builder<'_>, Value, &[Type]) -> Option<ValueList> + Sync + 'a;

impl<'a> Converter<'a> {
    /// Sets what takes the place of the casts to original types that are still needed at the end.
    pub fn set_source_materialization(&mut self, build: &'a SourceMaterialization<'a>) {
        self.source = Some(build);
    }

    /// Sets what takes the place of the casts to converted types that are still needed at the end.
    pub fn set_target_materialization(&mut self, build: &'a TargetMaterialization<'a>) {
        self.target = Some(build);
    }

    /// Removes the casts that undo one another, and those that nothing uses.
    pub(super) fn remove_casts(&mut self) {
        let ir = &*self.b;
        self.casts.retain(|cast| cast.is_live(ir));
        if self.expansion.is_some() || self.source.is_some() || self.target.is_some() {
            self.remove_casts_of_any_width();
        } else {
            self.remove_single_casts();
        }
    }

    /// The quick way, where each cast has one operand and one result and no list of the remaining ones is needed.
    fn remove_single_casts(&mut self) {
        let ir = &mut *self.b;
        for cast in &self.casts {
            let input = cast.operand(ir, 0);
            let output = cast.result_at(ir, 0);
            let earlier = input.defined_by::<CastOp>(ir).filter(|_| self.converted.contains(input));
            let earlier = earlier.and_then(|earlier| {
                self.converted.get(input).copied().filter(|&source| earlier.inputs(ir).eq([source]))
            });
            if let Some(source) = [Some(input), earlier]
                .into_iter()
                .flatten()
                .find(|&source| source != output && source.ty(ir) == output.ty(ir))
            {
                ir.replace_uses(output, source);
            }
        }
        while let Some(cast) = self.casts.pop() {
            if cast.is_live(ir) && cast.is_unused(ir) {
                let input = cast.operand(ir, 0);
                ir.erase(*cast);
                self.casts.extend(
                    input.defined_by::<CastOp>(ir).filter(|_| self.converted.contains(input) && input.is_unused(ir)),
                );
            }
        }
    }

    fn remove_casts_of_any_width(&mut self) {
        let ir = &mut *self.b;
        let own: HashSet<CastOp> = self.casts.iter().copied().collect();
        // Once a cast is bypassed, those that used it may undo an earlier one.
        let mut work = self.casts.clone();
        while let Some(cast) = work.pop() {
            let earlier = cast.operands(ir).get(0).and_then(|input| input.defined_by::<CastOp>(ir));
            let Some(earlier) = earlier.filter(|earlier| own.contains(earlier)) else { continue };
            let undoes = earlier.results(ir).eq(cast.operands(ir))
                && earlier.operands(ir).types().eq(cast.results(ir).types())
                && earlier.operands(ir).all(|source| source.defining_op(ir) != Some(*cast));
            if !undoes {
                continue;
            }
            for (index, source) in earlier.operands(ir).to_list().into_iter().enumerate() {
                let output = cast.result_at(ir, index);
                work.extend(output.users(ir).filter_map(|user| user.cast(ir)).filter(|user| own.contains(user)));
                ir.replace_uses(output, source);
            }
        }
        let mut work = self.casts.clone();
        while let Some(cast) = work.pop() {
            if cast.is_live(ir) && cast.is_unused(ir) {
                let earlier = cast.operands(ir).filter_map(|input| input.defined_by::<CastOp>(ir));
                work.extend(earlier.filter(|earlier| own.contains(earlier)));
                ir.erase(*cast);
            }
        }
        self.casts.retain(|cast| cast.is_live(ir));
    }

    /// Replaces the casts that [`Self::remove_casts`] has left, where a materialization can.
    pub(super) fn materialize_casts(&mut self) {
        for cast in std::mem::take(&mut self.casts) {
            let inputs = cast.operands(self).to_list();
            let types = cast.results(self).type_list();
            self.b.position = Position::Before(*cast);
            self.b.location = cast.location(self);
            let built = match inputs[..] {
                [input] if self.part_types(input.ty(self)).as_ref() == Some(&types) => {
                    self.target.and_then(|build| build(&mut self.b, input, &types))
                }
                _ => {
                    let value = self.source.and_then(|build| build(&mut self.b, &inputs, types[0]));
                    value.map(|value| ValueList::from_slice(&[value]))
                }
            };
            if let Some(values) = built {
                let built_types = values.iter().map(|value| value.ty(&self.b));
                assert!(built_types.eq(types), "a materialization must build values of the types that it is given");
                self.b.replace_op(*cast, &values);
            }
        }
    }
}
