//! The constants that folds have given and their dialects have not built.
//!
//! A fold runs where nothing can fail, so its body keeps the finding until the pass manager asks for it.

use std::hash::BuildHasherDefault;
use std::sync::atomic::Ordering;

use indexmap::IndexMap;

use crate::interfaces::MaterializeConstant;
use crate::{Attr, Body, Diagnostic, Op, OpDef, Severity, Type, Value};

/// For each op, its kind at the time, and the constant with its type.
#[derive(Default)]
pub(crate) struct DroppedConstants(IndexMap<Op, (&'static OpDef, Attr, Type), BuildHasherDefault<ahash::AHasher>>);

impl Body {
    /// Notes that the op which defines `result` folds to `attr`, and that its dialect has not built that constant.
    #[cold]
    pub fn note_dropped_constant(&mut self, result: Value, attr: Attr) {
        let Some(op) = result.defining_op(self) else { return };
        let finding = (op.def(self), attr, result.ty(self));
        self.has_dropped_constants().store(true, Ordering::Relaxed);
        self.dropped_constants_mut().0.insert(op, finding);
    }

    /// A diagnostic for each op that is still there though it has folded to a constant, since the last call. It is an
    /// error if the op's dialect has no [`MaterializeConstant`], and a warning if that has declined. The pass manager
    /// calls this after each pass.
    pub fn take_fold_diagnostics(&mut self) -> Vec<Diagnostic> {
        let Some(DroppedConstants(findings)) = self.take_dropped_constants() else { return Vec::new() };
        let standing = findings.into_iter().filter(|&(op, (def, ..))| op.is_live(self) && op.def(self) == def);
        standing.map(|(op, (_, attr, ty))| self.describe_dropped(op, attr, ty)).collect()
    }

    fn describe_dropped(&self, op: Op, attr: Attr, ty: Type) -> Diagnostic {
        let dialect = op.def(self).dialect();
        let (severity, reason) = match self.view().interface::<MaterializeConstant>(dialect) {
            Some(_) => (Severity::Warning, format!("builds no such constant of the type {}", ty.display(self))),
            None => (Severity::Error, "cannot build constants; give it the interface `MaterializeConstant`".into()),
        };
        let message = format!(
            "'{}' op folds to {}, but the dialect '{}' {reason}",
            op.name(self),
            attr.display(self),
            dialect.name()
        );
        Diagnostic::new(severity, op.location(self), message)
    }
}
