//! A top-level op with all that it holds: what a file is read into.

use std::io::{self, Write};

use crate::arena::OpState;
use crate::builtin::ModuleOp;
use crate::bytecode::{self, BytecodeOptions};
use crate::text::ops::{self};
use crate::text::{ParseOptions, PrintOptions, Resources};
use crate::verify::{Depth, verify_body};
use crate::{Body, Builder, Context, Diagnostic, Ident, Location, Op, OpKind, Position, Result, Scope, Traits};

/// A top-level op, usually a `builtin.module`, with its contents and resources.
pub struct Module {
    /// Holds `op` and nothing else.
    holder: Body,
    op: Op,
    resources: Resources,
    /// Whether it has been verified since it was last open to edits.
    pub(crate) is_verified: bool,
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new(cx: &Context) -> Self {
        let cx = &cx.for_module();
        let (mut holder, block) = Body::holder(cx, cx.base_view());
        let op = *ModuleOp::build(&mut Builder::new(cx, &mut holder, Position::End(block), Location::UNKNOWN));
        let region = op.region(&holder, 0);
        op.body_mut(&mut holder).append_block(region, &[]);
        Self::from_parts(holder, op, Resources::default())
    }

    /// The module for the ops in the one block of `top`, which have been read from a file that ends at `end`.
    pub(crate) fn from_top_level(
        top: Box<Body>,
        resources: Resources,
        options: &ParseOptions,
        end: Location,
    ) -> Result<Self> {
        let cx = top.context().clone();
        let block = top.entry().expect("the top level has a block");
        let only = block.first(&top).filter(|op| op.next(&top).is_none());
        let (holder, op) = match only {
            Some(op) if !options.implicit_module || op.is::<ModuleOp>(&top) => (*top, op),
            _ if options.implicit_module => {
                let (mut holder, block) = Body::holder(&cx, top.view().clone());
                let location = Location::file(&cx, Ident::new(&cx, &options.file_name), 0, 0);
                let op = holder.create_without_regions(&OpState::new(ModuleOp::DEF), location);
                holder.attach_body(op, Some(top));
                holder.move_op(op, Position::End(block));
                (holder, op)
            }
            _ => {
                let location = block.ops(&top).nth(1).map_or(end, |op| op.location(&top));
                let count = block.ops(&top).count();
                let message = format!("without an implicit module the file must be exactly one op, but it has {count}");
                return Err(Diagnostic::error(location, message));
            }
        };
        Ok(Self::from_parts(holder, op, resources))
    }

    pub(crate) fn from_parts(holder: Body, op: Op, resources: Resources) -> Self {
        Self { holder, op, resources, is_verified: false }
    }

    /// Reads and verifies `text`, which may also be bytecode.
    pub fn parse(cx: &Context, text: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_with(cx, text.as_ref(), &ParseOptions::default())
    }

    /// Reads and verifies `text` as `options` say.
    pub fn parse_with(cx: &Context, text: &[u8], options: &ParseOptions) -> Result<Self> {
        let read = if bytecode::is_bytecode(text) { bytecode::read_file } else { ops::parse_file };
        let mut module = read(&cx.for_module(), text, options).map_err(|error| error.with_places(cx))?;
        module.verify()?;
        Ok(module)
    }

    /// The top-level op, a row of [`Self::ir`].
    pub fn op(&self) -> Op {
        self.op
    }

    /// The body that holds the top-level op and nothing else.
    pub fn ir(&self) -> &Body {
        &self.holder
    }

    /// The body that holds the top-level op, to edit it.
    pub fn ir_mut(&mut self) -> &mut Body {
        self.is_verified = false;
        &mut self.holder
    }

    /// The contents of the top-level op.
    pub fn body(&self) -> &Body {
        self.op.body(&self.holder)
    }

    /// The contents of the top-level op, to edit.
    pub fn body_mut(&mut self) -> &mut Body {
        let op = self.op;
        op.body_mut(self.ir_mut())
    }

    /// The blobs that `dense_resource` attributes name.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    pub(crate) fn resources_mut(&mut self) -> &mut Resources {
        &mut self.resources
    }

    /// Verifies what has changed since the module was last verified, and all uses of symbols.
    pub fn verify(&mut self) -> Result {
        self.check().map_err(|error| error.with_places(&self.holder))?;
        self.is_verified = true;
        Ok(())
    }

    fn check(&self) -> Result {
        verify_body(
            &Scope::top(&self.holder),
            Traits::NO_TERMINATOR | Traits::GRAPH,
            Depth { nested: true, symbols: true },
        )
    }

    /// Writes the module's text. IR that does not verify is written in the generic form, which any IR has.
    pub fn write(&self, options: &PrintOptions, sink: &mut (dyn Write + Send)) -> io::Result<()> {
        let mut options = options.clone();
        options.generic = options.generic || !self.is_verified && self.check().is_err();
        ops::write_op(&self.holder, self.op, &self.resources, &options, sink)
    }

    /// Writes the module as MLIR's bytecode.
    ///
    /// # Errors
    /// Those of `sink`, and [`io::ErrorKind::InvalidInput`] if the IR does not verify or the version cannot hold it.
    pub fn write_bytecode(&self, options: &BytecodeOptions, sink: &mut dyn Write) -> io::Result<()> {
        if !self.is_verified {
            self.check().map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        }
        bytecode::write_module(self, options, sink)
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        let holder = self.holder.duplicate();
        let op = holder.entry().and_then(|block| block.first(&holder)).expect("a module has its op");
        Self::from_parts(holder, op, self.resources.clone())
    }
}

impl std::fmt::Display for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = Vec::new();
        self.write(&PrintOptions::default(), &mut text).map_err(|_| std::fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&text))
    }
}
