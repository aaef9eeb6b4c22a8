//! Whether two pieces of code may touch the same memory, for transformations that change their order.

use tessir_core_dialects::{affine, memref};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::{Body, Op, Traits, Value};

use crate::affine::alias::{Arguments, Origin, has_distinct_elements};

/// Accesses are compared in pairs, so more pairs than this count as a conflict.
const MOST_PAIRS: usize = 1 << 22;

/// An effect of an op on memory.
#[derive(Clone, Copy)]
pub struct Access {
    /// The op.
    pub op: Op,
    /// `None` if it may be any memory, or something else that can be observed.
    memref: Option<Value>,
    is_write: bool,
}

/// The accesses of `ops` and of all that they hold.
pub fn accesses(ir: &Body, ops: impl IntoIterator<Item = Op>) -> Vec<Access> {
    let mut all = Vec::new();
    for op in ops.into_iter().flat_map(|op| op.walk(ir)) {
        let is_known = op.own_effects(ir, &mut |effect| {
            if effect.kind != EffectKind::Allocate && !effect.value.is_some_and(|value| value.ty(ir).is_tensor(ir)) {
                all.push(Access { op, memref: effect.value, is_write: effect.kind != EffectKind::Read });
            }
        });
        if !is_known && op.parent(ir).is_none_or(|parent| !parent.has(ir, Traits::NO_EFFECTS)) {
            all.push(Access { op, memref: None, is_write: true });
        }
    }
    all
}

impl Access {
    fn conflicts(self, ir: &Body, other: Self, arguments: Arguments) -> bool {
        let origin = |access: Self| access.memref.map_or(Origin::Unknown, |memref| Origin::of(ir, memref));
        let is_anywhere = self.memref.is_none() || other.memref.is_none();
        (self.is_write || other.is_write) && (is_anywhere || origin(self).may_overlap(origin(other), arguments))
    }

    /// For each dimension, the subscript if that is just a value. Nothing unless the op touches one element.
    fn subscripts(self, ir: &Body) -> Vec<Option<Value>> {
        let plain = |map: &tessir_engine::math::AffineMap, first: usize| {
            let operand = |var| self.op.operand(ir, first + map.input_position(var));
            map.results().iter().map(|result| result.as_var().map(operand)).collect()
        };
        if let Some(load) = self.op.cast::<memref::LoadOp>(ir) {
            load.indices(ir).map(Some).collect()
        } else if let Some(store) = self.op.cast::<memref::StoreOp>(ir) {
            store.indices(ir).map(Some).collect()
        } else if let Some(load) = self.op.cast::<affine::LoadOp>(ir) {
            plain(load.map(ir), 1)
        } else {
            self.op.cast::<affine::StoreOp>(ir).map(|store| plain(store.map(ir), 2)).unwrap_or_default()
        }
    }
}

fn any_pair(first: &[Access], second: &[Access], holds: impl Fn(Access, Access) -> bool) -> bool {
    first.len().saturating_mul(second.len()) > MOST_PAIRS
        || first.iter().any(|&one| second.iter().any(|&other| holds(one, other)))
}

/// Whether the order of `first` and `second` may matter.
pub fn may_conflict(ir: &Body, first: &[Access], second: &[Access], arguments: Arguments) -> bool {
    any_pair(first, second, |one, other| one.conflicts(ir, other, arguments))
}

/// Whether the order of `first` and `second` may matter where their loops' `counters` have different values.
pub fn may_conflict_across(
    ir: &Body,
    first: &[Access],
    second: &[Access],
    counters: [Value; 2],
    arguments: Arguments,
) -> bool {
    let is_fixed = |memref: Value| {
        let repeater = counters[0].owner_block(ir).and_then(|body| body.parent(ir));
        let home = memref.parent_block(ir).and_then(|block| block.parent(ir));
        repeater.zip(home).is_none_or(|(repeater, home)| !repeater.contains(ir, home))
    };
    let are_apart = |one: Access, other: Access| {
        one.memref == other.memref
            && one.memref.is_some_and(|memref| is_fixed(memref) && has_distinct_elements(ir, memref.ty(ir)))
            && one.subscripts(ir).into_iter().zip(other.subscripts(ir)).any(|pair| pair == counters.map(Some).into())
    };
    any_pair(first, second, |one, other| one.conflicts(ir, other, arguments) && !are_apart(one, other))
}
