//! The copy of a script that runs, and the libraries that define what it only declares.

use std::sync::Arc;

use tessir_engine::arena::{BodyKey, Component, Fragment};
use tessir_engine::interfaces::Visibility;
use tessir_engine::interned::AttrKind;
use tessir_engine::{Attr, Block, Body, HashMap, Ident, Mapping, Module, Op, Position, Result, Snapshot, Traits};
use tessir_transform_dialects::transform::{NamedSequenceOp, WITH_NAMED_SEQUENCE};

/// The modules that `--transform-preload-library` has read, on the op that it ran on.
#[derive(Clone, Default)]
pub(crate) struct Library(pub(crate) Vec<Arc<Module>>);

impl Component for Library {
    type On = Op;
    const CLONE: Option<fn(&Self) -> Self> = Some(Self::clone);
}

/// A named sequence, with the contents of the symbol table that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Sequence<'a> {
    pub(crate) table: &'a Body,
    pub(crate) op: NamedSequenceOp,
}

impl<'a> Sequence<'a> {
    pub(crate) fn body(self) -> (&'a Body, Block) {
        let body = self.op.body(self.table);
        (body, body.entry().expect("only definitions are run"))
    }
}

/// The named sequences that can run.
#[derive(Default)]
pub(crate) struct Script<'a> {
    symbols: HashMap<(BodyKey, Ident), Op>,
    /// The definitions that libraries make public.
    exported: HashMap<Ident, Sequence<'a>>,
}

impl<'a> Script<'a> {
    /// A copy of the sequences among the ops of `table`, and of the modules that hold more.
    pub(crate) fn copy(table: &Body) -> Fragment {
        let is_script = |op: &Op| op.is::<NamedSequenceOp>(table) || op.attr(table, WITH_NAMED_SEQUENCE).is_some();
        let ops = table.roots().flat_map(|region| region.ops(table)).filter(is_script);
        let mut copy = Fragment::new(table);
        let end = Position::End(copy.block());
        Snapshot::of_ops(table, ops.filter(|op| op.operands(table).is_empty())).insert_at(
            &mut copy,
            end,
            &mut Mapping::default(),
        );
        copy
    }

    pub(crate) fn add_table(&mut self, table: &'a Body) {
        table.walk_nested(&mut |ir, op| self.symbols.extend(op.symbol_name(ir).map(|name| ((ir.key(), name), op))));
    }

    pub(crate) fn add_library(&mut self, library: &'a Body) -> Result {
        self.add_table(library);
        let mut sequences = Vec::new();
        library.walk_nested(&mut |table, op| sequences.extend(op.cast(table).map(|op| Sequence { table, op })));
        for sequence @ Sequence { table, op } in sequences {
            if op.is_declaration(table) || op.visibility(table) != Visibility::Public {
                continue;
            }
            if let Some(earlier) = self.exported.insert(op.sym_name(table), sequence) {
                let error = op.error(table, format_args!("defines @{} again", op.sym_name(table).text(table)));
                return Err(error.with_note(earlier.op.location(earlier.table), "a library has defined it here"));
            }
        }
        Ok(())
    }

    pub(crate) fn exported(&self, name: Ident) -> Option<Sequence<'a>> {
        self.exported.get(&name).copied()
    }

    /// The definition of the sequence that `symbol` names in `table`, or else why there is none.
    pub(crate) fn lookup(&self, table: &'a Body, symbol: Attr) -> Result<Sequence<'a>, String> {
        let shown = symbol.display(table);
        let declared = self.find(table, symbol).ok_or_else(|| format!("{shown} is no named sequence"))?;
        if !declared.op.is_declaration(declared.table) {
            return Ok(declared);
        }
        let defined = self.exported(declared.op.sym_name(declared.table)).ok_or_else(|| {
            format!("{shown} is only declared; name a library that defines it with --transform-preload-library")
        })?;
        let signature = declared.op.function_type(declared.table);
        let consumes_alike = |at| declared.op.consumes(declared.table, at) == defined.op.consumes(defined.table, at);
        if signature != defined.op.function_type(defined.table) || !(0..signature.inputs.len()).all(consumes_alike) {
            return Err(format!(
                "the library defines {shown} with other arguments or results than it is declared with"
            ));
        }
        Ok(defined)
    }

    fn find(&self, mut table: &'a Body, symbol: Attr) -> Option<Sequence<'a>> {
        let AttrKind::SymbolRef(root, nested) = symbol.kind(table) else { return None };
        let mut op = *self.symbols.get(&(table.key(), root))?;
        for &name in nested {
            table = op.has(table, Traits::SYMBOL_TABLE).then(|| op.body(table))?;
            op = *self.symbols.get(&(table.key(), name))?;
        }
        Some(Sequence { table, op: op.cast(table)? })
    }
}
