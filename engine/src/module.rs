//! A top-level op with all that it holds: what a file is read into.

use std::io::{self, Write};

use crate::builtin::ModuleOp;
use crate::syntax::{self, ParseOptions};
use crate::text::{PrintOptions, Resources};
use crate::verify::{Depth, verify_body};
use crate::{Body, Builder, Context, Location, Op, Position, Result, Scope, Traits};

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
        let (mut holder, block) = Body::holder(cx, cx.base_view());
        let op = *ModuleOp::build(&mut Builder::new(cx, &mut holder, Position::End(block), Location::UNKNOWN));
        let region = op.region(&holder, 0);
        op.body_mut(&mut holder).append_block(region, &[]);
        Self::from_parts(holder, op, Resources::default())
    }

    pub(crate) fn from_parts(holder: Body, op: Op, resources: Resources) -> Self {
        Self { holder, op, resources, is_verified: false }
    }

    /// Reads and verifies `text`.
    pub fn parse(cx: &Context, text: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_with(cx, text.as_ref(), &ParseOptions::default())
    }

    /// Reads and verifies `text` as `options` say.
    pub fn parse_with(cx: &Context, text: &[u8], options: &ParseOptions) -> Result<Self> {
        let mut module = syntax::parse_file(cx, text, options)?;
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
        self.check()?;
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
        syntax::write_op(&self.holder, self.op, &self.resources, &options, sink)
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
