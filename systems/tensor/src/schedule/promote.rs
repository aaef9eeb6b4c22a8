//! Copies the views that a structured op works on into dense buffers of their own.

use tessir_core_dialects::memref::{self, AllocOp, AllocaOp, DeallocOp, SubViewOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_systems::bounds::{self, Quantity, Side};
use tessir_engine::math::AffineVar;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{CopyOp, FillOp, LinalgOp, build_named, shape_of};
use tessir_tensor_dialects::tensor::{self, Slice};

use super::neutral::{axis_of, check_padding, constant, zeros};
use super::require;
use crate::tiling::{Refusable, take_part};

/// Which operands of an op to promote, and to what.
#[derive(Clone, Default, Debug)]
pub struct Promotion {
    /// Their positions, or none for all. Only the results of `memref.subview` are promoted.
    pub operands: Vec<usize>,
    /// For each operand, whether the op gets the whole buffer, padded with zeros, if that leaves its results alone.
    pub full_tiles: Vec<bool>,
    /// Whether a buffer has just the view's sizes, rather than the most that those can be.
    pub has_exact_sizes: bool,
    /// Whether the buffers are on the stack.
    pub is_on_stack: bool,
    /// Whether the buffers are never freed, as the memory of a GPU's workgroup is not.
    pub is_static: bool,
    /// Their memory space.
    pub memory_space: Option<Attr>,
    /// Their alignment, a power of two.
    pub alignment: Option<i64>,
    /// Builds what must come before and after each copy, such as a barrier.
    pub fence: Option<fn(&mut Builder<'_>)>,
}

/// The most that each size of `view` can be, where that is known.
fn bounds_of(ir: &Body, view: Value) -> Vec<Option<i64>> {
    let most = |dim: usize| bounds::constant(ir, Side::Upper, Quantity::Dim(view, dim)).filter(|&most| most >= 0);
    (0..shape_of(ir, view).len()).map(most).collect()
}

/// Whether `op` may work on all of the buffers for the operands that `is_full` marks.
fn may_use_full_tiles(b: &mut Builder<'_>, op: LinalgOp, is_full: &[bool]) -> bool {
    let maps = op.maps_in(b.cx(), b);
    let mut grown = vec![None; op.num_loops(b)];
    for (position, view) in op.operands(b).enumerate().filter(|entry| is_full[entry.0]) {
        for (dim, most) in bounds_of(b, view).into_iter().enumerate() {
            let may_grow = most.is_some() && bounds::constant(b, Side::Exact, Quantity::Dim(view, dim)).is_none();
            if let Some(counter) = maps[position].results()[dim].as_dim().filter(|_| may_grow) {
                grown[counter as usize] = most;
            }
        }
    }
    let grows_alike = |counter: usize, position: usize| {
        let uses = maps[position].results().iter().filter(|index| index.uses(AffineVar::Dim(counter as u32))).count();
        let most = axis_of(maps[position], counter).and_then(|dim| bounds_of(b, op.operand(b, position))[dim]);
        uses == 0 || uses == 1 && is_full[position] && most == grown[counter]
    };
    let grows: Vec<bool> = grown.iter().map(Option::is_some).collect();
    let agree = (0..grows.len()).all(|counter| !grows[counter] || (0..maps.len()).all(|at| grows_alike(counter, at)));
    let values = zeros(b, op);
    agree && check_padding(b, op, &grows, &values).is_ok()
}

impl Promotion {
    fn allocate(&self, b: &mut Builder<'_>, sizes: &MixedList, element: Type) -> Value {
        let (shape, values) = mixed::split(b, sizes);
        let ty = Type::memref(b, &shape, element, None, self.memory_space);
        let op =
            if self.is_on_stack { *AllocaOp::build(b, ty, &values, &[]) } else { *AllocOp::build(b, ty, &values, &[]) };
        let alignment = self.alignment.map(|alignment| Attr::int(b, Type::I64, alignment));
        b.set_prop(op, AllocOp::ALIGNMENT, alignment);
        op.result_at(b, 0)
    }

    fn copy(&self, b: &mut Builder<'_>, source: Value, target: Value) {
        if let Some(fence) = self.fence {
            fence(b);
            memref::CopyOp::build(b, source, target);
            return fence(b);
        }
        if build_named(b, CopyOp::DEF, &[source], target, &[]).is_err() {
            memref::CopyOp::build(b, source, target);
        }
    }
}

/// Has `op` work on copies of some of its operands. Those of its inits are copied back.
///
/// # Errors
/// If none of those operands is a subview.
pub fn promote(b: &mut Builder<'_>, op: LinalgOp, promotion: &Promotion) -> Refusable {
    let is_chosen = |&position: &usize| {
        op.operand(b, position).defined_by::<SubViewOp>(b).is_some()
            && (promotion.operands.is_empty() || promotion.operands.contains(&position))
    };
    let chosen: Vec<usize> = (0..op.operands(b).len()).filter(is_chosen).collect();
    require(!chosen.is_empty() && !op.is_on_tensors(b), "none of those operands is a subview")?;
    require(promotion.alignment.is_none_or(|it| it > 0 && it.count_ones() == 1), "the alignment is no power of two")?;
    let zeros = zeros(b, op);
    let wants_full =
        |at: usize| chosen.contains(&at) && promotion.full_tiles.get(at) == Some(&true) && zeros[at].is_some();
    let is_full: Vec<bool> = (0..zeros.len()).map(wants_full).collect();
    let allows_full = promotion.has_exact_sizes || may_use_full_tiles(b, op, &is_full);
    let mut promoted = Vec::new();
    for position in chosen {
        let view = op.operand(b, position);
        let sizes = tensor::mixed_sizes(b, view);
        let mut room = sizes.clone();
        for (size, most) in room.iter_mut().zip(bounds_of(b, view)).filter(|_| !promotion.has_exact_sizes) {
            *size = most.map_or(*size, |most| mixed::index(b, most));
        }
        let element = view.ty(b).element_or_self(b);
        let buffer = promotion.allocate(b, &room, element);
        let slice = Slice::whole(b, sizes);
        let part = take_part(b, buffer, &slice).expect("a new buffer has strides");
        let zero = (allows_full && is_full[position]).then(|| constant(b, zeros[position], element).ok()).flatten();
        if let Some(zero) = zero {
            FillOp::with_body(b, zero, buffer);
        }
        promotion.copy(b, view, part);
        b.set_operand(*op, position, if zero.is_some() { buffer } else { part });
        promoted.push((position, view, part, buffer));
    }
    let b = &mut b.at(Position::after(b, *op));
    for &(position, view, part, _) in &promoted {
        if position >= op.num_inputs(b) {
            promotion.copy(b, part, view);
        }
    }
    for (.., buffer) in promoted.into_iter().filter(|_| !promotion.is_on_stack && !promotion.is_static) {
        DeallocOp::build(b, buffer);
    }
    Ok(())
}
