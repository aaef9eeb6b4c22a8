//! The syntax and the checks of transfers, whose operands are told apart by the ranks of their memrefs.

use tessir_engine::arena::Values;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{Body, Result, Scope, Type, Value};

use super::syntax::{Access, print_access};
use super::{DmaStartOp, DmaWaitOp, check_indices};

struct Transfer<'a> {
    /// The source, the target and the tag, each with its indices.
    buffers: [(Value, Values<'a>); 3],
    count: Value,
    /// Nothing, or the stride and the number of elements in each.
    stride: Values<'a>,
}

impl<'a> Transfer<'a> {
    fn of(ir: &'a Body, op: DmaStartOp) -> Option<Self> {
        let buffer = |rest: &mut Values<'a>| {
            let memref = rest.next()?;
            let rank = Some(memref.ty(ir).as_memref(ir)?.shape.len()).filter(|&rank| rank <= rest.len())?;
            let indices = rest.slice(..rank);
            *rest = rest.slice(rank..);
            Some((memref, indices))
        };
        let mut rest = op.operands(ir);
        let source = buffer(&mut rest)?;
        let target = buffer(&mut rest)?;
        let count = rest.next()?;
        let tag = buffer(&mut rest)?;
        matches!(rest.len(), 0 | 2).then_some(Self { buffers: [source, target, tag], count, stride: rest })
    }
}

pub(super) fn parse(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let source = Access::parse(p)?;
    p.expect(TokenKind::Comma)?;
    let target = Access::parse(p)?;
    p.expect(TokenKind::Comma)?;
    let count = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let tag = Access::parse(p)?;
    let stride = if p.eat(TokenKind::Comma) { p.operand_list()? } else { Default::default() };
    p.op_attrs(op)?;
    p.expect(TokenKind::Colon)?;
    source.resolve(p, op)?;
    p.expect(TokenKind::Comma)?;
    target.resolve(p, op)?;
    p.add_operands(op, &[count], Type::INDEX)?;
    p.expect(TokenKind::Comma)?;
    tag.resolve(p, op)?;
    p.add_operands(op, &stride, Type::INDEX)
}

pub(super) fn print(op: DmaStartOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let Some(Transfer { buffers, count, stride }) = Transfer::of(ir, op) else { return };
    let types = buffers.each_ref().map(|buffer| buffer.0.ty(ir));
    let [source, target, tag] = buffers;
    print_access(p, source.0, source.1);
    p.char(b',');
    print_access(p, target.0, target.1);
    p.str(", ");
    p.value(count);
    p.char(b',');
    print_access(p, tag.0, tag.1);
    p.str(if stride.is_empty() { "" } else { ", " });
    p.values(stride);
    p.op_attrs(*op, &[]);
    p.str(" : ");
    p.types(types);
}

pub(super) fn verify(op: DmaStartOp, ir: &Scope<'_>) -> Result {
    let Some(Transfer { buffers, count, stride }) = Transfer::of(ir, op) else {
        let order = "a source, a target, a count and a tag, each ranked memref with its indices";
        return Err(op.error(ir, format_args!("needs {order}, and then either no operand or two for a stride")));
    };
    let indices = buffers.into_iter().flat_map(|buffer| buffer.1);
    match indices.chain([count]).chain(stride).map(|value| value.ty(ir)).find(|ty| !ty.is_index()) {
        Some(ty) => {
            Err(op
                .error(ir, format_args!("needs 'index' for indices, counts and strides, but has '{}'", ty.display(ir))))
        }
        None => Ok(()),
    }
}

pub(super) fn verify_wait(op: DmaWaitOp, ir: &Scope<'_>) -> Result {
    check_indices(ir, *op, op.tag_memref(ir), &op.tag_indices(ir))
}
