//! Names for the symbols that one transform op adds.

use tessir_engine::arena::BodyKey;
use tessir_engine::{Body, HashMap, HashSet, Ident};

/// Gives out names that start alike. Each symbol table is read once.
pub(crate) struct Names<'a> {
    stem: &'a str,
    tables: HashMap<BodyKey, Table>,
}

struct Table {
    taken: HashSet<Ident>,
    /// The number to try next.
    next: usize,
}

impl<'a> Names<'a> {
    pub(crate) fn new(stem: &'a str) -> Self {
        Self { stem, tables: HashMap::default() }
    }

    /// The stem, or with a number after it, such that no symbol of `ir` has that name.
    pub(crate) fn next(&mut self, ir: &Body) -> Ident {
        let read = || Table { taken: ir.walk().filter_map(|op| op.symbol_name(ir)).collect(), next: 0 };
        let table = self.tables.entry(ir.key()).or_insert_with(read);
        let mut name = Ident::new(ir, self.stem);
        while !table.taken.insert(name) {
            name = Ident::new(ir, format!("{}_{}", self.stem, table.next));
            table.next += 1;
        }
        name
    }
}
