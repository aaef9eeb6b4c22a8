//! The attributes that tell bufferization about the arguments of functions, and deallocation about allocations.

use tessir_engine::interfaces::{AttrSite, EffectKind};
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::{Attr, Context, Op, Result, Scope};

/// On a function's argument, `true` or `false`: whether the function may write its buffer.
pub const WRITABLE: &str = "bufferization.writable";

/// On a function's argument: its [`Access`].
pub const ACCESS: &str = "bufferization.access";

/// On a function's argument: the layout of its buffer.
pub const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";

/// On an op that allocates or frees: the program manages that buffer itself.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

/// What a function does with the buffer of an argument.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Access {
    /// Whether it may read it.
    pub reads: bool,
    /// Whether it may write it.
    pub writes: bool,
}

impl Access {
    /// Reads the value of [`ACCESS`].
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        match attr.as_string(cx)?.bytes(cx) {
            b"none" => Some(Self { reads: false, writes: false }),
            b"read" => Some(Self { reads: true, writes: false }),
            b"write" => Some(Self { reads: false, writes: true }),
            b"read-write" => Some(Self { reads: true, writes: true }),
            _ => None,
        }
    }
}

pub(super) fn verify(op: Op, site: AttrSite, entry: NamedAttr, ir: &Scope<'_>) -> Result {
    let name = entry.name.text(ir);
    let fault = match site {
        AttrSite::Op => op_fault(op, &name, ir),
        AttrSite::Argument(_) => argument_fault(op, &name, entry.value, ir),
        AttrSite::Result(_) => None,
    };
    fault.map_or(Ok(()), |fault| Err(op.error(ir, format_args!("has the attribute '{name}', which {fault}"))))
}

fn op_fault(op: Op, name: &str, ir: &Scope<'_>) -> Option<&'static str> {
    if name != MANUAL_DEALLOCATION {
        return Some("the bufferization dialect does not define for ops");
    }
    let mut manages = false;
    op.own_effects(ir, &mut |effect| manages |= matches!(effect.kind, EffectKind::Allocate | EffectKind::Free));
    (!manages).then_some("is only for ops that allocate or free")
}

fn argument_fault(op: Op, name: &str, value: Attr, ir: &Scope<'_>) -> Option<&'static str> {
    match name {
        WRITABLE if value.as_bool().is_none() => Some("must be true or false"),
        WRITABLE => op.region(ir, 0).is_empty(op.body(ir)).then_some("is only for functions with a body"),
        ACCESS => Access::of(ir, value).is_none().then_some(r#"must be "none", "read", "write" or "read-write""#),
        BUFFER_LAYOUT => match value.kind(ir) {
            AttrKind::AffineMap(_) | AttrKind::Strided { .. } => None,
            _ => Some("must be the layout of a memref"),
        },
        _ => Some("the bufferization dialect does not define for arguments"),
    }
}
