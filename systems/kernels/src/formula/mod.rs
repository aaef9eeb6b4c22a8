//! A tensor as the formula for its element at any position.
//!
//! Fusing an op into its user is then a substitution, and so are transposes, slices and reshapes. Nothing here refers
//! to the IR, so equal formulas of different functions compare equal.

mod index;
mod node;
mod reduction;
mod size;

pub(crate) use index::{Axis, Index};
use indexmap::IndexSet;
pub(crate) use node::{Access, Buffer, Fold, Id, Node, Operation, bytes_of};
pub(crate) use reduction::Reduction;
pub(crate) use size::{Size, Symbol};
use tessir_engine::{OpDef, Type};

/// Nodes, each after its operands, that are all needed for the last. At most one is a fold.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Formula {
    nodes: Vec<Node>,
}

/// A formula while it is built. Equal nodes are one.
#[derive(Default)]
pub(crate) struct Draft {
    nodes: IndexSet<Node>,
}

impl Draft {
    pub(crate) fn add(&mut self, node: Node) -> Id {
        self.nodes.insert_full(node).0
    }

    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id]
    }

    /// Adds an op that has default properties and cannot trap.
    pub(crate) fn apply(&mut self, def: &'static OpDef, operands: &[Id], ty: Type) -> Id {
        self.add(Node::Apply(Operation { def, props: Vec::new(), operands: operands.into(), ty, may_trap: false }))
    }

    /// Adds the nodes of `formula`, and gives the last.
    pub(crate) fn include(&mut self, formula: &Formula) -> Id {
        self.include_with(formula, |_| {})
    }

    fn include_with(&mut self, formula: &Formula, mut change: impl FnMut(&mut Node)) -> Id {
        let mut ids: Vec<Id> = Vec::new();
        for node in &formula.nodes {
            let mut node = node.clone();
            node.operands_mut().into_iter().for_each(|operand| *operand = ids[*operand]);
            change(&mut node);
            ids.push(self.add(node));
        }
        ids[formula.root()]
    }

    pub(crate) fn finish(&self, root: Id) -> Formula {
        Formula::gather(root, &|id| &self.nodes[id])
    }
}

impl Formula {
    /// The nodes that `root` needs, in an order that depends only on how they are connected.
    fn gather<'a>(root: Id, node: &impl Fn(Id) -> &'a Node) -> Self {
        let mut ids = vec![None; root + 1];
        let mut nodes = Vec::new();
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            if let Some(missing) = node(id).operands().into_iter().find(|&operand| ids[operand].is_none()) {
                pending.push(missing);
                continue;
            }
            let mut copy = node(id).clone();
            copy.operands_mut().into_iter().for_each(|operand| *operand = ids[*operand].expect("it came before"));
            ids[id] = Some(nodes.len());
            nodes.push(copy);
            pending.pop();
        }
        Self { nodes }
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(crate) fn root(&self) -> Id {
        self.nodes.len() - 1
    }

    /// The formula of the node `id`.
    pub(crate) fn part(&self, id: Id) -> Self {
        Self::gather(id, &|id| &self.nodes[id])
    }

    pub(crate) fn ty(&self, id: Id) -> Type {
        match &self.nodes[id] {
            Node::Constant(_, ty) | Node::Scalar(_, ty) | Node::Partial(_, ty) => *ty,
            Node::Index(_) => Type::I64,
            Node::Load { access, .. } => access.element,
            Node::Apply(operation) => operation.ty,
            Node::Guarded { value, .. } => self.ty(*value),
            Node::Fold(fold) => self.ty(fold.inits[0]),
        }
    }

    pub(crate) fn element(&self) -> Type {
        self.ty(self.root())
    }

    /// A copy with each node changed.
    pub(crate) fn map(&self, change: impl FnMut(&mut Node)) -> Self {
        let mut draft = Draft::default();
        let root = draft.include_with(self, change);
        draft.finish(root)
    }

    /// A copy with what `replacement` gives as the node `id`. That gets the new ids of the nodes before it.
    pub(crate) fn rebuilt(&self, id: Id, replacement: impl Fn(&mut Draft, &[Id]) -> Node) -> Self {
        let mut draft = Draft::default();
        let mut ids: Vec<Id> = Vec::new();
        for (own, node) in self.nodes.iter().enumerate() {
            let mut node = node.clone();
            node.operands_mut().into_iter().for_each(|operand| *operand = ids[*operand]);
            let node = if own == id { replacement(&mut draft, &ids) } else { node };
            ids.push(draft.add(node));
        }
        draft.finish(ids[self.root()])
    }

    /// Puts an index in the place of each counter for which `replacement` gives one.
    pub(crate) fn substitute(&self, replacement: impl Fn(Axis) -> Option<Index>) -> Self {
        self.map(|node| {
            if let Some(index) = node.index_mut() {
                *index = index.substitute(&replacement);
            }
        })
    }

    /// The formula of the element at `position`.
    pub(crate) fn at(&self, position: &[Index]) -> Self {
        self.substitute(|axis| match axis {
            Axis::Parallel(dim) => Some(position[dim].clone()),
            Axis::Reduced(_) => None,
        })
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = &Index> + Clone {
        self.nodes.iter().filter_map(Node::index)
    }

    pub(crate) fn loads(&self) -> impl Iterator<Item = &Access> + Clone {
        self.nodes.iter().filter_map(|node| match node {
            Node::Load { access, .. } => Some(access),
            _ => None,
        })
    }

    pub(crate) fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Apply(operation) => Some(operation),
            _ => None,
        })
    }

    pub(crate) fn depends_on(&self, axis: Axis) -> bool {
        self.indices().any(|index| !index.step(axis).is(0))
    }

    pub(crate) fn fold(&self) -> Option<(Id, &Fold)> {
        self.nodes.iter().enumerate().find_map(|(id, node)| match node {
            Node::Fold(fold) => Some((id, fold)),
            _ => None,
        })
    }

    /// The number of iterations of each loop of its fold.
    pub(crate) fn reduced_sizes(&self) -> &[Size] {
        self.fold().map_or(&[], |(_, fold)| &fold.sizes)
    }

    pub(crate) fn has_guards(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Guarded { .. }))
    }

    /// Where its elements lie, if it only loads them.
    pub(crate) fn as_stored(&self) -> Option<&Access> {
        match &self.nodes[..] {
            [Node::Load { access, shift: None }] => Some(access),
            _ => None,
        }
    }
}

impl From<Access> for Formula {
    fn from(access: Access) -> Self {
        Node::Load { access, shift: None }.into()
    }
}

impl From<Node> for Formula {
    /// The node has no operands.
    fn from(node: Node) -> Self {
        Self { nodes: vec![node] }
    }
}

/// A shape, and the formula of each element. No index steps along a dimension of size 1.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Tensor {
    pub(crate) shape: Vec<Size>,
    pub(crate) formula: Formula,
}

impl Tensor {
    pub(crate) fn size(&self, axis: Axis) -> &Size {
        match axis {
            Axis::Parallel(dim) => &self.shape[dim],
            Axis::Reduced(position) => &self.formula.reduced_sizes()[position],
        }
    }

    /// The axes that have other than one iteration, the parallel ones first.
    pub(crate) fn axes(&self) -> impl DoubleEndedIterator<Item = Axis> + Clone {
        let parallel = (0..self.shape.len()).map(Axis::Parallel);
        let reduced = (0..self.formula.reduced_sizes().len()).map(Axis::Reduced);
        parallel.chain(reduced).filter(|&axis| !self.size(axis).is(1))
    }
}
