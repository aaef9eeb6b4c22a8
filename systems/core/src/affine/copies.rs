//! Building the copies between a box of a memref and a buffer of its size.

use tessir_core_dialects::affine::{DmaStartOp, DmaWaitOp, ForOp, LoadOp, StoreOp, ValueMap};
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::memref;
use tessir_engine::*;

use super::access::{constants, identity, minus};
use super::footprint::Footprint;
use super::loops::counter;

/// The attributes that hold the maps of `affine.dma_start`. `affine.dma_wait` has the last.
const DMA_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];

pub struct Dma {
    pub tag_space: Option<Attr>,
}

pub struct Copier<'a> {
    pub memref: Value,
    pub buffer: Value,
    pub footprint: &'a Footprint,
    /// For each dimension, whether the box is known to lie inside the memref.
    pub is_inside: Vec<bool>,
    pub dma: Option<Dma>,
}

/// Gives a DMA op these elements, and then the operands `sizes`.
pub fn set_dma_operands(ir: &mut Body, op: Op, elements: &[(Value, ValueMap)], sizes: &[Value]) {
    let mut operands = Vec::new();
    for ((memref, subscripts), name) in elements.iter().zip(&DMA_MAPS[DMA_MAPS.len() - elements.len()..]) {
        operands.push(*memref);
        operands.extend(&subscripts.operands);
        let map = Attr::affine_map(ir, &subscripts.map);
        ir.set_attr(op, name, Some(map));
    }
    operands.extend(sizes);
    ir.set_operands(op, &operands);
}

impl Copier<'_> {
    /// Copies to the buffer if `is_inward`, and else from it.
    pub fn copy(&self, b: &mut Builder<'_>, is_inward: bool) {
        match self.dma.as_ref().zip(self.dma_sizes(b)) {
            Some((dma, sizes)) => self.transfer(b, dma, &sizes, is_inward),
            None => self.loops(b, is_inward),
        }
    }

    /// The number of elements, and the stride and length of their runs if there are several. `None` unless one
    /// transfer can move the box.
    fn dma_sizes(&self, ir: &Body) -> Option<Vec<i64>> {
        let memref = self.memref.ty(ir).as_memref(ir).filter(|memref| memref.has_identity_layout(ir))?;
        let sizes = &self.footprint.sizes;
        let count = self.footprint.count().filter(|_| !self.is_inside.contains(&false))?;
        let is_partial = |&dim: &usize| sizes[dim] != memref.shape[dim];
        let run_start = (0..sizes.len()).rfind(is_partial).unwrap_or(0);
        let Some(row) = (0..run_start).rfind(|&dim| sizes[dim] > 1) else { return Some(vec![count]) };
        let first = sizes.iter().position(|&size| size > 1)?;
        (!(first + 1..=row).any(|dim| is_partial(&dim))).then_some(())?;
        let mut inner = memref.shape[row + 1..].iter();
        let stride = inner.try_fold(1_i64, |stride, &size| stride.checked_mul(size).filter(|_| size != DYNAMIC))?;
        Some(vec![count, stride, sizes[run_start..].iter().product()])
    }

    fn transfer(&self, b: &mut Builder<'_>, dma: &Dma, sizes: &[i64], is_inward: bool) {
        let sizes: Vec<Value> = sizes.iter().map(|&size| ConstantOp::index(b, size)).collect();
        let zero = ConstantOp::index(b, 0);
        let tag_type = Type::memref(b, &[1], Type::I32, None, dma.tag_space);
        let tag = memref::AllocOp::build(b, tag_type, &[], &[]).memref(b);
        let mut elements = [
            (self.memref, self.footprint.start.clone()),
            (self.buffer, identity(&vec![zero; self.footprint.sizes.len()])),
            (tag, identity(&[zero])),
        ];
        if !is_inward {
            elements.swap(0, 1);
        }
        let start = DmaStartOp::build(b, &[]);
        set_dma_operands(b, *start, &elements, &sizes);
        let wait = DmaWaitOp::build(b, &[]);
        set_dma_operands(b, *wait, &elements[2..], &sizes[..1]);
        memref::DeallocOp::build(b, tag);
    }

    fn loops(&self, b: &mut Builder<'_>, is_inward: bool) {
        let start = &self.footprint.start;
        let mut subscripts = constants([]);
        let b = &mut b.at(b.position);
        for (dim, (first, &size)) in start.map.results().iter().zip(&self.footprint.sizes).enumerate() {
            let mut lower = start.with_results([first.clone()]);
            if size == 1 && self.is_inside[dim] {
                subscripts = subscripts.concat(&lower);
                continue;
            }
            let mut upper = start.with_results([first + size]);
            if !self.is_inside[dim] {
                lower = lower.concat(&constants([0]));
                upper = upper.concat(&self.size(b, dim));
            }
            let [lower, upper] = [lower, upper].map(|bound| bound.simplified(b, b.position.block(b)));
            let op = ForOp::build(b, &[], &lower.operands, &upper.operands, &[], &lower.map, &upper.map, 1);
            b.position = b.open_region(*op, 0);
            subscripts = subscripts.concat(&identity(&[counter(op, b)]));
        }
        let mut sides = [(self.memref, subscripts.clone()), (self.buffer, minus(&subscripts, start))]
            .map(|(memref, subscripts)| (memref, subscripts.simplified(b, b.position.block(b))));
        if !is_inward {
            sides.swap(0, 1);
        }
        let [(source, from), (target, to)] = sides;
        let element = source.ty(b).element_or_self(b);
        let value = LoadOp::build(b, element, source, &from.operands, &from.map).result(b);
        StoreOp::build(b, value, target, &to.operands, &to.map);
    }

    fn size(&self, b: &mut Builder<'_>, dim: usize) -> ValueMap {
        match self.memref.ty(b).shape(b).unwrap_or_default()[dim] {
            DYNAMIC => {
                let dim = ConstantOp::index(b, dim as i64);
                identity(&[memref::DimOp::emit(b, self.memref, dim)])
            }
            size => constants([size]),
        }
    }
}
