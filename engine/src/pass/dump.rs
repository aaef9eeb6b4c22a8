//! Printing the IR before and after passes.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use super::Pass;
use crate::text::{PrintOptions, Resources, ops};
use crate::{Body, Mapping, Op, Position, Scope, Snapshot};

/// Some passes, by name.
#[derive(Clone, Default, Debug)]
pub enum PassSelection {
    /// No pass.
    #[default]
    None,
    /// Every pass.
    All,
    /// The passes with these names.
    Named(Vec<String>),
}

impl PassSelection {
    fn has(&self, pass: &Pass) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Named(names) => names.iter().any(|name| name == pass.name()),
        }
    }
}

/// When a [`PassManager`](super::PassManager) prints the IR into its [`Report`](super::Report). While it prints any,
/// each pass runs on its own, rather than back to back with the next.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Dumps {
    /// The passes before which it prints.
    pub before: PassSelection,
    /// The passes after which it prints.
    pub after: PassSelection,
    /// Whether it prints after a pass only if that has changed the IR.
    pub only_after_change: bool,
    /// Whether it prints after a pass only if that has failed, and then after any pass.
    pub only_after_failure: bool,
    /// Whether it prints the top-level op rather than the pass's op. The pipeline then runs on one thread.
    pub module_scope: bool,
    /// How it prints.
    pub options: PrintOptions,
}

impl Dumps {
    pub(super) fn is_active(&self) -> bool {
        self.only_after_failure || !matches!((&self.before, &self.after), (PassSelection::None, PassSelection::None))
    }
}

/// The dumps of one run.
pub(super) struct Dumper<'a> {
    pub(super) settings: &'a Dumps,
    pub(super) resources: &'a Resources,
    /// For the module scope, a copy of all the IR that follows the passes, because workers have taken the IR apart.
    pub(super) mirror: Option<Mutex<Body>>,
    pub(super) is_verified: bool,
}

/// The op's text before a pass, to tell whether the pass changes it.
pub(super) struct Fingerprint(Option<Vec<u8>>);

impl Dumper<'_> {
    pub(super) fn before(&self, pass: &Pass, scope: &Scope<'_>, op: Op, log: &mut Vec<u8>) -> Fingerprint {
        if self.settings.before.has(pass) {
            self.dump(format_args!("Before {}", title(pass)), scope, op, !self.is_verified, log);
        }
        Fingerprint(
            (self.settings.only_after_change && self.settings.after.has(pass)).then(|| self.exact_text(scope, op)),
        )
    }

    pub(super) fn after(
        &self,
        pass: &Pass,
        scope: &Scope<'_>,
        op: Op,
        before: &Fingerprint,
        failed: bool,
        log: &mut Vec<u8>,
    ) {
        if let Some(mirror) = &self.mirror {
            replace(&mut mirror.lock().unwrap_or_else(PoisonError::into_inner), scope, op);
        }
        let is_selected = if self.settings.only_after_failure { failed } else { self.settings.after.has(pass) };
        if is_selected && (failed || before.0.as_ref().is_none_or(|text| *text != self.exact_text(scope, op))) {
            let outcome = if failed { " Failed" } else { "" };
            let name = camel_case(pass.name());
            let id = pass.name();
            self.dump(format_args!("After {name}{outcome} ({id})"), scope, op, failed || !self.is_verified, log);
        }
    }

    fn exact_text(&self, ir: &Body, op: Op) -> Vec<u8> {
        let options = PrintOptions { generic: true, debug_info: true, ..PrintOptions::default() };
        let mut text = Vec::new();
        _ = ops::write_op(ir, op, self.resources, &options, &mut text);
        text
    }

    /// IR that may not verify is printed in the generic form.
    fn dump(
        &self,
        heading: std::fmt::Arguments<'_>,
        scope: &Scope<'_>,
        op: Op,
        may_be_invalid: bool,
        log: &mut Vec<u8>,
    ) {
        let mut options = self.settings.options.clone();
        options.generic |= may_be_invalid;
        _ = write!(log, "// -----// IR Dump {heading}");
        let mirror = self.mirror.as_ref().map(|mirror| mirror.lock().unwrap_or_else(PoisonError::into_inner));
        let top = mirror.as_deref().and_then(|ir| Some((ir, ir.walk().next()?)));
        if top.is_some() {
            let symbol = op.symbol_name(scope).map(|name| format!(": @{}", name.text(scope))).unwrap_or_default();
            _ = write!(log, " ('{}' operation{symbol})", op.name(scope));
        }
        options.local_scope |= top.is_none() && scope.parent(op).is_some();
        _ = writeln!(log, " //----- //");
        let (ir, op) = top.unwrap_or((scope, op));
        _ = ops::write_op(ir, op, self.resources, &options, log);
        log.extend_from_slice(b"\n\n");
    }
}

/// Puts a copy of `op` in the place of its counterpart in `mirror`.
fn replace(mirror: &mut Body, scope: &Scope<'_>, op: Op) -> Option<()> {
    let path = scope.path(op);
    let (last, outer) = path.split_last()?;
    let ir = outer.iter().try_fold(mirror, |ir, &index| {
        let owner = ir.walk().nth(index)?;
        Some(owner.body_mut(ir))
    })?;
    let old = ir
        .walk()
        .nth(*last)
        .filter(|old| old.def(ir) == op.def(scope) && old.operands(ir).len() == op.operands(scope).len())?;
    let mut mapping = Mapping::default();
    op.operands(scope).zip(old.operands(ir)).for_each(|(own, mirrored)| mapping.map(own, mirrored));
    Snapshot::of_ops(scope, [op]).insert_at(ir, Position::Before(old), &mut mapping);
    ir.replace_op_with(old, mapping.op(op)?);
    Some(())
}

fn camel_case(name: &str) -> String {
    let words =
        name.split('-').flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)));
    words.collect()
}

fn title(pass: &Pass) -> String {
    format!("{} ({})", camel_case(pass.name()), pass.name())
}
