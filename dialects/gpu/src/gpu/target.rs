//! The interfaces through which a crate adds a kind of GPU, or a way to embed and launch its code.

use std::path::PathBuf;

use tessir_engine::interned::AttrKind;
use tessir_engine::text::Resources;
use tessir_engine::*;

use super::{ModuleOp, Object, ObjectFormat};

/// For an attribute: compiles a `gpu.module` for the hardware that the attribute describes. Calls for several modules
/// and targets run at once, on any threads. An attribute that only promises it is a valid target, but compiles nothing.
#[derive(Clone, Copy)]
pub struct Target(pub fn(&Serialization<'_>) -> Result<Object>);

/// For an attribute: it can be the handler of a `gpu.binary`, which decides how that is embedded and launched.
pub struct Offloading;

interface!(Target);
interface!(Offloading);

/// What a [`Target`] is asked to compile.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Serialization<'a> {
    /// The target attribute.
    pub target: Attr,
    /// The module, which has been verified.
    pub module: ModuleOp,
    /// The scope that the module is in.
    pub scope: &'a Scope<'a>,
    /// The blobs that the module's attributes may name.
    pub resources: &'a Resources,
    /// What to make, and with what.
    pub options: &'a TargetOptions,
}

impl<'a> Serialization<'a> {
    /// A request from its parts.
    pub fn new(
        target: Attr,
        module: ModuleOp,
        scope: &'a Scope<'a>,
        resources: &'a Resources,
        options: &'a TargetOptions,
    ) -> Self {
        Self { target, module, scope, resources, options }
    }
}

/// The choices for one compilation that are not in the target attribute.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TargetOptions {
    /// How far to compile.
    pub format: ObjectFormat,
    /// Where the vendor's toolkit is, if not in the usual places.
    pub toolkit: Option<PathBuf>,
    /// Bitcode files to link in.
    pub link: Vec<PathBuf>,
    /// A command line for the vendor's tools.
    pub tool_options: String,
    /// The section of the host's object file that the code should go in.
    pub section: Option<String>,
}

fn def_of(cx: &Context, attr: Attr) -> Option<&'static AttrDef> {
    if let AttrKind::Dialect(def, _) = attr.kind(cx) { Some(def) } else { None }
}

impl Target {
    /// Whether `attr` implements or promises the interface.
    pub fn is_target(cx: &Context, view: &View, attr: Attr) -> bool {
        def_of(cx, attr).is_some_and(|def| view.promises_or_implements::<Self>(def))
    }

    /// The implementation for `attr`, a target of the op `op`.
    ///
    /// # Errors
    /// Which extension is missing, if it is only promised.
    pub fn of(ir: &Body, op: Op, attr: Attr) -> Result<Self> {
        match def_of(ir, attr).map_or(Ok(None), |def| ir.view().promised_interface::<Self>(def)) {
            Ok(Some(&target)) => Ok(target),
            Ok(None) => Err(op.error(ir, format_args!("cannot be compiled: {}", not_a_target(ir, attr)))),
            Err(promise) => Err(op.error(ir, format_args!("cannot be compiled: {promise}"))),
        }
    }
}

impl Offloading {
    /// Whether `attr` can be a handler.
    pub fn is_handler(cx: &Context, view: &View, attr: Attr) -> bool {
        def_of(cx, attr).is_some_and(|def| view.promises_or_implements::<Self>(def))
    }
}

pub(super) fn not_a_target(cx: &Context, attr: Attr) -> String {
    format!("{} is not a GPU target, such as #nvvm.target or #rocdl.target", attr.display(cx))
}

/// The promise that the extension with the ID `extension` compiles for the targets of the kind `def`.
pub const fn promise_target(def: &'static AttrDef, extension: &'static str) -> Promise {
    Promise::new::<Target>(Subject::Attr(def), extension)
}

/// Checks what the targets of both vendors have.
pub fn check_settings(cx: &Context, level: i32, triple: Ident, chip: Ident, link: Option<Attr>) -> Result<(), String> {
    let files = link.and_then(|link| link.as_array(cx)).unwrap_or_default();
    match () {
        () if !(0..=3).contains(&level) => Err(format!("a target's optimization level is from 0 to 3, not {level}")),
        () if triple.bytes(cx).is_empty() => Err("a target's triple cannot be empty".into()),
        () if chip.bytes(cx).is_empty() => Err("a target's chip cannot be empty".into()),
        () if files.iter().any(|file| file.as_string(cx).is_none()) => {
            Err("a target's `link` lists paths, as strings".into())
        }
        () => Ok(()),
    }
}
