//! The custom syntax of `linalg.generic` and the named ops, and the parts that all structured ops share.

use smallvec::SmallVec;
use tessir_engine::arena::TypeList;
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, RegionStyle};
use tessir_engine::*;

use super::named::{MAPS_SLOT, MEMOIZED_MAPS, add_elements};
use super::{ElementwiseKind, ElementwiseOp, GenericOp, Indexing, IteratorType, LinalgOp, MapAttrs, Named, YieldOp};

pub(super) type Entries<'a> = SmallVec<[(&'a [u8], Attr); 8]>;

/// The types of an op's operands, and how many of those are inputs.
pub(super) struct Operands {
    pub types: TypeList,
    pub num_inputs: usize,
}

impl Operands {
    pub fn outputs(&self) -> &[Type] {
        &self.types[self.num_inputs..]
    }
}

/// Reads `<{properties}> {attributes} ins(...) outs(...)`, each part optional.
pub(super) fn parse_operands(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result<Operands> {
    if p.eat(TokenKind::Less) {
        p.attr_dict(&mut op.attrs)?;
        p.expect(TokenKind::Greater)?;
    }
    p.op_attrs(op)?;
    let mut types = TypeList::new();
    parse_group(p, op, "ins", &mut types)?;
    let num_inputs = types.len();
    parse_group(p, op, "outs", &mut types)?;
    Ok(Operands { types, num_inputs })
}

fn parse_group(p: &mut OpParser<'_>, op: &mut ParsedOp, keyword: &str, types: &mut TypeList) -> Result {
    if !p.eat_keyword(keyword) {
        return Ok(());
    }
    let start = types.len();
    p.expect(TokenKind::LParen)?;
    let operands = p.operand_list()?;
    p.expect(TokenKind::Colon)?;
    p.type_list(types)?;
    p.expect(TokenKind::RParen)?;
    p.add_typed_operands(op, &operands, &types[start..])
}

/// Writes ` ins(...) outs(...)`.
pub(super) fn print_operands(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let all = op.operands(ir);
    let num_inputs = LinalgOp::wrap(op).num_inputs(ir).min(all.len());
    for (opening, values) in [(" ins(", all.slice(..num_inputs)), (" outs(", all.slice(num_inputs..))] {
        if !values.is_empty() {
            p.str(opening);
            p.values(values.clone());
            p.str(" : ");
            p.types(values.types());
            p.char(b')');
        }
    }
}

pub(super) fn error(op: &ParsedOp, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(op.location(), format!("'{}' op {message}", op.def().name()))
}

/// Reads `= value` as the attribute `name`.
fn parse_assigned(p: &mut OpParser<'_>, op: &mut ParsedOp, name: &str) -> Result {
    p.expect(TokenKind::Equal)?;
    let value = p.attr()?;
    op.attrs.push(NamedAttr::new(p, name, value));
    Ok(())
}

/// The properties of `op`, once those among its attributes have been moved there.
fn settle_props(cx: &Context, op: &mut ParsedOp) -> SmallVec<[Option<Attr>; 4]> {
    let def = op.def();
    let mut attrs = std::mem::take(&mut op.attrs);
    attrs.retain(|entry| def.prop_slot(entry.name.bytes(cx)).map(|slot| op.set(slot, entry.value)).is_none());
    op.attrs = attrs;
    (0..def.props.len()).map(|slot| op.get(slot)).collect()
}

pub fn parse_named(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let cx = p.cx();
    let def = op.def();
    let named = *p.view().interface::<Named>(def).expect("the op is named");
    if named.indexing == Indexing::Elementwise {
        p.expect_keyword("kind")?;
        parse_assigned(p, op, "kind")?;
    }
    if has_maps(named) && p.eat_keyword("indexing_maps") {
        parse_assigned(p, op, "indexing_maps")?;
    }
    let operands = parse_operands(p, op)?;
    p.op_attrs(op)?;
    op.results = p.optional_arrow_types()?;
    let props = settle_props(cx, op);
    op.set_segments(cx, &[operands.num_inputs, operands.outputs().len()]);
    let Some(num_inputs) = named.payload.num_inputs(cx, &props) else {
        return Err(error(op, "needs a kind such as #linalg.elementwise_kind<add>"));
    };
    super::verify::arity(num_inputs, operands.num_inputs, operands.outputs().len())
        .map_err(|fault| error(op, fault))?;
    if has_maps(named)
        && props[MAPS_SLOT].is_none()
        && let Some(maps) = named.default_maps(p.ir(), def, &operands.types)
    {
        op.set(MAPS_SLOT, maps);
    }
    if let Some(memo) = named.memo(cx, def, &props).filter(|memo| op.attrs.iter().all(|own| own.name != memo.name)) {
        op.attrs.push(memo);
    }
    let b = &mut open_region(p, op);
    let args = add_elements(b, &operands.types);
    named.payload.build(b, &props, &args).map_err(|fault| error(op, fault))
}

/// Gives `op` a region with an empty block, and returns a builder for that.
pub(super) fn open_region<'p>(p: &'p mut OpParser<'_>, op: &mut ParsedOp) -> Builder<'p> {
    p.empty_region(op);
    let region = p.last_region(op).expect("the op has a region");
    let cx = p.cx();
    let ir = p.ir_mut();
    let block = ir.append_block(region, &[]);
    Builder::new(cx, ir, Position::End(block), op.location())
}

fn has_maps(named: Named) -> bool {
    !matches!(named.indexing, Indexing::Pointwise | Indexing::Fixed(_))
}

pub fn print_named(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let def = op.def(ir);
    let named = *Named::of(ir, op);
    let mut elided = SmallVec::<[usize; 2]>::new();
    if named.indexing == Indexing::Elementwise {
        elided.push(ElementwiseOp::KIND);
        p.str(" kind=");
        p.attr(ElementwiseKind::make(ir, ElementwiseOp::wrap(op).kind(ir)));
    }
    if has_maps(named) {
        elided.push(MAPS_SLOT);
        let default = named.default_maps(ir, def, &op.operands(ir).type_list());
        if let Some(maps) = op.prop(ir, MAPS_SLOT).filter(|&maps| Some(maps) != default) {
            p.str(" indexing_maps = ");
            p.attr(maps);
        }
    }
    // The segment sizes are the last property.
    let props = op.props(ir).split_last().map_or(&[][..], |(_, props)| props);
    let shown = props.iter().enumerate().filter(|(slot, _)| !elided.contains(slot));
    let mut entries: Entries<'_> =
        shown.filter_map(|(slot, &prop)| Some((def.props[slot].name.as_bytes(), prop?))).collect();
    let others = op.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value));
    entries.extend(others.filter(|entry| entry.0 != MEMOIZED_MAPS.as_bytes()));
    entries.sort_unstable_by_key(|entry| entry.0);
    p.entries(" {", &entries);
    print_operands(op, p);
    p.optional_arrow_types(&op.results(ir).type_list());
}

pub fn parse_generic(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let cx = p.cx();
    let offset = p.offset();
    let traits = p.attr()?.as_dict(cx);
    let traits =
        traits.ok_or_else(|| p.error_at(offset, "expected a dictionary with `indexing_maps` and `iterator_types`"))?;
    op.attrs.extend_from_slice(traits);
    let kinds = op.attrs.iter_mut().find(|entry| entry.name.is(cx, "iterator_types"));
    let kinds = kinds.and_then(|entry| {
        entry.value = read_iterator_types(cx, entry.value)?;
        Some(())
    });
    kinds.ok_or_else(|| p.error_at(offset, r#"expected `iterator_types`, an array of "parallel" and "reduction""#))?;
    let operands = parse_operands(p, op)?;
    op.set_segments(cx, &[operands.num_inputs, operands.outputs().len()]);
    if p.eat_keyword("attrs") {
        p.expect(TokenKind::Equal)?;
        p.op_attrs(op)?;
    }
    p.bare_region(op, &[])?;
    op.results = p.optional_arrow_types()?;
    Ok(())
}

/// The property for an array of the kinds' names.
fn read_iterator_types(cx: &Context, names: Attr) -> Option<Attr> {
    let read = |name: &Attr| {
        let name = name.as_string(cx)?;
        let mut kinds = [IteratorType::Parallel, IteratorType::Reduction].into_iter();
        kinds.find(|kind| name.is(cx, kind.keyword())).map(|kind| IteratorType::make(cx, kind))
    };
    let kinds: MapAttrs = names.as_array(cx)?.iter().map(read).collect::<Option<_>>()?;
    Some(Attr::array(cx, &kinds))
}

pub fn print_generic(op: GenericOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(" {");
    if let Some(doc) = op.prop(ir, GenericOp::DOC) {
        p.named_attr(b"doc", doc);
        p.str(", ");
    }
    p.str("indexing_maps = [");
    p.list(op.indexing_maps(ir), |p, &map| p.attr(map));
    p.str("], iterator_types = [");
    p.list(op.iterator_types(ir), |p, kind| p.string(kind.keyword().as_bytes()));
    p.char(b']');
    if let Some(name) = op.prop(ir, GenericOp::LIBRARY_CALL) {
        p.str(", ");
        p.named_attr(b"library_call", name);
    }
    p.char(b'}');
    print_operands(*op, p);
    if !op.attrs(ir).is_empty() {
        p.str(" attrs = ");
        p.optional_dict(op.attr_dict(ir));
    }
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::FULL);
    p.optional_arrow_types(&op.results(ir).type_list());
}

pub fn parse_yield(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let operands = p.operand_list()?;
    p.op_attrs(op)?;
    let mut types = TypeList::new();
    if !operands.is_empty() {
        p.expect(TokenKind::Colon)?;
        p.type_list(&mut types)?;
    }
    p.add_typed_operands(op, &operands, &types)
}

pub fn print_yield(op: YieldOp, p: &mut Printer<'_>) {
    let values = op.values(p.ir());
    if !values.is_empty() {
        p.char(b' ');
        p.values(values.clone());
    }
    p.op_attrs(*op, &[]);
    if !values.is_empty() {
        p.str(" : ");
        p.types(values.types());
    }
}
