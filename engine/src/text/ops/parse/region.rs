//! Reading regions and blocks.

use super::defer::Gaps;
use super::{Argument, BodyScope, OpParser, ParsedOp};
use crate::arena::OpState;
use crate::text::TokenKind;
use crate::{Block, Body, Location, OpDef, Position, Region, Result, Traits};

/// What custom syntax may leave out of a region.
#[derive(Clone, Copy)]
pub(super) enum Implied {
    Nothing,
    Block,
    Terminator(&'static OpDef, Location),
}

impl OpParser<'_> {
    /// Reads the next region of `op`, whose first block gets `arguments`. If the op has an implicit terminator or a
    /// single block, the region gets what the text leaves out.
    pub fn region(&mut self, op: &mut ParsedOp, arguments: &[Argument]) -> Result {
        let implied = match op.def.implicit_terminator {
            Some(terminator) => Implied::Terminator(terminator, op.location),
            None if op.def.traits.contains(Traits::SINGLE_BLOCK) => Implied::Block,
            None => Implied::Nothing,
        };
        self.next_region(op, arguments, implied)
    }

    /// Reads the next region of `op` as it is written.
    pub fn bare_region(&mut self, op: &mut ParsedOp, arguments: &[Argument]) -> Result {
        self.next_region(op, arguments, Implied::Nothing)
    }

    /// Gives `op` an empty region, where the text has none.
    pub fn empty_region(&mut self, op: &mut ParsedOp) {
        if op.def.traits.contains(Traits::ISOLATED) {
            let body = self.body_of(op);
            op.body.insert(body).add_root();
        } else {
            op.regions.push(self.scope.ir.create_region());
        }
    }

    /// Gives `op` a region with one empty block, where the text has none.
    pub fn empty_block(&mut self, op: &mut ParsedOp) {
        self.empty_region(op);
        let region = op.regions.last().copied();
        let ir = op.body.as_deref_mut().unwrap_or(&mut *self.scope.ir);
        let region = region.or_else(|| ir.roots().next_back()).expect("the region has just been made");
        ir.append_block(region, &[]);
    }

    /// The last region of an op that is not isolated, in [`Self::ir`].
    pub fn last_region(&self, op: &ParsedOp) -> Option<Region> {
        op.regions.last().copied()
    }

    /// The body that the op goes into, for a parser that completes a region itself.
    pub fn ir_mut(&mut self) -> &mut Body {
        self.has_read_ir.set(true);
        if !self.scope.ir.view.is_same(&self.text.view) {
            self.scope.ir.view = self.text.view.clone();
        }
        &mut self.scope.ir
    }

    pub(super) fn body_of(&self, op: &mut ParsedOp) -> Box<Body> {
        op.body.take().unwrap_or_else(|| self.new_body())
    }

    pub(super) fn new_body(&self) -> Box<Body> {
        Box::new(Body::new(self.cx(), self.body_view.clone()))
    }

    fn next_region(&mut self, op: &mut ParsedOp, arguments: &[Argument], implied: Implied) -> Result {
        if !op.def.traits.contains(Traits::ISOLATED) {
            let region = self.scope.ir.create_region();
            op.regions.push(region);
            return self.fill_region(region, arguments, implied);
        }
        if op.body.is_none() && self.try_defer(op, arguments, implied) {
            return Ok(());
        }
        let mut body = self.body_of(op);
        let region = body.add_root();
        op.body = Some(self.fill_isolated(body, &mut op.gaps, region, arguments, implied)?);
        Ok(())
    }

    /// Reads a region of `ir`, which sees no name from outside.
    pub(super) fn fill_isolated(
        &mut self,
        mut ir: Box<Body>,
        gaps: &mut Gaps,
        region: Region,
        arguments: &[Argument],
        implied: Implied,
    ) -> Result<Box<Body>> {
        let (names, mut scratch) = self.spares.pop().unwrap_or_default();
        scratch.lend_to(&mut ir);
        let inner = BodyScope { ir, names, gaps: std::mem::take(gaps) };
        let outer = std::mem::replace(&mut self.scope, inner);
        self.fill_region(region, arguments, implied)?;
        self.check_forward_uses()?;
        let BodyScope { mut ir, mut names, gaps: all } = std::mem::replace(&mut self.scope, outer);
        // `ir_mut` has given it the view of that moment, which lacks what has loaded since.
        if !ir.view.is_same(&self.body_view) {
            ir.view = self.body_view.clone();
        }
        *gaps = all;
        names.recycle();
        scratch.take_back_from(&mut ir);
        self.spares.push((names, scratch));
        Ok(ir)
    }

    fn fill_region(&mut self, region: Region, arguments: &[Argument], implied: Implied) -> Result {
        self.enter()?;
        self.expect(TokenKind::LBrace)?;
        if !arguments.is_empty() || !self.at(TokenKind::RBrace) {
            crate::recurse(|| self.blocks(region, arguments))?;
        }
        self.advance();
        self.leave();
        self.repeats.abandon();
        let ir = &mut *self.scope.ir;
        let last = match implied {
            Implied::Nothing => return Ok(()),
            _ => region.last(ir).unwrap_or_else(|| ir.append_block(region, &[])),
        };
        if let Implied::Terminator(def, location) = implied
            && !last.last(ir).is_some_and(|op| op.has(ir, Traits::TERMINATOR))
        {
            let terminator = ir.create_without_regions(&OpState::new(def), location);
            ir.move_op(terminator, Position::End(last));
        }
        Ok(())
    }

    /// Reads blocks up to, but not past, the closing brace.
    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result {
        let outer = self.scope.names.open_region();
        let mut block = if !self.at(TokenKind::CaretIdent) {
            self.scope.ir.append_block(region, &[])
        } else if arguments.is_empty() {
            self.block_header(region)?
        } else {
            return Err(self.error("the op names this block's arguments, so the block takes no label"));
        };
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        loop {
            match self.kind() {
                TokenKind::RBrace => return self.close_region(outer),
                TokenKind::CaretIdent => block = self.block_header(region)?,
                TokenKind::Eof => return Err(self.expected("`}` to close the region")),
                _ if self.repeat_op(block)? => {}
                _ => self.parse_op(block)?,
            }
        }
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let block = self.define_block()?;
        self.scope.ir.move_block_to_end(block, region);
        if self.at(TokenKind::LParen) {
            self.list(TokenKind::LParen, TokenKind::RParen, |p| {
                let argument = p.typed_argument(false)?;
                p.add_argument(block, &argument)
            })?;
        }
        self.expect(TokenKind::Colon)?;
        Ok(block)
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> Result {
        let value = self.scope.ir.add_arg(block, argument.ty, argument.location);
        self.define(argument.name, value, 1)
    }
}
