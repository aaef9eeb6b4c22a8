//! The symbols in a body and in those inside it, and the ops that refer to them.

use std::ops::Range;

use super::Analysis;
use crate::arena::Address;
use crate::interned::AttrKind;
use crate::interned::elements::{Element, Holds};
use crate::{Attr, Body, HashMap, HashSet, Ident, Op, Traits};

impl Op {
    /// Reports the symbol references at any depth of the op's properties and attributes, each as its first name and
    /// the names after that.
    #[inline]
    pub fn symbol_refs<'a>(self, ir: &'a Body, report: &mut impl FnMut(Ident, &'a [Ident])) {
        for attr in self.props(ir).iter().copied().flatten().chain(self.attr_dict(ir)) {
            match attr.as_symbol() {
                Some(name) => report(name, &[]),
                None if holds_symbol(ir, Element::Attr(attr)) => search(ir, attr, report),
                None => {}
            }
        }
    }
}

#[inline]
fn holds_symbol(ir: &Body, element: Element) -> bool {
    element.summary(ir).holds.contains(Holds::SYMBOL)
}

fn search<'a>(ir: &'a Body, root: Attr, report: &mut dyn FnMut(Ident, &'a [Ident])) {
    let mut pending = vec![Element::Attr(root)];
    let mut seen = HashSet::default();
    while let Some(element) = pending.pop() {
        if let Element::Attr(attr) = element
            && let AttrKind::SymbolRef(first, rest) = attr.kind(ir)
        {
            report(first, rest);
        }
        element.for_each_child(ir, &mut |child| {
            pending.extend(Some(child).filter(|&child| holds_symbol(ir, child) && seen.insert(child)));
        });
    }
}

/// A reference to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct SymbolUse {
    /// The op that has it.
    pub user: Address,
    /// The innermost symbol that is or holds that op.
    pub holder: Option<Address>,
    /// The symbol that it names. If only its first names resolve, the last of those.
    pub target: Address,
}

struct Symbol {
    definition: Address,
    holder: Option<Address>,
    /// The symbol table that it is, if it is one.
    table: Option<u32>,
    /// Its part of [`SymbolUses::uses`].
    uses: Range<usize>,
}

/// The symbols of a symbol table's body and of all tables inside it, with their uses. A symbol is known by the address
/// of the op that defines it.
#[derive(Default)]
pub struct SymbolUses {
    symbols: Vec<Symbol>,
    positions: HashMap<Address, usize>,
    /// In the order of their targets.
    uses: Vec<SymbolUse>,
}

/// What surrounds an op.
#[derive(Clone, Copy, Default)]
struct Around {
    table: u32,
    is_in_table: bool,
    holder: Option<Address>,
}

/// A reference that has yet to be resolved.
struct Reference<'a> {
    user: Address,
    around: Around,
    first: Ident,
    rest: &'a [Ident],
}

#[derive(Default)]
struct Collector<'a> {
    symbols: Vec<Symbol>,
    tables: u32,
    /// The position of each symbol, by its table and name.
    names: HashMap<(u32, Ident), usize>,
    references: Vec<Reference<'a>>,
}

impl<'a> Collector<'a> {
    fn visit(&mut self, ir: &'a Body, op: Op, mut around: Around) {
        let table = op.has(ir, Traits::SYMBOL_TABLE).then(|| {
            self.tables += 1;
            self.tables
        });
        if around.is_in_table
            && op.has(ir, Traits::SYMBOL)
            && let Some(name) = op.symbol_name(ir)
        {
            let definition = ir.address(op);
            self.names.entry((around.table, name)).or_insert(self.symbols.len());
            self.symbols.push(Symbol { definition, holder: around.holder, table, uses: 0..0 });
            around.holder = Some(definition);
        }
        op.symbol_refs(ir, &mut |first, rest| {
            self.references.push(Reference { user: ir.address(op), around, first, rest });
        });
        if op.is_leaf(ir) {
            return;
        }
        around.table = table.unwrap_or(around.table);
        around.is_in_table = table.is_some();
        let body = op.body(ir);
        crate::recurse(|| {
            op.regions(ir).flat_map(|region| region.ops(body)).for_each(|op| self.visit(body, op, around))
        });
    }

    /// The position of the last symbol that the names of `reference` lead to.
    fn resolve(&self, reference: &Reference<'_>) -> Option<usize> {
        let mut rest = reference.rest.iter();
        let first = self.names.get(&(reference.around.table, reference.first));
        let path = std::iter::successors(first, |&&outer| self.names.get(&(self.symbols[outer].table?, *rest.next()?)));
        path.last().copied()
    }
}

impl Analysis for SymbolUses {
    const IS_NESTED: bool = true;

    fn compute(ir: &Body) -> Self {
        let mut collector = Collector::default();
        let top = Around { is_in_table: true, ..Around::default() };
        ir.roots().flat_map(|region| region.ops(ir)).for_each(|op| collector.visit(ir, op, top));
        let references = collector.references.iter();
        let mut resolved: Vec<_> =
            references.filter_map(|reference| Some((collector.resolve(reference)?, reference))).collect();
        resolved.sort_by_key(|&(target, _)| target);

        let mut symbols = collector.symbols;
        let mut uses = Vec::with_capacity(resolved.len());
        for group in resolved.chunk_by(|first, second| first.0 == second.0) {
            let symbol = &mut symbols[group[0].0];
            symbol.uses = uses.len()..uses.len() + group.len();
            for (_, reference) in group {
                let holder = reference.around.holder;
                uses.push(SymbolUse { user: reference.user, holder, target: symbol.definition });
            }
        }
        let positions = symbols.iter().map(|symbol| symbol.definition).zip(0..).collect();
        Self { symbols, positions, uses }
    }
}

impl SymbolUses {
    /// All symbols, in source order.
    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = Address> + ExactSizeIterator {
        self.symbols.iter().map(|symbol| symbol.definition)
    }

    /// The position of `symbol` among [`Self::symbols`], if it is one.
    pub fn position(&self, symbol: Address) -> Option<usize> {
        self.positions.get(&symbol).copied()
    }

    /// The innermost other symbol that holds `symbol`.
    pub fn holder(&self, symbol: Address) -> Option<Address> {
        self.symbols[self.position(symbol)?].holder
    }

    /// The references to `symbol`, in source order.
    pub fn uses(&self, symbol: Address) -> &[SymbolUse] {
        self.position(symbol).map_or(&[], |position| &self.uses[self.symbols[position].uses.clone()])
    }
}
