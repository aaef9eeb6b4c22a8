//! The ops that access memory through a map: their syntax, verifiers and fold.

use smallvec::SmallVec;
use tessir_engine::arena::{TypeList, Values};
use tessir_engine::interned::NamedAttr;
use tessir_engine::math::AffineMap;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, OperandList, ParsedOp, Printer};
use tessir_engine::*;

use super::fold::map_of;
use super::syntax::{Element, print_exprs};
use super::verify::{check_input_count, check_roles};
use super::{DmaStartOp, DmaWaitOp, LoadOp, PrefetchOp, StoreOp, VectorLoadOp, VectorStoreOp};
use crate::loop_syntax::check_count;

/// An element of a memref that an op names.
#[derive(Clone)]
pub struct Access<'a> {
    /// The memref.
    pub memref: Value,
    /// The map that gives the element's indices.
    pub map: &'a AffineMap,
    /// The map's inputs.
    pub inputs: Values<'a>,
}

fn is_store(def: &OpDef) -> bool {
    def == StoreOp::DEF || def == VectorStoreOp::DEF
}

fn moves_vector(def: &OpDef) -> bool {
    def == VectorLoadOp::DEF || def == VectorStoreOp::DEF
}

/// The attributes that hold the maps of a DMA op, in the order of its operands.
fn dma_maps(def: &OpDef) -> &'static [&'static str] {
    if def == DmaStartOp::DEF { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

impl<'a> Access<'a> {
    /// The element that a load, a store or a prefetch names.
    pub fn of(ir: &'a Body, op: Op) -> Self {
        let memref = usize::from(is_store(op.def(ir)));
        Self { memref: op.operand(ir, memref), map: map_of(ir, op), inputs: op.operands(ir).slice(memref + 1..) }
    }

    /// The elements that a DMA op names, and its remaining operands. `None` if the op does not verify.
    pub fn of_dma(ir: &'a Body, op: Op) -> Option<(SmallVec<[Self; 3]>, Values<'a>)> {
        let mut accesses = SmallVec::new();
        let mut rest = op.operands(ir);
        for name in dma_maps(op.def(ir)) {
            let map = op.attr(ir, name)?.as_affine_map(ir)?;
            let end = Some(map.num_inputs() + 1).filter(|&end| end <= rest.len())?;
            accesses.push(Self { memref: rest.at(0), map, inputs: rest.slice(1..end) });
            rest = rest.slice(end..);
        }
        Some((accesses, rest))
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.value(self.memref);
        p.char(b'[');
        print_exprs(p, self.map, self.map.results(), &self.inputs);
        p.char(b']');
    }

    /// Checks the numbers of indices and inputs, and that the inputs from `dims` on may be symbols.
    fn verify(&self, ir: &Scope<'_>, op: Op, dims: usize) -> Result {
        let ty = self.memref.ty(ir);
        let Some(memref) = ty.as_memref(ir) else {
            return Err(op.error(ir, format_args!("must access a ranked memref, but accesses {}", ty.display(ir))));
        };
        if memref.shape.len() != self.map.num_results() {
            let rank = memref.shape.len();
            let found = self.map.num_results();
            return Err(op.error(ir, format_args!("needs {rank} indices for {}, but has {found}", ty.display(ir))));
        }
        check_input_count(ir, op, self.map.num_inputs(), self.inputs.len())?;
        check_roles(ir, op, self.inputs.clone(), dims)
    }
}

/// The type of what a load or a store moves.
fn moved_type(ir: &Body, op: Op) -> Type {
    op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 0)).ty(ir)
}

/// Reads `: type`, and returns it with the type of its elements.
fn parse_memref_type(p: &mut OpParser<'_>) -> Result<(Type, Type)> {
    p.expect(TokenKind::Colon)?;
    let offset = p.offset();
    let ty = p.ty()?;
    let memref = ty.as_memref(p).ok_or_else(|| p.error_at(offset, "expected a ranked memref type"))?;
    Ok((ty, memref.element))
}

pub fn parse(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let stored = is_store(op.def())
        .then(|| p.operand().and_then(|value| p.expect(TokenKind::Comma).map(|()| value)))
        .transpose()?;
    let element = Element::parse(p)?;
    op.set(LoadOp::MAP, element.map);
    p.op_attrs(op)?;
    let (ty, mut moved) = parse_memref_type(p)?;
    if moves_vector(op.def()) {
        p.expect(TokenKind::Comma)?;
        moved = p.ty()?;
    }
    match stored {
        Some(value) => p.add_operands(op, &[value], moved)?,
        None => op.results.push(moved),
    }
    element.add_to(p, op, ty)
}

pub fn print(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let access = Access::of(p.ir(), op);
    p.char(b' ');
    if is_store(op.def(ir)) {
        p.value(op.operand(ir, 0));
        p.str(", ");
    }
    access.print(p);
    p.op_attrs(op, &[LoadOp::MAP]);
    p.str(" : ");
    p.types(std::iter::once(access.memref.ty(ir)).chain(moves_vector(op.def(ir)).then(|| moved_type(ir, op))));
}

pub fn verify(op: Op, ir: &Scope<'_>) -> Result {
    let access = Access::of(ir, op);
    let moved = moved_type(ir, op);
    let ty = access.memref.ty(ir);
    let element = if moves_vector(op.def(ir)) { moved.element_or_self(ir) } else { moved };
    if ty.element(ir) != Some(element) {
        return Err(op.error(
            ir,
            format_args!("moves {}, which does not match the elements of {}", moved.display(ir), ty.display(ir)),
        ));
    }
    access.verify(ir, op, access.map.num_dims() as usize)
}

/// Reads one of two keywords, and says whether it is the second.
fn parse_choice(p: &mut OpParser<'_>, [no, yes]: [&str; 2]) -> Result<Attr> {
    let chosen = p.eat_keyword(yes);
    if chosen || p.eat_keyword(no) { Ok(Attr::bool(chosen)) } else { Err(p.expected(&format!("`{no}` or `{yes}`"))) }
}

pub fn parse_prefetch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let element = Element::parse(p)?;
    op.set(PrefetchOp::MAP, element.map);
    p.expect(TokenKind::Comma)?;
    op.set(PrefetchOp::IS_WRITE, parse_choice(p, ["read", "write"])?);
    p.expect(TokenKind::Comma)?;
    p.expect_keyword("locality")?;
    p.expect(TokenKind::Less)?;
    op.set(PrefetchOp::LOCALITY_HINT, p.attr_of_type(Type::I32)?);
    p.expect(TokenKind::Greater)?;
    p.expect(TokenKind::Comma)?;
    op.set(PrefetchOp::IS_DATA_CACHE, parse_choice(p, ["instr", "data"])?);
    p.op_attrs(op)?;
    let (ty, _) = parse_memref_type(p)?;
    element.add_to(p, op, ty)
}

pub fn print_prefetch(op: PrefetchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    Access::of(ir, *op).print(p);
    p.str(if op.is_write(ir) { ", write, locality<" } else { ", read, locality<" });
    p.int(op.locality_hint(ir).into());
    p.str(if op.is_data_cache(ir) { ">, data" } else { ">, instr" });
    p.op_attrs(*op, &[PrefetchOp::MAP, PrefetchOp::IS_WRITE, PrefetchOp::LOCALITY_HINT, PrefetchOp::IS_DATA_CACHE]);
    p.str(" : ");
    p.ty(op.memref(ir).ty(ir));
}

pub fn verify_prefetch(op: PrefetchOp, ir: &Scope<'_>) -> Result {
    if !(0..=3).contains(&op.locality_hint(ir)) {
        return Err(op.error(ir, format_args!("needs a locality from 0 to 3, but has {}", op.locality_hint(ir))));
    }
    Access::of(ir, *op).verify(ir, *op, usize::MAX)
}

pub fn parse_dma(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mut elements = SmallVec::<[Element; 3]>::new();
    let mut types = TypeList::new();
    for name in dma_maps(op.def()) {
        let element = Element::parse(p)?;
        op.attrs.push(NamedAttr::new(p, name, element.map));
        elements.push(element);
        p.expect(TokenKind::Comma)?;
    }
    let mut sizes = OperandList::from_elem(p.operand()?, 1);
    if p.eat(TokenKind::Comma) {
        sizes.extend(p.operand_list()?);
    }
    p.expect(TokenKind::Colon)?;
    p.type_list(&mut types)?;
    check_count(op, "types, one for each memref", elements.len(), types.len())?;
    elements.iter().zip(types).try_for_each(|(element, ty)| element.add_to(p, op, ty))?;
    p.add_operands(op, &sizes, Type::INDEX)
}

pub fn print_dma(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let Some((accesses, sizes)) = Access::of_dma(ir, op) else { return };
    p.char(b' ');
    p.list(&accesses, |p, access| access.print(p));
    p.str(", ");
    p.values(sizes);
    p.str(" : ");
    p.types(accesses.iter().map(|access| access.memref.ty(ir)));
}

pub fn verify_dma(op: Op, ir: &Scope<'_>) -> Result {
    let Some((accesses, sizes)) = Access::of_dma(ir, op) else {
        let names = dma_maps(op.def(ir)).join("', '");
        return Err(
            op.error(ir, format_args!("needs the affine maps '{names}', and for each a memref and the map's inputs"))
        );
    };
    let is_wait = op.is::<DmaWaitOp>(ir);
    if !(sizes.len() == 1 || sizes.len() == 3 && !is_wait) || !sizes.types().all(Type::is_index) {
        let strides = if is_wait { "" } else { ", and optionally a stride and the number of elements for each," };
        return Err(
            op.error(ir, format_args!("needs the number of elements{strides} as its last operands, of type index"))
        );
    }
    accesses.iter().try_for_each(|access| access.verify(ir, op, usize::MAX))
}
