//! What printing needs to know about a whole file: the names of aliases, the ids of distinct attributes, and the
//! resources in use.
//!
//! Printers in collecting mode list the [`Uses`] of the file's parts. [`Aliases::build`] looks inside them, and names
//! what it finds in the order that MLIR does: by how deeply aliases nest in it, types first, by name, by first use.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;
use std::sync::atomic::Ordering;

use super::{AttrPrinter, PrintOptions, Resources};
use crate::interned::elements::{Element, Holds};
use crate::interned::{AttrKind, LocationKind, TypeKind};
use crate::{Attr, Context, HashMap, HashSet, Ident, Location};

/// With `local_scope`, only an element that has more parts than this gets an alias. Sharing can make the text of a
/// small file exponentially long without them.
const MOST_PARTS_IN_PLACE: u32 = 1 << 20;

/// The elements that some text mentions directly, and whose own text depends on the file, in order.
#[derive(Default)]
pub(crate) struct Uses {
    /// Each element, and whether its alias may be defined after the use.
    order: Vec<(Element, bool)>,
    seen: HashSet<(Element, bool)>,
}

impl Uses {
    #[inline]
    pub(super) fn add(&mut self, cx: &Context, element: Element, deferrable: bool) {
        if depends_on_file(cx, element) && self.seen.insert((element, deferrable)) {
            self.order.push((element, deferrable));
        }
    }

    /// Appends the uses of the text that follows.
    pub(crate) fn extend(&mut self, later: Uses) {
        self.order.extend(later.order);
    }
}

/// The aliases, distinct ids and used resources of one printed file.
#[derive(Default)]
pub(crate) struct Aliases {
    /// In the order of their definitions.
    all: Vec<Alias>,
    positions: HashMap<Element, usize>,
    names: String,
    distinct_ids: HashMap<Attr, u64>,
    resources: Vec<Ident>,
}

struct Alias {
    element: Element,
    /// Its name in [`Aliases::names`], with the `#` or `!`.
    name: Range<usize>,
    /// Whether it is defined after the ops.
    deferred: bool,
}

impl Aliases {
    pub(crate) fn build(cx: &Context, options: &PrintOptions, uses: Uses) -> Self {
        let mut graph = Graph::new(cx, options);
        let roots: Vec<usize> =
            uses.order.iter().map(|&(element, deferrable)| graph.visit(element, deferrable)).collect();
        let mut named: Vec<usize> = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].name.is_some()).collect();
        named.sort_by_key(|&node| {
            let node = &graph.nodes[node];
            (node.depth, !matches!(node.element, Element::Type(_)), &node.name)
        });
        let mut aliases = Self::default();
        aliases.name(named.iter().map(|&node| &graph.nodes[node]));

        let (trailing, leading): (Vec<usize>, Vec<usize>) =
            named.iter().partition(|&&node| graph.nodes[node].deferrable);
        aliases.number(&graph, leading.into_iter().chain(roots).chain(trailing));
        aliases
    }

    /// No aliases, and the given ids for distinct attributes.
    pub(crate) fn with_distinct_ids(distinct_ids: HashMap<Attr, u64>) -> Self {
        Self { distinct_ids, ..Self::default() }
    }

    /// Whether [`Self::follow_print_order`] can change anything.
    pub(crate) fn need_print_order(cx: &Context, resources: &Resources) -> bool {
        resources.has_blobs() || cx.interner().next_distinct.load(Ordering::Relaxed) > 0
    }

    /// Numbers distinct attributes and lists resources anew, from all the uses in the order of the text.
    ///
    /// MLIR looks for aliases in another order than it prints a generic op in, and skips some of the op's parts.
    pub(crate) fn follow_print_order(&mut self, cx: &Context, options: &PrintOptions, uses: Uses) {
        let defined =
            |deferred| self.all.iter().filter(move |alias| alias.deferred == deferred).map(|alias| alias.element);
        // What an alias stands for is printed where it is defined, which may be after its use.
        let in_place =
            uses.order.iter().map(|&(element, _)| element).filter(|element| !self.positions.contains_key(element));
        let printed = defined(false).chain(in_place).chain(defined(true));
        let mut graph = Graph::new(cx, options);
        let roots: Vec<usize> = printed.map(|element| graph.visit(element, false)).collect();
        self.distinct_ids.clear();
        self.resources.clear();
        self.number(&graph, roots.into_iter());
    }

    /// The position of the definition of `element`'s alias, and its name.
    #[inline]
    pub(super) fn get(&self, element: Element) -> Option<(usize, &str)> {
        let position = *self.positions.get(&element)?;
        Some((position, &self.names[self.all[position].name.clone()]))
    }

    pub(super) fn distinct_id(&self, attr: Attr) -> Option<u64> {
        self.distinct_ids.get(&attr).copied()
    }

    /// The names of the resources in use, in the order of the text.
    pub(super) fn resources(&self) -> &[Ident] {
        &self.resources
    }

    /// Gives each node its name, with a number after the first of that name.
    fn name<'a>(&mut self, nodes: impl Iterator<Item = &'a Node> + Clone) {
        let ends_in_digit = |name: &str| name.ends_with(|last: char| last.is_ascii_digit());
        let may_collide = nodes.clone().flat_map(|node| &node.name).any(|name| ends_in_digit(name));
        let mut counts = HashMap::<&str, u64>::default();
        let mut taken = HashSet::<String>::default();
        for node in nodes {
            let base = node.name.as_deref().unwrap_or_default();
            let start = self.names.len();
            let count = counts.entry(base).or_default();
            self.names.push(if matches!(node.element, Element::Type(_)) { '!' } else { '#' });
            loop {
                self.names.truncate(start + 1);
                self.names.push_str(base);
                if *count > 0 {
                    self.names.extend(ends_in_digit(base).then_some('_'));
                    self.names.push_str(itoa::Buffer::new().format(*count));
                }
                *count += 1;
                if !may_collide || taken.insert(self.names[start + 1..].to_owned()) {
                    break;
                }
            }
            self.positions.insert(node.element, self.all.len());
            self.all.push(Alias { element: node.element, name: start..self.names.len(), deferred: node.deferrable });
        }
    }

    /// Numbers distinct attributes and lists resources, as they come in the text of `printed`.
    fn number(&mut self, graph: &Graph<'_>, printed: impl Iterator<Item = usize>) {
        let mut done = vec![false; graph.nodes.len()];
        let mut resources = HashSet::default();
        let mut pending = Vec::new();
        for root in printed {
            pending.push(root);
            while let Some(position) = pending.pop() {
                if std::mem::replace(&mut done[position], true) {
                    continue;
                }
                let node = &graph.nodes[position];
                if let Element::Attr(attr) = node.element {
                    match attr.kind(graph.cx) {
                        AttrKind::Distinct(..) => _ = self.distinct_ids.insert(attr, self.distinct_ids.len() as u64),
                        AttrKind::DenseResource(_, name) if resources.insert(name) => self.resources.push(name),
                        _ => {}
                    }
                }
                pending.extend(graph.children[node.children.clone()].iter().rev());
            }
        }
    }
}

impl AttrPrinter<'_> {
    /// Prints the definitions that come before the ops, one a line.
    pub(crate) fn print_leading_aliases(&mut self) {
        self.alias_definitions(false);
    }

    /// Prints the definitions that come after the ops: those that only the locations of ops need.
    pub(crate) fn print_trailing_aliases(&mut self) {
        self.alias_definitions(true);
    }

    fn alias_definitions(&mut self, deferred: bool) {
        let aliases = self.aliases();
        for (position, alias) in aliases.all.iter().enumerate().filter(|(_, alias)| alias.deferred == deferred) {
            self.str(&aliases.names[alias.name.clone()]);
            self.str(" = ");
            self.definition(position, alias.element);
            self.char(b'\n');
        }
    }
}

/// The elements that depend on the file, and which holds which.
struct Graph<'a> {
    cx: &'a Context,
    options: &'a PrintOptions,
    nodes: Vec<Node>,
    positions: HashMap<Element, usize>,
    children: Vec<usize>,
}

struct Node {
    element: Element,
    name: Option<Cow<'static, str>>,
    /// The longest chain of elements from this one to one that has an alias, counting both; 0 if there is none.
    depth: u32,
    deferrable: bool,
    children: Range<usize>,
}

impl<'a> Graph<'a> {
    fn new(cx: &'a Context, options: &'a PrintOptions) -> Self {
        Self { cx, options, nodes: Vec::new(), positions: HashMap::default(), children: Vec::new() }
    }

    fn visit(&mut self, element: Element, deferrable: bool) -> usize {
        let element = match element {
            Element::Attr(attr) if let AttrKind::Location(location) = attr.kind(self.cx) => Element::Location(location),
            _ => element,
        };
        let position = *self.positions.entry(element).or_insert(self.nodes.len());
        if position < self.nodes.len() {
            if !deferrable {
                self.define_first(position);
            }
            return position;
        }
        let in_place = self.options.local_scope && element.summary(self.cx).size <= MOST_PARTS_IN_PLACE;
        let name = if in_place { None } else { base_name(self.cx, element) };
        self.nodes.push(Node { element, depth: name.is_some().into(), name, deferrable, children: 0..0 });
        let printed = self.printed_children(element);
        let children: Vec<usize> =
            crate::recurse(|| printed.iter().map(|&child| self.visit(child, deferrable)).collect());
        let deepest = children.iter().map(|&child| self.nodes[child].depth).max();
        let node = &mut self.nodes[position];
        node.depth = deepest.filter(|&depth| depth > 0).map_or(node.depth, |depth| depth + 1);
        node.children = self.children.len()..self.children.len() + children.len();
        self.children.extend(children);
        position
    }

    /// Moves the aliases in a node before the ops.
    fn define_first(&mut self, position: usize) {
        if std::mem::take(&mut self.nodes[position].deferrable) {
            crate::recurse(|| {
                self.nodes[position].children.clone().for_each(|at| self.define_first(self.children[at]))
            });
        }
    }

    /// A dialect decides which parameters it prints and in which order, so its printer is asked.
    fn printed_children(&self, element: Element) -> Vec<Element> {
        let printed_by = |print: &dyn Fn(&mut AttrPrinter<'_>)| {
            let mut collector = AttrPrinter::collector(self.cx, self.options);
            print(&mut collector);
            collector.take_uses().order.into_iter().map(|(child, _)| child).collect()
        };
        match element {
            Element::Type(ty) if let TypeKind::Dialect(def, _) = ty.kind(self.cx) => {
                printed_by(&|printer| (def.print)(printer, ty))
            }
            Element::Attr(attr) if let AttrKind::Dialect(def, _) = attr.kind(self.cx) => {
                printed_by(&|printer| (def.print)(printer, attr))
            }
            Element::Location(location) if let LocationKind::Name(_, Location::UNKNOWN) = location.kind(self.cx) => {
                Vec::new()
            }
            _ => {
                let mut children = Vec::new();
                element.for_each_child(self.cx, &mut |child| {
                    children.extend(depends_on_file(self.cx, child).then_some(child))
                });
                children
            }
        }
    }
}

#[inline]
fn depends_on_file(cx: &Context, element: Element) -> bool {
    element.summary(cx).holds.contains(Holds::FILE_STATE)
}

/// Whether an attribute, or the type that it holds, prints as an alias.
pub(crate) fn has_alias(cx: &Context, attr: Attr) -> bool {
    base_name(cx, attr.as_type().map_or(Element::Attr(attr), Element::Type)).is_some()
}

/// The name of an element's alias, before it is numbered.
fn base_name(cx: &Context, element: Element) -> Option<Cow<'static, str>> {
    Some(Cow::Borrowed(match element {
        Element::Location(_) => "loc",
        Element::Type(ty) => match ty.kind(cx) {
            TypeKind::Tuple(types) if types.len() > 16 => "tuple",
            TypeKind::Dialect(def, _) => return sanitized(&def.alias?(cx, ty)?),
            _ => return None,
        },
        Element::Attr(attr) => match attr.kind(cx) {
            AttrKind::Location(_) => "loc",
            AttrKind::AffineMap(_) => "map",
            AttrKind::IntegerSet(_) => "set",
            AttrKind::Distinct(_, carried) if carried != Attr::UNIT => "distinct",
            AttrKind::Dialect(def, _) => return sanitized(&def.alias?(cx, attr)?),
            _ => return None,
        },
    }))
}

/// A dialect's suggestion as a name that reads back as an alias.
fn sanitized(suggestion: &str) -> Option<Cow<'static, str>> {
    let mut name = String::from(if suggestion.bytes().next()?.is_ascii_digit() { "_" } else { "" });
    for byte in suggestion.bytes() {
        match byte {
            b' ' => name.push('_'),
            _ if byte.is_ascii_alphanumeric() || b"$_-".contains(&byte) => name.push(byte.into()),
            _ => _ = write!(name, "{byte:X}"),
        }
    }
    Some(name.into())
}
