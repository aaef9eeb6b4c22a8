//! Looking out of a body: at the ops that hold it, and at the symbols that they define.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Body, Op, Region};
use crate::interned::AttrKind;
use crate::{Attr, HashMap, Ident, Traits};

/// An op with the body that it is in.
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    /// The body that the op is a row of.
    pub ir: &'a Body,
    /// The op.
    pub op: Op,
}

/// The symbols of each table in one body, by the table's region and the symbol's name.
type Symbols = HashMap<(Region, Ident), Op>;

/// How a body hangs in the IR around it.
#[derive(Clone, Copy)]
pub(crate) enum Link<'a> {
    Top,
    /// This op of that scope owns it.
    Inside(&'a Scope<'a>, Op),
    /// It holds a worker's copy of this op of that scope.
    StandsFor(&'a Scope<'a>, Op),
}

/// A read-only view of one body and of all those around it. It dereferences to the body.
///
/// While work on sibling bodies runs in parallel, their ops' headers can be read here, but not their contents.
pub struct Scope<'a> {
    ir: &'a Body,
    link: Link<'a>,
    symbols: OnceLock<Symbols>,
    /// The symbols of bodies that nested references have reached, by the body's address.
    nested: std::sync::Mutex<HashMap<usize, Symbols>>,
    caches: std::sync::Mutex<Vec<Box<dyn std::any::Any + Send>>>,
    /// Whether an op outside the body has been asked for, other than for its header.
    has_looked_outside: AtomicBool,
}

impl std::ops::Deref for Scope<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

fn collect_symbols(ir: &Body) -> Symbols {
    let mut symbols = Symbols::default();
    let tables = ir.walk().filter(|op| op.has(ir, Traits::SYMBOL_TABLE)).flat_map(|op| op.local_regions(ir));
    for region in ir.roots().chain(tables) {
        for op in region.ops(ir) {
            if let Some(name) = op.symbol_name(ir) {
                symbols.entry((region, name)).or_insert(op);
            }
        }
    }
    symbols
}

impl<'a> Scope<'a> {
    /// The scope of a body that nothing holds.
    pub fn top(ir: &'a Body) -> Self {
        Self::linked(ir, Link::Top)
    }

    pub(crate) fn linked(ir: &'a Body, link: Link<'a>) -> Self {
        Self {
            ir,
            link,
            symbols: OnceLock::new(),
            nested: std::sync::Mutex::default(),
            caches: std::sync::Mutex::default(),
            has_looked_outside: AtomicBool::new(false),
        }
    }

    /// Another scope of the same body, through which nothing has been looked at yet.
    pub(crate) fn fresh(&self) -> Self {
        Self::linked(self.ir, self.link)
    }

    /// Whether what has been worked out through this scope may depend on more than the body and its owner's header.
    pub(crate) fn has_looked_outside(&self) -> bool {
        self.has_looked_outside.load(Ordering::Relaxed)
    }

    /// Notes a look at `other`, or at the lack of any scope around this one.
    #[inline]
    fn look_at(&self, other: Option<&Self>) {
        if !other.is_some_and(|other| std::ptr::eq(self, other)) && !self.has_looked_outside() {
            self.has_looked_outside.store(true, Ordering::Relaxed);
        }
    }

    /// As [`Self::step_out`] from `op` of `scope`, for a caller who may read anything there.
    #[inline]
    fn look_out_from<'b>(&'b self, scope: &'b Self, op: Op) -> Option<(&'b Self, Op)> {
        let step = scope.step_out(op);
        self.look_at(step.map(|(outer, _)| outer));
        step
    }

    /// The scope of `body`, which the op `owner` of this scope holds.
    pub fn enter<'b>(&'b self, owner: Op, body: &'b Body) -> Scope<'b> {
        Scope::linked(body, Link::Inside(self, owner))
    }

    /// The body that this is the scope of.
    #[inline]
    pub fn body(&self) -> &'a Body {
        self.ir
    }

    /// Runs `work` on the scope's one `T`, in which the verifiers of a body's ops keep what they would otherwise each
    /// compute. `work` holds a lock, so it must not call this again.
    pub fn cached<T: Default + Send + 'static, R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut caches = self.caches.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(cache) = caches.iter_mut().find_map(|cache| cache.downcast_mut()) {
            return work(cache);
        }
        let mut cache = Box::<T>::default();
        let result = work(&mut cache);
        caches.push(cache);
        result
    }

    /// The positions of `op` and of the isolated ops around it in their bodies' walks, outermost first.
    pub(crate) fn path(&self, op: Op) -> Vec<usize> {
        let mut path = Vec::new();
        let mut next = Some((self, op));
        while let Some((scope, op)) = next {
            next = match scope.link {
                Link::Top => None,
                Link::Inside(outer, op) | Link::StandsFor(outer, op) => Some((outer, op)),
            };
            if !matches!(scope.link, Link::StandsFor(..)) {
                path.extend(scope.ir.walk().position(|other| other == op));
            }
        }
        path.reverse();
        path
    }

    /// The op that holds `op`, with its scope.
    #[inline]
    fn step_out(&self, op: Op) -> Option<(&Scope<'a>, Op)> {
        op.parent(self.ir).map(|parent| (self, parent)).or_else(|| self.owner())
    }

    /// The op that holds the body's outermost ops, with its scope.
    #[inline]
    fn owner(&self) -> Option<(&Scope<'a>, Op)> {
        match self.link {
            Link::Top => None,
            Link::Inside(scope, op) => Some((scope, op)),
            Link::StandsFor(scope, op) => scope.step_out(op),
        }
    }

    /// The op that holds `op`, an op of this scope's body.
    #[inline]
    pub fn parent(&self, op: Op) -> Option<OpRef<'a>> {
        self.look_out_from(self, op).map(|(scope, op)| OpRef { ir: scope.ir, op })
    }

    /// As [`Self::parent`], for a verifier that reads only that op's kind, properties and attributes. A body whose
    /// verifiers look outside it in any other way is verified again each time, even if it has not changed.
    #[inline]
    pub fn parent_header(&self, op: Op) -> Option<OpRef<'a>> {
        self.step_out(op).map(|(scope, op)| OpRef { ir: scope.ir, op })
    }

    /// The op that owns the body, on the terms of [`Self::parent_header`].
    #[inline]
    pub fn owner_header(&self) -> Option<OpRef<'a>> {
        self.owner().map(|(scope, op)| OpRef { ir: scope.ir, op })
    }

    /// The op that holds `region`, a region of this scope's body.
    #[inline]
    pub fn region_owner(&self, region: Region) -> Option<OpRef<'a>> {
        let owner = region.op(self.ir).map(|op| (self, op)).or_else(|| self.owner());
        self.look_at(owner.map(|(scope, _)| scope));
        owner.map(|(scope, op)| OpRef { ir: scope.ir, op })
    }

    /// The ops that hold `op`, innermost first.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = OpRef<'a>> {
        let mut inner = Some((self, op));
        std::iter::from_fn(move || {
            inner = inner.and_then(|(scope, op)| self.look_out_from(scope, op));
            inner.map(|(scope, op)| OpRef { ir: scope.ir, op })
        })
    }

    /// The scope and region of the nearest symbol table around `op`. An unregistered op with one region may be a
    /// table, so nothing is known past it.
    pub(crate) fn nearest_table(&self, op: Op) -> Option<(&Scope<'a>, Region)> {
        let mut scope = self;
        let mut op = op;
        loop {
            if let (Link::StandsFor(outer, original), None) = (scope.link, op.parent(scope.ir)) {
                scope = outer;
                op = original;
            }
            let (outer, parent) = scope.step_out(op)?;
            if parent.has(outer.ir, Traits::SYMBOL_TABLE) {
                return Some((scope, op.parent_region(scope.ir)?));
            }
            if !parent.is_registered(outer.ir) && parent.regions(outer.ir).len() == 1 {
                return None;
            }
            scope = outer;
            op = parent;
        }
    }

    /// The op called `name` in the symbol table whose region is `table`.
    pub(crate) fn symbol_in(&self, table: Region, name: Ident) -> Option<Op> {
        self.symbols.get_or_init(|| collect_symbols(self.ir)).get(&(table, name)).copied()
    }

    /// The op that the symbol reference `symbol` names, seen from the op `from` of this scope's body.
    pub fn lookup(&self, from: Op, symbol: Attr) -> Option<OpRef<'a>> {
        let AttrKind::SymbolRef(root, nested) = symbol.kind(self.ir) else { return None };
        let nearest = self.nearest_table(from);
        self.look_at(nearest.map(|(scope, _)| scope));
        let (scope, table) = nearest?;
        let mut found = OpRef { ir: scope.ir, op: scope.symbol_in(table, root)? };
        for &name in nested {
            let table = found.op.regions(found.ir).next().filter(|_| found.op.has(found.ir, Traits::SYMBOL_TABLE))?;
            let ir = found.op.body(found.ir);
            let mut bodies = scope.nested.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let symbols = bodies.entry(std::ptr::from_ref(ir).addr()).or_insert_with(|| collect_symbols(ir));
            found = OpRef { ir, op: *symbols.get(&(table, name))? };
            // The verifier may not have reached that body yet, and typed accessors rely on a sound op.
            crate::verify::check_declaration(ir, found.op).ok()?;
        }
        Some(found)
    }
}
