//! Fuses a generic op with no reduction into a generic op that reads its result.
//!
//! The fused op has the consumer's loops, and computes each element that it reads where it reads it.

use smallvec::SmallVec;
use tessir_core_dialects::affine;
use tessir_core_dialects::regions::inline_yielding;
use tessir_engine::arena::ValueList;
use tessir_engine::math::AffineMap;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, IndexOp, LinalgOp};

use crate::linalg::{Indexed, Parts};

/// [`fuse_producers`] stops at this many operands, or ops in a body. Each fusion takes time in proportion to them.
const MOST_OPERANDS: usize = 128;
const MOST_OPS: usize = 512;

/// Fuses into `op` the first generic op that has no other use and can be.
pub fn fuse_producers(op: GenericOp, b: &mut Builder<'_>) -> Option<()> {
    let consumer = LinalgOp::wrap(op);
    let fusion = (0..consumer.num_inputs(b)).find_map(|input| {
        let producer = LinalgOp::wrap(op.operand(b, input).defined_by::<GenericOp>(b)?);
        let both = [producer, consumer];
        let is_wanted = super::has_one_use(b, *producer)
            && both.iter().map(|op| op.operands(b).len()).sum::<usize>() <= MOST_OPERANDS
            && both.iter().flat_map(|op| op.payload(b).ops(b)).nth(MOST_OPS).is_none();
        is_wanted.then(|| Fusion::plan(b, consumer, input))?
    })?;
    fusion.apply(b);
    Some(())
}

/// What becomes of an init of the producer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum InitRole {
    /// Nothing needs it.
    Dropped,
    /// It stays an init, whose result is unused.
    Init,
    /// The body reads it, and the new loops may reach an element twice. As an init it would have changed by then.
    Input,
}

/// A fusion that is known to be valid.
#[derive(Debug)]
pub struct Fusion {
    producer: LinalgOp,
    consumer: LinalgOp,
    input: usize,
    /// From the consumer's loops to the producer's.
    loops: AffineMap,
    roles: SmallVec<[InitRole; 2]>,
    parts: Parts,
}

impl Fusion {
    /// Plans to fuse into `consumer` the structured op that gives its input at the position `input`, if that is valid.
    pub fn plan(ir: &Body, consumer: LinalgOp, input: usize) -> Option<Self> {
        let fused = consumer.inputs(ir).get(input)?;
        let producer = LinalgOp::defining(ir, fused).filter(|&producer| producer != consumer)?;
        (producer.is_all_parallel(ir) && producer.has_no_effects(ir)).then_some(())?;
        let mut inner = Parts::of(ir, producer);
        let mut parts = Parts::of(ir, consumer);
        let result_map = Some(&inner.inits[fused.position(ir)].map).filter(|map| map.is_permutation())?;
        let loops = result_map.inverse_permutation()?.compose(&parts.inputs[input].map)?;
        for operand in inner.operands_mut() {
            operand.map = operand.map.compose(&loops)?;
        }
        let first_init = inner.inputs.len();
        parts.inputs.splice(input..=input, inner.inputs);
        // A reduction is not fused where the producer's result would have to stay, only to bound a loop.
        (consumer.is_all_parallel(ir) || parts.are_valid(ir)).then_some(())?;
        let mut next_input = input + first_init;
        let mut next_init = 0;
        let mut roles = SmallVec::new();
        for (position, init) in (first_init..).zip(inner.inits) {
            let is_read = producer.payload_uses(ir, position);
            let role = match init.map.is_permutation() {
                _ if !is_read && parts.are_valid(ir) => InitRole::Dropped,
                true => InitRole::Init,
                false => InitRole::Input,
            };
            let insert = |list: &mut Vec<Indexed>, next: &mut usize| {
                list.insert(*next, init.clone());
                *next += 1;
            };
            match role {
                InitRole::Dropped => {}
                InitRole::Init => insert(&mut parts.inits, &mut next_init),
                InitRole::Input => insert(&mut parts.inputs, &mut next_input),
            }
            roles.push(role);
        }
        parts.are_valid(ir).then_some(Self { producer, consumer, input, loops, roles, parts })
    }

    /// Replaces the consumer by the fused op. The producer stays only if it has other uses.
    pub fn apply(self, b: &mut Builder<'_>) -> GenericOp {
        let Self { mut producer, consumer, input, .. } = self;
        b.position = Position::Before(*consumer);
        let position = b.position;
        if !super::has_one_use(b, *producer) {
            producer = LinalgOp::wrap(b.clone_op(*producer, position, &mut Mapping::default()));
        }
        let result = consumer.operand(b, input).position(b);
        let fused = self.parts.build(b);
        let from = producer.region(b, 0);
        let to = fused.body_region(b);
        b.move_blocks(from, to);
        let num_inputs = producer.num_inputs(b);
        self.extend_body(&mut b.at(position), LinalgOp::wrap(fused), num_inputs, result);
        let kept = self.roles.iter().filter(|&&role| role == InitRole::Init).count();
        let results = fused.results(b).slice(kept..).to_list();
        b.replace_op(*consumer, &results);
        b.erase(*producer);
        fused
    }

    /// Completes the body of `fused`, which is so far that of the producer. That is left in place, because it is the
    /// part that grows along a chain of ops.
    fn extend_body(&self, b: &mut Builder<'_>, fused: LinalgOp, num_inputs: usize, result: usize) {
        let block = fused.payload(b);
        let old_inits = block.args(b).slice(num_inputs..).to_list();
        let own = self.input..self.input + num_inputs;
        let location = b.location;
        for position in (0..fused.operands(b).len()).filter(|position| !own.contains(position)) {
            let operand = fused.operand(b, position);
            let ty = operand.ty(b);
            let element = if ty.is_tensor(b) { ty.element_or_self(b) } else { ty };
            b.insert_arg(block, position, element, location);
        }
        let count = fused.operands(b).len();
        let elements = block.args(b).slice(..count).to_list();
        let (inputs, inits) = elements.split_at(self.parts.inputs.len());
        let mut after = inputs[own.end..].iter().copied();
        let mut inits = inits.iter().copied();
        for (role, old) in self.roles.iter().zip(old_inits) {
            let new = match role {
                InitRole::Dropped => None,
                InitRole::Init => inits.next(),
                InitRole::Input => after.next(),
            };
            if let Some(new) = new {
                b.replace_uses(old, new);
            }
        }
        b.erase_args(block, |position| position >= count);
        b.position = Position::start(b, block);
        self.translate_counters(b, fused);

        let end = fused.yield_op(b);
        let produced = end.values(b).to_list();
        let before = inputs[..own.start].iter().copied();
        let args: ValueList = before.chain([produced[result]]).chain(after).chain(inits).collect();
        let payload = self.consumer.payload(b);
        let consumed = inline_yielding(b, payload, Position::Before(*end), &args);
        let kept = produced.iter().zip(&self.roles).filter(|entry| *entry.1 == InitRole::Init);
        let yielded: ValueList = kept.map(|entry| *entry.0).chain(consumed).collect();
        b.set_operands(*end, &yielded);
    }

    /// Computes the counters that the producer's body uses from those of `fused`, which now holds it.
    fn translate_counters(&self, b: &mut Builder<'_>, fused: LinalgOp) {
        let index_ops: SmallVec<[IndexOp; 4]> = fused.index_ops(b).collect();
        if index_ops.is_empty() {
            return;
        }
        let counters: ValueList = (0..self.loops.num_dims()).map(|dim| IndexOp::emit(b, dim.into())).collect();
        let mut translated = ValueList::new();
        for index in &index_ops {
            let map = self.loops.with_results([self.loops.results()[index.dim(b) as usize].clone()]);
            translated.push(affine::ApplyOp::emit(b, &counters, &map));
        }
        for (index, counter) in index_ops.into_iter().zip(translated) {
            b.replace_op(*index, &[counter]);
        }
    }
}
