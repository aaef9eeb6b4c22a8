//! Patterns of the ops that only move elements: fills, copies, transposes, broadcasts, and generic ops like them.

use tessir_core_dialects::mixed::{MixedList, StaticList};
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use crate::linalg::ops::marked;
use crate::linalg::{BroadcastOp, FillOp, LinalgOp, TransposeOp, inverse, shape_of};
use crate::tensor::{self, CastOp, EmptyOp, cast_to};

impl FillOp {
    /// Builds the op whole.
    ///
    /// # Panics
    /// If `value` is not of the element type of `output`.
    pub fn with_body(b: &mut Builder<'_>, value: Value, output: Value) -> Self {
        Self::wrap(crate::linalg::build_named(b, Self::DEF, &[value], output, &[]).expect("the value is an element"))
    }

    /// What it fills with.
    pub fn value(self, ir: &Body) -> Value {
        self.operand(ir, 0)
    }

    /// What it fills.
    pub fn output(self, ir: &Body) -> Value {
        self.operand(ir, 1)
    }

    /// Whether it fills with `value`, or with an equal constant.
    pub fn fills_with(self, ir: &Body, value: Value) -> bool {
        FoldResult::of(ir, self.value(ir)) == FoldResult::of(ir, value)
    }
}

/// Replaces `op` by a fill of `output` with the value of `like`, if that is of its element type.
pub fn replace_by_fill(b: &mut Builder<'_>, op: Op, like: FillOp, output: Value) -> Option<()> {
    let value = like.value(b);
    (output.ty(b).element(b) == Some(value.ty(b))).then_some(())?;
    let fill = FillOp::with_body(b, value, output);
    b.replace_op_with(op, *fill);
    Some(())
}

/// Replaces an op that yields its operands' elements, each in its place, by those operands.
pub fn forward_operands(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let block = op.payload(b);
    (block.first(b) == block.last(b)).then_some(())?;
    op.map_attrs(b).windows(2).all(|pair| pair[0] == pair[1]).then_some(())?;
    let source = |element: Value| (element.owner_block(b) == Some(block)).then(|| op.operand(b, element.position(b)));
    let sources: ValueList = op.yield_op(b).values(b).map(source).collect::<Option<_>>()?;
    if op.is_on_buffers(b) {
        let is_in_place = op.inits(b).eq(sources);
        return is_in_place.then(|| b.erase(*op));
    }
    let types = op.results(b).type_list();
    let is_whole = |(position, (&source, &ty)): (usize, (&Value, &Type))| {
        let [from, to] = [source.ty(b), ty].map(|ty| ty.as_tensor(b).map(|tensor| tensor.encoding));
        let init = op.num_inputs(b) + position;
        from == to
            && CastOp::is_valid(b, source.ty(b), ty)
            && (source == op.operand(b, init) || op.writes_all_of(b, init))
    };
    sources.iter().zip(&types).enumerate().all(is_whole).then_some(())?;
    let results: ValueList = sources.into_iter().zip(types).map(|(source, ty)| cast_to(b, source, ty)).collect();
    b.replace_op(*op, &results);
    Some(())
}

/// Drops a copy of a value to itself.
pub fn erase_self_copy(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, 0);
    let count = op.results(b).len();
    (source == op.operand(b, 1)).then(|| b.replace_op(op, &[source][..count]))
}

/// A copy or a transpose of a fill is a fill.
pub fn fill_directly(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let fill = op.operand(b, 0).defined_by(b)?;
    let output = op.operand(b, 1);
    replace_by_fill(b, op, fill, output)
}

/// A copy overwrites a fill.
pub fn skip_overwritten_fill(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let output = op.operand(b, 1).defined_by::<FillOp>(b)?.output(b);
    (output != op.operand(b, 1)).then(|| b.set_operand(op, 1, output))
}

pub fn join_broadcasts(op: BroadcastOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.input(b).defined_by::<BroadcastOp>(b).filter(|&inner| inner != op)?;
    let init = op.init(b);
    let is_added = marked(shape_of(b, init).len(), op.dimensions(b));
    let kept: StaticList = (0..is_added.len() as i64).filter(|&dim| !is_added[dim as usize]).collect();
    let mut dimensions = StaticList::from_slice(op.dimensions(b));
    dimensions.extend(inner.dimensions(b).iter().map(|&dim| kept[dim as usize]));
    dimensions.sort_unstable();
    let input = inner.input(b);
    let joined = BroadcastOp::with_body(b, input, init, &dimensions);
    b.replace_op_with(*op, *joined);
    Some(())
}

pub fn join_transposes(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.input(b).defined_by::<TransposeOp>(b).filter(|&inner| inner != op)?;
    let permutation: StaticList = op.permutation(b).iter().map(|&dim| inner.permutation(b)[dim as usize]).collect();
    let input = inner.input(b);
    let init = op.init(b);
    let joined = TransposeOp::with_body(b, input, init, &permutation);
    b.replace_op_with(*op, *joined);
    Some(())
}

/// Transposes a tensor before it is broadcast, while it is smaller.
pub fn transpose_before_broadcast(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    op.input(b).single_use(b)?;
    let broadcast: BroadcastOp = op.input(b).defined_by(b)?;
    let is_added = marked(op.permutation(b).len(), broadcast.dimensions(b));
    let narrow_dim = |dim: i64| is_added[..dim as usize].iter().filter(|&&is_added| !is_added).count() as i64;
    let kept = op.permutation(b).iter().filter(|&&dim| !is_added[dim as usize]);
    let permutation: StaticList = kept.map(|&dim| narrow_dim(dim)).collect();
    let new_dims = inverse(op.permutation(b));
    let dimensions: StaticList = broadcast.dimensions(b).iter().map(|&dim| new_dims[dim as usize]).collect();
    let input = broadcast.input(b);
    let sizes = tensor::mixed_sizes(b, input);
    let sizes: MixedList = permutation.iter().map(|&dim| sizes[dim as usize]).collect();
    let element = input.ty(b).element_or_self(b);
    let empty = EmptyOp::with_sizes(b, &sizes, element);
    let transposed = TransposeOp::with_body(b, input, empty, &permutation).result_at(b, 0);
    let init = op.init(b);
    let new = BroadcastOp::with_body(b, transposed, init, &dimensions);
    b.replace_op_with(*op, *new);
    Some(())
}
