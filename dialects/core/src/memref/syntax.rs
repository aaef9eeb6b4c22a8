//! The syntax that formats cannot express.

use tessir_engine::arena::Values;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, Operand, OperandList, ParsedOp, Printer, RegionStyle};
use tessir_engine::{Attr, Result, Type, Value};

use super::{AllocaScopeOp, GenericAtomicRMWOp, PrefetchOp, TransposeOp};

/// `memref<2xf32> = dense<0.0>`, where the value's type is implied.
pub(super) const GLOBAL_TYPE_AND_VALUE: Directive = Directive::new(
    |p, parts, names| {
        let cx = p.cx();
        let offset = p.offset();
        let ty = p.ty()?;
        let memref = ty.as_memref(cx).filter(|memref| crate::mixed::count_dynamic(memref.shape) == 0);
        let memref = memref.ok_or_else(|| p.error_at(offset, "expected a memref with a static shape"))?;
        parts.set(names[0], ty.into());
        if p.eat(TokenKind::Equal) {
            let tensor = Type::tensor(cx, memref.shape, memref.element);
            parts.set(names[1], if p.eat_keyword("uninitialized") { Attr::UNIT } else { p.attr_of_type(tensor)? });
        }
        Ok(())
    },
    |op, p, names| {
        let ir = p.ir();
        if let Some(ty) = names[0].prop(ir, op) {
            p.attr(ty);
        }
        if let Some(value) = names[1].prop(ir, op) {
            p.str(" = ");
            if value == Attr::UNIT { p.str("uninitialized") } else { p.attr_without_type(value) }
        }
    },
);

/// `%memref[%i, %j]`, before its type is known.
pub(super) struct Access {
    memref: Operand,
    indices: OperandList,
}

impl Access {
    pub(super) fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        Ok(Self { memref: p.operand()?, indices: p.operands_in(TokenKind::LSquare, TokenKind::RSquare)? })
    }

    /// Reads the memref's type, and adds the operands to `op`.
    pub(super) fn resolve(&self, p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result<Type> {
        let offset = p.offset();
        let ty = p.ty()?;
        if ty.shape(p).is_none_or(|shape| shape.len() != self.indices.len()) || !ty.is_memref(p) {
            return Err(p.error_at(
                offset,
                format!("expected a memref of rank {}, the number of its indices", self.indices.len()),
            ));
        }
        p.add_operands(op, &[self.memref], ty)?;
        p.add_operands(op, &self.indices, Type::INDEX)?;
        Ok(ty)
    }
}

/// Writes ` %memref[%i, %j]`.
pub(super) fn print_access(p: &mut Printer<'_>, memref: Value, indices: Values<'_>) {
    p.char(b' ');
    p.value(memref);
    p.char(b'[');
    p.values(indices);
    p.char(b']');
}

fn print_type_of(p: &mut Printer<'_>, before: &str, value: Value) {
    let ty = value.ty(p.ir());
    p.str(before);
    p.ty(ty);
}

pub(super) fn parse_scope(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.results = p.optional_arrow_types()?;
    p.region(op, &[])?;
    p.op_attrs(op)
}

pub(super) fn print_scope(op: AllocaScopeOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let has_results = !op.outputs(ir).is_empty();
    p.char(b' ');
    if has_results {
        p.str(" -> (");
        p.types(op.outputs(ir).types());
        p.char(b')');
    }
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS.terminator(has_results));
    p.op_attrs(*op, &[]);
}

/// Reads `, yes` or `, no`.
fn parse_choice(p: &mut OpParser<'_>, yes: &str, no: &str) -> Result<Attr> {
    p.expect(TokenKind::Comma)?;
    let choice = p.eat_keyword(yes);
    if choice || p.eat_keyword(no) { Ok(Attr::bool(choice)) } else { Err(p.expected(&format!("`{yes}` or `{no}`"))) }
}

pub(super) fn parse_prefetch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let access = Access::parse(p)?;
    op.set(PrefetchOp::IS_WRITE, parse_choice(p, "write", "read")?);
    p.expect(TokenKind::Comma)?;
    p.expect_keyword("locality")?;
    p.expect(TokenKind::Less)?;
    op.set(PrefetchOp::LOCALITY_HINT, p.attr_of_type(Type::I32)?);
    p.expect(TokenKind::Greater)?;
    op.set(PrefetchOp::IS_DATA_CACHE, parse_choice(p, "data", "instr")?);
    p.op_attrs(op)?;
    p.expect(TokenKind::Colon)?;
    access.resolve(p, op).map(drop)
}

pub(super) fn print_prefetch(op: PrefetchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    print_access(p, op.memref(ir), op.indices(ir));
    p.str(if op.is_write(ir) { ", write, locality<" } else { ", read, locality<" });
    p.int(op.locality_hint(ir).into());
    p.str(if op.is_data_cache(ir) { ">, data" } else { ">, instr" });
    p.op_attrs(*op, &[PrefetchOp::IS_WRITE, PrefetchOp::LOCALITY_HINT, PrefetchOp::IS_DATA_CACHE]);
    print_type_of(p, " : ", op.memref(ir));
}

pub(super) fn parse_atomic(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let access = Access::parse(p)?;
    p.expect(TokenKind::Colon)?;
    let ty = access.resolve(p, op)?;
    op.results.push(ty.element_or_self(p));
    p.bare_region(op, &[])?;
    p.op_attrs(op)
}

pub(super) fn print_atomic(op: GenericAtomicRMWOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    print_access(p, op.memref(ir), op.indices(ir));
    print_type_of(p, " : ", op.memref(ir));
    p.char(b' ');
    p.region(*op, op.atomic_body(ir), RegionStyle::FULL);
    p.op_attrs(*op, &[]);
}

pub(super) fn parse_transpose(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let source = p.operand()?;
    let map = p.affine_map_body()?;
    op.set(TransposeOp::PERMUTATION, map);
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    p.add_operands(op, &[source], ty)?;
    p.expect_keyword("to")?;
    op.results.push(p.ty()?);
    Ok(())
}

pub(super) fn print_transpose(op: TransposeOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.source(ir));
    p.str(&format!(" {}", op.permutation(ir)));
    p.op_attrs(*op, &[TransposeOp::PERMUTATION]);
    print_type_of(p, " : ", op.source(ir));
    print_type_of(p, " to ", op.result(ir));
}
