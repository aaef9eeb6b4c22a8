//! Gives each tensor of an island its formula, and decides which of them go to memory.

use indexmap::IndexSet;
use tessir_core_dialects::{arith, math};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{DimOp, shape_of};

use super::sharing::{Readers, readers};
use super::support::{Known, Source, machine_type, repeatable};
use super::{Members, payload};
use crate::formula::{Access, Buffer, Formula, Index, Node, Size, Symbol, Tensor};
use crate::plan::{Planner, Storage, Target};

/// A formula with more nodes than this goes to memory, and its users start afresh.
const MOST_NODES: usize = 160;
/// A dynamic size that is a constant counts as static up to this.
const LONGEST_DYNAMIC: i64 = 1 << 20;
/// How deep the arithmetic that computes a size is followed.
const SIZE_DEPTH: usize = 3;

/// What a symbol stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Value(Value),
    Dim(Value, usize),
    /// A polynomial of earlier symbols.
    Size(Size),
}

pub(super) struct Importer<'a> {
    pub(super) ir: &'a Body,
    pub(super) planner: Planner,
    pub(super) readers: HashMap<Value, Readers>,
    pub(super) tensors: HashMap<Value, Tensor>,
    pub(super) symbols: IndexSet<Scalar>,
    /// The tensor that each buffer from outside holds, or will hold.
    pub(super) outside: HashMap<Buffer, Value>,
    /// The ops outside the island whose work it repeats.
    pub(super) repeated: Vec<Op>,
}

/// Whether computing `formula` again costs no more than loading its result.
fn is_cheap(formula: &Formula) -> bool {
    let is_slow = |def: &'static OpDef| def.dialect() == &math::DIALECT || def == arith::DivFOp::DEF;
    formula.fold().is_none()
        && formula.loads().count() <= 1
        && formula.operations().count() <= 2
        && formula.operations().all(|operation| !operation.may_trap && !is_slow(operation.def))
}

impl<'a> Importer<'a> {
    pub(super) fn run(ir: &'a Body, members: &Members, target: Target<'_>) -> Self {
        let mut importer = Self {
            ir,
            planner: Planner::new(target),
            readers: readers(ir, members),
            tensors: HashMap::default(),
            symbols: IndexSet::default(),
            outside: HashMap::default(),
            repeated: Vec::new(),
        };
        for (&op, known) in members {
            let Some(known) = *known else { continue };
            importer.planner.location = op.location(ir);
            let asserts = matches!(known, Known::Structured(op) if payload::has_asserts(ir, op));
            let is_unread = op.results(ir).all(|result| importer.readers[&result] == Readers::None);
            for result in op.results(ir) {
                let must_run = asserts && is_unread && result.position(ir) == 0;
                importer.settle(op, known, result, must_run);
            }
        }
        importer
    }

    fn settle(&mut self, op: Op, known: Known, result: Value, must_run: bool) {
        let readers = self.readers[&result];
        let mut tensor = self.translate(op, known, result);
        let formula = &tensor.formula;
        let is_stored = match readers {
            Readers::None => must_run,
            Readers::One(_) => formula.has_guards() || formula.nodes().len() > MOST_NODES,
            Readers::Several => formula.has_guards() || !is_cheap(formula),
            Readers::Outside => false,
        };
        if readers == Readers::Outside {
            let target = self.outside_buffer(result, &tensor.shape, Storage::Result);
            self.planner.write(&tensor, &target);
            tensor.formula = target.into();
        } else if is_stored {
            tensor = self.planner.store(&tensor);
        }
        self.tensors.insert(result, tensor);
    }

    fn translate(&mut self, op: Op, known: Known, result: Value) -> Tensor {
        match known {
            Known::Structured(op) => self.structured(op, result.position(self.ir)),
            Known::Pad(op) => self.pad(op),
            Known::Concat(op) => self.concat(op),
            Known::Insertion(op) => self.insertion(op),
            Known::View(view) => self.view(op, view),
            Known::Source(source) => self.source(op, source),
        }
    }

    fn outside_buffer(&mut self, value: Value, shape: &[Size], storage: Storage) -> Access {
        let element = machine_type(value.ty(self.ir).element_or_self(self.ir));
        let buffer = self.planner.add_buffer(storage, shape, element);
        self.outside.insert(buffer, value);
        Access { buffer, element, index: Index::dense(shape, 0..shape.len()) }
    }

    fn source(&mut self, op: Op, source: Source) -> Tensor {
        let ir = self.ir;
        let result = op.result_at(ir, 0);
        let ty = result.ty(ir);
        let mut dynamic = op.operands(ir).skip(usize::from(matches!(source, Source::Splat(_))));
        let mut size = |&size: &i64| match size {
            DYNAMIC => {
                let size = self.size(dynamic.next().expect("each dynamic size has an operand").into());
                self.extent(size)
            }
            _ => size.into(),
        };
        let shape: Vec<Size> = shape_of(ir, result).iter().map(&mut size).collect();
        let formula = match source {
            Source::Splat(splat) => self.scalar(splat.input(ir)).into(),
            Source::Empty => self.constant(Attr::zero(ir, ty.element_or_self(ir)).expect("numbers have a zero")).into(),
            Source::Constant(attr) => match attr.as_dense(ir).and_then(|dense| dense.splat_value(ir)) {
                Some(splat) => self.constant(splat).into(),
                None => self.outside_buffer(result, &shape, Storage::Constant(attr, ty)).into(),
            },
        };
        Tensor { shape, formula }
    }

    /// The tensor `value`, of the island or from before it.
    pub(super) fn tensor(&mut self, value: Value) -> Tensor {
        if let Some(known) = self.tensors.get(&value) {
            return known.clone();
        }
        let tensor = if let Some((op, known)) = repeatable(self.ir, value) {
            let tensor = recurse(|| self.translate(op, known, value));
            self.repeated.push(op);
            tensor
        } else {
            let declared = shape_of(self.ir, value);
            let size = |(dim, &size): (usize, &i64)| match size {
                DYNAMIC => self.symbol(Scalar::Dim(value, dim)).into(),
                _ => size.into(),
            };
            let shape: Vec<Size> = declared.iter().enumerate().map(size).collect();
            Tensor { formula: self.outside_buffer(value, &shape, Storage::Argument).into(), shape }
        };
        self.tensors.insert(value, tensor.clone());
        tensor
    }

    /// As [`Self::tensor`], with its elements in memory from now on.
    pub(super) fn stored(&mut self, value: Value) -> Tensor {
        let tensor = self.tensor(value);
        let stored = self.planner.store(&tensor);
        self.tensors.insert(value, stored.clone());
        stored
    }

    fn symbol(&mut self, scalar: Scalar) -> Symbol {
        Symbol(self.symbols.insert_full(scalar).0)
    }

    /// `size` as the size of a dimension. It becomes a symbol if it has many terms, whose products would have more, or
    /// if it is a number that no static size can be.
    pub(super) fn extent(&mut self, size: Size) -> Size {
        let is_plain = size.known().map_or(size.terms().len() <= 2, |size| (1..=LONGEST_DYNAMIC).contains(&size));
        if is_plain { size } else { self.at_run_time(size) }
    }

    /// A symbol for `size`.
    pub(super) fn at_run_time(&mut self, size: Size) -> Size {
        self.symbol(Scalar::Size(size)).into()
    }

    pub(super) fn constant(&self, attr: Attr) -> Node {
        let ty = attr.ty(self.ir).expect("a number has a type");
        match attr.as_i64(self.ir).filter(|_| ty == Type::INDEX) {
            Some(number) => Node::Index(Size::from(number).into()),
            None => Node::Constant(attr, ty),
        }
    }

    /// The scalar `value`, which is the same at each point.
    pub(super) fn scalar(&mut self, value: Value) -> Node {
        let ir = self.ir;
        match value.defined_by::<arith::ConstantOp>(ir) {
            Some(constant) => self.constant(constant.value(ir)),
            None if value.ty(ir) == Type::INDEX => Node::Index(self.size(value.into()).into()),
            None => Node::Scalar(self.symbol(Scalar::Value(value)), value.ty(ir)),
        }
    }

    pub(super) fn size(&mut self, size: FoldResult) -> Size {
        match size {
            FoldResult::Value(value) => self.size_within(value, SIZE_DEPTH),
            FoldResult::Attr(attr) => attr.as_i64(self.ir).expect("a size is an integer").into(),
        }
    }

    fn size_within(&mut self, value: Value, depth: usize) -> Size {
        let ir = self.ir;
        if let Some(number) = value.constant_i64(ir) {
            return number.into();
        }
        if let Some(size) = value.defined_by::<DimOp>(ir).and_then(|dim| self.dim(dim)) {
            return size;
        }
        if let Some(product) = value.defined_by::<arith::MulIOp>(ir).filter(|_| depth > 0) {
            let [lhs, rhs] = [0, 1].map(|position| self.size_within(product.operand(ir, position), depth - 1));
            if lhs.terms().chain(rhs.terms()).map(|(factors, _)| factors.len().max(1)).sum::<usize>() <= 4 {
                return &lhs * &rhs;
            }
        }
        self.symbol(Scalar::Value(value)).into()
    }

    pub(super) fn dim(&mut self, op: DimOp) -> Option<Size> {
        let ir = self.ir;
        let source = op.source(ir);
        let dim = usize::try_from(op.index(ir).constant_i64(ir)?).ok()?;
        let size = *source.ty(ir).shape(ir)?.get(dim)?;
        Some(if self.tensors.contains_key(&source) || repeatable(ir, source).is_some() {
            self.tensor(source).shape[dim].clone()
        } else if size == DYNAMIC {
            self.symbol(Scalar::Dim(source, dim)).into()
        } else {
            size.into()
        })
    }
}
