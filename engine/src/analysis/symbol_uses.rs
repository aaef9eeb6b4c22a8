//! The symbols in a body and in those inside it, and the ops that refer to them.

use super::Analysis;
use crate::ir::elements::{Element, Holds};
use crate::{Attr, AttrKind, Body, HashMap, HashSet, Ident, Op, Traits};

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
    let (mut pending, mut seen) = (vec![Element::Attr(root)], HashSet::default());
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

/// A symbol of a [`SymbolUses`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct SymbolId(u32);

impl SymbolId {
    /// Its position among [`SymbolUses::symbols`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An op of the analysed body or of one inside it. [`SymbolUses::body`] gives that body.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Site {
    /// The op.
    pub op: Op,
    /// 0 for the analysed body, and otherwise one more than a position in `SymbolUses::owners`.
    body: u32,
}

/// A reference to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct SymbolUse {
    /// The op that has it.
    pub user: Site,
    /// The innermost symbol that is or holds that op.
    pub holder: Option<SymbolId>,
    /// The symbol that it names. If only its first names resolve, the last of those.
    pub target: SymbolId,
}

struct Symbol {
    site: Site,
    holder: Option<SymbolId>,
    /// The symbol table that it is, if it is one.
    table: Option<u32>,
}

/// The symbols of a symbol table's body and of all tables inside it, with their uses.
#[derive(Default)]
pub struct SymbolUses {
    /// The op that owns each nested body.
    owners: Vec<Site>,
    symbols: Vec<Symbol>,
    /// Sorted by target.
    uses: Vec<SymbolUse>,
}

/// What surrounds an op.
#[derive(Clone, Copy, Default)]
struct Around {
    body: u32,
    table: u32,
    is_in_table: bool,
    holder: Option<SymbolId>,
}

#[derive(Default)]
struct Collector<'a> {
    found: SymbolUses,
    tables: u32,
    names: HashMap<(u32, Ident), SymbolId>,
    references: Vec<(Op, Around, Ident, &'a [Ident])>,
}

impl<'a> Collector<'a> {
    fn visit(&mut self, ir: &'a Body, op: Op, mut around: Around) {
        let site = Site { op, body: around.body };
        let table = op.has(ir, Traits::SYMBOL_TABLE).then(|| {
            self.tables += 1;
            self.tables
        });
        if let Some(name) = (around.is_in_table && op.has(ir, Traits::SYMBOL)).then(|| op.symbol_name(ir)).flatten() {
            let id = SymbolId(self.found.symbols.len() as u32);
            self.found.symbols.push(Symbol { site, holder: around.holder.replace(id), table });
            self.names.entry((around.table, name)).or_insert(id);
        }
        op.symbol_refs(ir, &mut |first, rest| self.references.push((op, around, first, rest)));
        if op.is_leaf(ir) {
            return;
        }
        if op.has(ir, Traits::ISOLATED) {
            self.found.owners.push(site);
            around.body = self.found.owners.len() as u32;
        }
        (around.table, around.is_in_table) = (table.unwrap_or(around.table), table.is_some());
        let body = op.body(ir);
        crate::recurse(|| {
            op.regions(ir).flat_map(|region| region.ops(body)).for_each(|op| self.visit(body, op, around))
        });
    }
}

impl Analysis for SymbolUses {
    const IS_NESTED: bool = true;

    fn compute(ir: &Body) -> Self {
        let (mut collector, top) = (Collector::default(), Around { is_in_table: true, ..Around::default() });
        ir.roots().flat_map(|region| region.ops(ir)).for_each(|op| collector.visit(ir, op, top));
        let Collector { mut found, names, references, .. } = collector;
        for (op, around, first, rest) in references {
            let mut rest = rest.iter();
            let path = std::iter::successors(names.get(&(around.table, first)), |outer| {
                names.get(&(found.symbols[outer.index()].table?, *rest.next()?))
            });
            let user = Site { op, body: around.body };
            found.uses.extend(path.last().map(|&target| SymbolUse { user, holder: around.holder, target }));
        }
        found.uses.sort_by_key(|reference| reference.target);
        found
    }
}

impl SymbolUses {
    /// All symbols, in source order.
    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = SymbolId> + ExactSizeIterator + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// The op that defines `symbol`.
    pub fn definition(&self, symbol: SymbolId) -> Site {
        self.symbols[symbol.index()].site
    }

    /// The innermost other symbol that holds `symbol`.
    pub fn holder(&self, symbol: SymbolId) -> Option<SymbolId> {
        self.symbols[symbol.index()].holder
    }

    /// The references to `symbol`, in source order.
    pub fn uses(&self, symbol: SymbolId) -> &[SymbolUse] {
        let rest = &self.uses[self.uses.partition_point(|reference| reference.target < symbol)..];
        &rest[..rest.partition_point(|reference| reference.target == symbol)]
    }

    /// The isolated ops around `site`, outermost first.
    fn path(&self, site: Site) -> impl Iterator<Item = Op> {
        let owner = |site: &Site| self.owners.get((site.body as usize).checked_sub(1)?).copied();
        std::iter::successors(owner(&site), owner).collect::<Vec<_>>().into_iter().rev().map(|site| site.op)
    }

    /// The body that the op of `site` is in. `root` is the analysed one.
    pub fn body<'a>(&self, root: &'a Body, site: Site) -> &'a Body {
        self.path(site).fold(root, |ir, op| op.body(ir))
    }

    /// The body that the op of `site` is in, to change.
    pub fn body_mut<'a>(&self, root: &'a mut Body, site: Site) -> &'a mut Body {
        self.path(site).fold(root, |ir, op| op.body_mut(ir))
    }
}
