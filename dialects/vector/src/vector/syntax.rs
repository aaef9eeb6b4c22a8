//! The syntax that formats cannot express.

use smallvec::SmallVec;
use tessir_engine::arena::{OpState, TypeList};
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, Operand, OperandList, ParsedOp, Printer};
use tessir_engine::{Attr, Op, OpKind, Position, Property, Result, Type, Value};

use super::shapes::{dims_of, rank_of, vector_type};
use super::{Booleans, ContractionOp, IteratorType, MaskOp, OuterProductOp, Transfer, TransferReadOp, TransferWriteOp};
use super::{YieldOp, default_transfer_map, transfer_mask_type};

fn comma_operand(p: &mut OpParser<'_>) -> Result<Operand> {
    p.expect(TokenKind::Comma)?;
    p.operand()
}

fn optional_comma_operand(p: &mut OpParser<'_>) -> Result<Option<Operand>> {
    p.at(TokenKind::Comma).then(|| comma_operand(p)).transpose()
}

/// Reads `: type, type`.
fn two_types(p: &mut OpParser<'_>) -> Result<[Type; 2]> {
    let first = p.colon_type()?;
    p.expect(TokenKind::Comma)?;
    Ok([first, p.ty()?])
}

fn print_types(p: &mut Printer<'_>, values: [Value; 2]) {
    let ir = p.ir();
    p.str(" : ");
    p.types(values.map(|value| value.ty(ir)));
}

/// The attribute called `name` that the op's dictionary has given.
fn given(p: &OpParser<'_>, op: &ParsedOp, name: &str) -> Option<Attr> {
    op.attrs.iter().find(|entry| entry.name.is(p, name)).map(|entry| entry.value)
}

/// The types of a transfer, and where they are written.
struct TransferTypes {
    base: Type,
    vector: Type,
    offset: usize,
}

/// Fills in the map and the flags that a transfer leaves out, and adds its mask.
fn finish_transfer(p: &mut OpParser<'_>, op: &mut ParsedOp, types: &TransferTypes, mask: Option<Operand>) -> Result {
    let cx = p.cx();
    let map = match given(p, op, "permutation_map") {
        Some(map) => map,
        None => {
            let map = default_transfer_map(cx, types.base, types.vector).ok_or_else(|| {
                p.error_at(types.offset, "the vector's rank does not fit the base's, so it needs a permutation_map")
            })?;
            let map = Attr::affine_map(cx, &map);
            op.set(TransferReadOp::PERMUTATION_MAP, map);
            map
        }
    };
    let map = map.as_affine_map(cx).ok_or_else(|| p.error_at(types.offset, "permutation_map must be an affine map"))?;
    if given(p, op, "in_bounds").is_none() {
        op.set(TransferReadOp::IN_BOUNDS, Booleans::make(cx, smallvec::smallvec![false; map.num_results()]));
    }
    let Some(mask) = mask else { return Ok(()) };
    if map.num_results() != rank_of(cx, types.vector) {
        let message = "a transfer with a mask needs one result of permutation_map for each dimension of the vector";
        return Err(p.error_at(types.offset, message));
    }
    p.add_operands(op, &[mask], transfer_mask_type(cx, types.vector, map))
}

impl TransferTypes {
    fn checked(self, p: &OpParser<'_>) -> Result<Self> {
        if self.base.as_memref(p).is_none() && self.base.as_tensor(p).is_none() {
            return Err(p.error_at(self.offset, "expected a ranked memref or tensor as the type of the base"));
        }
        if self.vector.as_vector(p).is_none() {
            return Err(p.error_at(self.offset, "expected a vector as the type of what is transferred"));
        }
        Ok(self)
    }
}

fn parse_indices(p: &mut OpParser<'_>) -> Result<OperandList> {
    p.operands_in(TokenKind::LSquare, TokenKind::RSquare)
}

pub(super) fn parse_read(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let source = p.operand()?;
    let indices = parse_indices(p)?;
    let padding = comma_operand(p)?;
    let mask = optional_comma_operand(p)?;
    p.op_attrs(op)?;
    let offset = p.offset();
    let [base, vector] = two_types(p)?;
    let types = TransferTypes { base, vector, offset }.checked(p)?;
    p.add_operands(op, &[source], base)?;
    p.add_operands(op, &indices, Type::INDEX)?;
    p.add_operands(op, &[padding], base.element_or_self(p.cx()))?;
    op.set_segments(p, &[1, indices.len(), 1, usize::from(mask.is_some())]);
    op.results.push(vector);
    finish_transfer(p, op, &types, mask)
}

pub(super) fn parse_write(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let value = p.operand()?;
    let target = comma_operand(p)?;
    let indices = parse_indices(p)?;
    let mask = optional_comma_operand(p)?;
    p.op_attrs(op)?;
    let offset = p.offset();
    let [vector, base] = two_types(p)?;
    let types = TransferTypes { base, vector, offset }.checked(p)?;
    p.add_typed_operands(op, &[value, target], &[vector, base])?;
    p.add_operands(op, &indices, Type::INDEX)?;
    op.set_segments(p, &[1, 1, indices.len(), usize::from(mask.is_some())]);
    op.results.extend(base.is_tensor(p).then_some(base));
    finish_transfer(p, op, &types, mask)
}

/// Writes `%base[%i, %j]`, the padding, the mask and the attributes.
fn print_transfer(p: &mut Printer<'_>, transfer: Transfer) {
    let ir = p.ir();
    p.value(transfer.base(ir));
    p.char(b'[');
    p.values(transfer.indices(ir));
    p.char(b']');
    for value in transfer.padding(ir).into_iter().chain(transfer.mask(ir)) {
        p.str(", ");
        p.value(value);
    }
    let mut elided = SmallVec::<[usize; 2]>::new();
    elided.extend(transfer.permutation_map(ir).is_minor_identity().then_some(TransferReadOp::PERMUTATION_MAP));
    elided.extend((!transfer.in_bounds(ir).contains(&true)).then_some(TransferReadOp::IN_BOUNDS));
    p.op_attrs(*transfer, &elided);
}

pub(super) fn print_read(op: TransferReadOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_transfer(p, op.into());
    print_types(p, [op.base(ir), op.vector(ir)]);
}

pub(super) fn print_write(op: TransferWriteOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.value_to_store(ir));
    p.str(", ");
    print_transfer(p, op.into());
    print_types(p, [op.value_to_store(ir), op.base(ir)]);
}

pub(super) fn parse_outer_product(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let factors = [p.operand()?, comma_operand(p)?];
    let acc = optional_comma_operand(p)?;
    p.op_attrs(op)?;
    let offset = p.offset();
    let types = two_types(p)?;
    let lhs = types[0].as_vector(p.cx()).filter(|lhs| lhs.shape.len() == 1);
    let element = lhs.ok_or_else(|| p.error_at(offset, "expected a vector of rank 1 as the first type"))?.element;
    let mut dims = dims_of(p, types[0]);
    dims.extend(dims_of(p, types[1]).first().copied());
    let result = vector_type(p, &dims, element);
    p.add_typed_operands(op, &factors, &types)?;
    op.results.push(result);
    p.add_operands(op, acc.as_slice(), result)
}

/// Adds the op's other attributes to `entries`, and writes them all in order.
fn print_sorted<'a>(p: &mut Printer<'a>, op: Op, mut entries: SmallVec<[(&'a [u8], Attr); 4]>) {
    let ir = p.ir();
    entries.extend(op.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value)));
    entries.sort_unstable_by_key(|entry| entry.0);
    p.entries(" {", &entries);
}

pub(super) fn print_outer_product(op: OuterProductOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.values(op.operands(ir));
    let kind = op.acc(ir).map(|_| (b"kind".as_slice(), op.kind(ir).attr(ir)));
    print_sorted(p, *op, kind.into_iter().collect());
    print_types(p, [op.lhs(ir), op.rhs(ir)]);
}

/// In the custom form, iterator types are strings.
fn parse_iterator_types(p: &OpParser<'_>, names: Attr) -> Option<Attr> {
    let named = |name: &Attr| {
        let name = name.as_string(p)?;
        let kind =
            [IteratorType::Parallel, IteratorType::Reduction].into_iter().find(|kind| name.is(p, kind.keyword()));
        Some(kind?.attr(p))
    };
    Some(Attr::array(p, &names.as_array(p)?.iter().map(named).collect::<Option<SmallVec<[Attr; 8]>>>()?))
}

pub(super) fn parse_contract(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let offset = p.offset();
    let traits = p.attr()?.as_dict(p.cx());
    let traits = traits.ok_or_else(|| p.error_at(offset, "expected a dictionary with the maps and iterator types"))?;
    for &NamedAttr { name, mut value } in traits {
        if name.is(p, "iterator_types") {
            let message = r#"iterator_types must be an array of "parallel" and "reduction""#;
            value = parse_iterator_types(p, value).ok_or_else(|| p.error_at(offset, message))?;
        }
        op.attrs.push(NamedAttr { name, value });
    }
    let operands = [p.operand()?, comma_operand(p)?, comma_operand(p)?];
    p.op_attrs(op)?;
    let [lhs, rhs] = two_types(p)?;
    // MLIR reads further types here, such as that of the accumulator, and ignores them.
    while p.eat(TokenKind::Comma) {
        p.ty()?;
    }
    p.expect_keyword("into")?;
    let result = p.ty()?;
    op.results.push(result);
    p.add_typed_operands(op, &operands, &[lhs, rhs, result])
}

pub(super) fn print_contract(op: ContractionOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(" {indexing_maps = [");
    let maps = op.prop(ir, ContractionOp::INDEXING_MAPS).and_then(|maps| maps.as_array(ir));
    p.list(maps.unwrap_or_default(), |p, &map| p.attr(map));
    p.str("], iterator_types = [");
    p.list(op.iterator_types(ir), |p, kind| p.string(kind.keyword().as_bytes()));
    p.str("], kind = ");
    p.attr(op.kind(ir).attr(ir));
    p.str("} ");
    p.values(op.operands(ir));
    p.optional_dict(op.attr_dict(ir));
    print_types(p, [op.lhs(ir), op.rhs(ir)]);
    p.str(" into ");
    p.ty(op.result(ir).ty(ir));
}

/// Ends the region of a `vector.mask` by yielding the results of its op, unless the text has a terminator.
fn end_mask_region(p: &mut OpParser<'_>, op: &ParsedOp) {
    let Some(region) = p.last_region(op) else { return };
    let ir = p.ir_mut();
    let block = region.entry(ir).unwrap_or_else(|| ir.append_block(region, &[]));
    let last = block.last(ir);
    if last.is_none_or(|last| !last.is::<YieldOp>(ir)) {
        let values = last.map(|last| last.results(ir).to_list()).unwrap_or_default();
        let end = ir.create(&OpState::new(YieldOp::DEF).operands(&values), op.location());
        ir.move_op(end, Position::End(block));
    }
}

pub(super) fn parse_mask(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mask = p.operand()?;
    let passthru = optional_comma_operand(p)?;
    p.bare_region(op, &[])?;
    end_mask_region(p, op);
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    let results: TypeList = p.optional_arrow_types()?;
    p.add_operands(op, &[mask], ty)?;
    if let Some(passthru) = passthru {
        let missing = || p.error_at(passthru.offset(), "a mask with a passthru value needs a result");
        let ty = *results.first().ok_or_else(missing)?;
        p.add_operands(op, &[passthru], ty)?;
    }
    op.results = results;
    Ok(())
}

pub(super) fn print_mask(op: MaskOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.values(op.operands(ir));
    p.str(" { ");
    if let Some(first) = op.mask_region(ir).ops(ir).next() {
        p.op_after_results(first);
    }
    p.str(" }");
    p.op_attrs(*op, &[]);
    p.str(" : ");
    p.ty(op.mask(ir).ty(ir));
    p.optional_arrow_types(&op.results(ir).type_list());
}
