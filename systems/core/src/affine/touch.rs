//! What ops do to memory, and which of that may be the same memory.

use std::cell::RefCell;

use tessir_core_dialects::affine::{self, ValueMap};
use tessir_core_dialects::{memref, scf};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::*;

use super::access::{inputs_of, is_linear, is_scalar_access, subscripts};
use super::alias::{Arguments, Origin, has_distinct_elements, viewed};
use super::parallelize::MAX_DEPTH;
use crate::bounds::Quantity;

/// A memref with more views than this is taken to escape.
const MAX_VIEWS: usize = 48;

/// A read or a write of memory by one op.
#[derive(Clone)]
pub struct Touch {
    /// The op.
    pub op: Op,
    /// The memref, unless the op may touch anything.
    pub memref: Option<Value>,
    /// Where its memory comes from.
    pub origin: Origin,
    /// Whether it writes or frees.
    pub writes: bool,
    /// Whether the op does not say what it does.
    pub is_unknown: bool,
    /// The subscripts of an affine load or store, if they tell the elements apart.
    pub subscripts: Option<ValueMap>,
}

/// What `root` and the ops inside it do to memory that is not allocated inside it.
pub fn touches(ir: &Body, root: Op) -> Vec<Touch> {
    let is_inside = |value: Value| !Quantity::Value(value).is_outside(ir, root);
    let mut all = Vec::new();
    for op in root.walk(ir) {
        let anything =
            Touch { op, memref: None, origin: Origin::Unknown, writes: true, is_unknown: true, subscripts: None };
        let is_known = op.own_effects(ir, &mut |effect| {
            let memref = effect.value.filter(|value| value.ty(ir).is_memref(ir));
            let origin = match memref.map_or(Origin::Unknown, |memref| Origin::of(ir, memref)) {
                _ if effect.kind == EffectKind::Allocate => return,
                Origin::Allocation(value) if is_inside(value) => return,
                // Its promise may hold for other memrefs in each iteration.
                Origin::Distinct(_, value) if is_inside(value) => Origin::Unknown,
                origin => origin,
            };
            let is_plain = |&memref: &Value| {
                is_scalar_access(ir, op) && !is_inside(memref) && has_distinct_elements(ir, memref.ty(ir))
            };
            let subscripts = memref.filter(is_plain).map(|_| subscripts(ir, op));
            let writes = effect.kind != EffectKind::Read;
            all.push(Touch { op, memref, origin, writes, is_unknown: false, subscripts });
        });
        if !is_known || op.has(ir, Traits::ISOLATED) && !op.has_no_effects(ir) {
            all.push(anything);
        }
    }
    all
}

impl Touch {
    /// Whether both name an element by the same subscripts.
    pub fn is_like(&self, other: &Self) -> bool {
        self.memref == other.memref && self.subscripts.is_some() && self.subscripts == other.subscripts
    }

    /// Whether the element tells the value of `counter`, given the values from outside `root`.
    pub fn pins(&self, ir: &Body, counter: Value, root: Op) -> bool {
        let Some(subscripts) = &self.subscripts else { return false };
        subscripts.map.results().iter().filter(|result| is_linear(result)).any(|result| {
            let inside = inputs_of(subscripts, result).into_iter();
            inside.filter(|&input| !Quantity::Value(input).is_outside(ir, root)).eq([counter])
        })
    }
}

/// Decides which touches may be of the same memory.
pub struct Aliasing {
    /// What is taken to hold of the function's arguments.
    pub arguments: Arguments,
    /// Whether the caller accounts for what `affine.dma_start` and `affine.dma_wait` do to their operands.
    pub follows_dma: bool,
    confined: RefCell<HashMap<Value, bool>>,
}

impl Aliasing {
    /// For one body.
    pub fn new(arguments: Arguments) -> Self {
        Self { arguments, follows_dma: false, confined: RefCell::default() }
    }

    /// Whether the order of the two may matter.
    pub fn conflict(&self, ir: &Body, first: &Touch, second: &Touch) -> bool {
        (first.writes || second.writes) && self.may_overlap(ir, first.origin, second.origin)
    }

    /// Whether any two of the lists conflict.
    pub fn any_conflict(&self, ir: &Body, first: &[Touch], second: &[Touch]) -> bool {
        first.iter().any(|first| second.iter().any(|second| self.conflict(ir, first, second)))
    }

    /// Whether memrefs of the two origins may share memory.
    pub fn may_overlap(&self, ir: &Body, first: Origin, second: Origin) -> bool {
        first.may_overlap(second, self.arguments)
            && (first == second || !self.is_private(ir, first) && !self.is_private(ir, second))
    }

    /// Whether the memory is reached only through its origin and the views of that.
    pub fn is_private(&self, ir: &Body, origin: Origin) -> bool {
        let value = match origin {
            Origin::Allocation(value) => value,
            Origin::Argument(value) if self.arguments == Arguments::Distinct => value,
            _ => return false,
        };
        *self.confined.borrow_mut().entry(value).or_insert_with(|| self.is_confined(ir, value))
    }

    fn is_confined(&self, ir: &Body, memref: Value) -> bool {
        // Other threads may reach a buffer in a memory space such as a workgroup's, or in a region that they all run.
        let home = memref.parent_block(ir).and_then(|block| block.parent(ir));
        let is_sequential = |op: Op| {
            let mut around = op.ancestors(ir).take(MAX_DEPTH).take_while(|&outer| Some(outer) != home);
            around.all(|outer| {
                [&affine::DIALECT, &scf::DIALECT].contains(&outer.def(ir).dialect()) && !outer.is::<scf::ForallOp>(ir)
            })
        };
        if memref.ty(ir).memory_space(ir).is_some_and(|space| space.as_i64(ir).is_none()) {
            return false;
        }
        let mut pending = vec![memref];
        for _ in 0..MAX_VIEWS {
            let Some(memref) = pending.pop() else { return true };
            for Use { op, index } in memref.uses(ir) {
                match op.results(ir).get(0).filter(|&view| index == 0 && viewed(ir, view).is_some()) {
                    Some(view) => pending.push(view),
                    None if self.keeps_to_itself(ir, op, memref) && is_sequential(op) => {}
                    None => return false,
                }
            }
        }
        false
    }

    /// Whether `op` gives no other op of this body a way to `memref`.
    fn keeps_to_itself(&self, ir: &Body, op: Op, memref: Value) -> bool {
        let is_dma = op.is::<affine::DmaStartOp>(ir) || op.is::<affine::DmaWaitOp>(ir);
        let returns = op.has(ir, Traits::RETURN_LIKE) && op.parent(ir).is_none();
        let mut is_accessed = false;
        op.own_effects(ir, &mut |effect| is_accessed |= effect.value == Some(memref));
        let gives_memref = op.results(ir).types().any(|ty| ty.is_memref(ir) || ty.is_tensor(ir));
        is_accessed && !gives_memref || returns || is_dma && self.follows_dma || op.is::<memref::DimOp>(ir)
    }
}
