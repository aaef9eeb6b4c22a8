//! Moves a reshape past a structured op, by splitting the op's loops as the reshape splits dimensions.
//!
//! A collapse moves down and an expansion up, until they meet and cancel.

use std::ops::Range;

use smallvec::SmallVec;
use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::memref::group_size;
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{self, CollapseShapeOp, ExpandShapeOp, Groups};

use crate::linalg::Parts;

/// Adds the patterns that move a collapse with one use below a structured op, and an expansion above one.
pub fn add_expansion_patterns(patterns: &mut Patterns) {
    patterns.add(expand_producer);
    for def in structured_ops() {
        patterns.add_for(def, 1, expand_consumer);
    }
}

fn expand_consumer(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let op = LinalgOp::wrap(op);
    let (input, source, split) = op.inputs(b).enumerate().find_map(|(input, value)| {
        let collapse: CollapseShapeOp = value.defined_by(b)?;
        value.single_use(b)?;
        let source = collapse.src(b);
        Some((input, source, Split::plan(b, op, input, &collapse.reassociation(b), shape_of(b, source))?))
    })?;
    let sizes = tensor::mixed_sizes(b, source);
    split.apply(b, &sizes, Some((input, source)));
    Some(())
}

fn expand_producer(expand: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let source = expand.src(b);
    let op = LinalgOp::defining(b, source).filter(|op| super::has_one_use(b, **op))?;
    let result = source.position(b);
    let ty = expand.result(b).ty(b);
    let shape = ty.shape(b.cx())?;
    let split = Split::plan(b, op, op.num_inputs(b) + result, &expand.reassociation(b), shape)?;
    let mut sizes = MixedList::new();
    for (listed, &size) in expand.mixed_output_shape(b).into_iter().zip(shape) {
        sizes.push(match listed {
            _ if size != DYNAMIC => mixed::index(b, size),
            FoldResult::Value(_) => listed,
            FoldResult::Attr(_) => return None,
        });
    }
    make_available(b, &sizes, *op, *expand)?;
    b.position = Position::Before(*op);
    b.location = op.location(b);
    let expanded = split.apply(b, &sizes, None).result_at(b, result);
    let expanded = tensor::cast_to(b, expanded, ty);
    b.replace_op(*expand, &[expanded]);
    Some(())
}

/// At most this many ops move up to make sizes available.
const MOST_MOVED: usize = 64;

/// Moves the ops that compute `sizes`, which `user` can use, to before `op`, if they are free to run there.
fn make_available(b: &mut Builder<'_>, sizes: &[FoldResult], op: Op, user: Op) -> Option<()> {
    let block = op.block(b)?;
    let region = op.parent_region(b)?;
    let value = |size: &FoldResult| if let FoldResult::Value(value) = *size { Some(value) } else { None };
    let mut pending: ValueList = sizes.iter().filter_map(value).collect();
    let mut late = Vec::new();
    while let Some(size) = pending.pop() {
        if size.parent_block(b) != Some(block) {
            let own = size.parent_region(b)?;
            (user.block(b) == Some(block) || own != region && own.contains(b, region)).then_some(())?;
        } else if let Some(maker) = size.defining_op(b).filter(|maker| !maker.is_before(b, op) && !late.contains(maker))
        {
            let is_free =
                maker != op && maker.regions(b).len() == 0 && maker.has_no_effects(b) && maker.is_speculatable(b);
            (is_free && late.len() < MOST_MOVED).then_some(())?;
            late.push(maker);
            pending.extend(maker.operands(b));
        }
    }
    late.sort_by(|first, second| second.is_before(b, *first).cmp(&first.is_before(b, *second)));
    late.into_iter().for_each(|maker| b.move_op(maker, Position::Before(op)));
    Some(())
}

/// How the loops of an op are split.
struct Split {
    op: LinalgOp,
    /// For each old loop, the dimensions of the expanded tensor that it becomes, if it indexes that.
    sources: SmallVec<[Option<Range<usize>>; 8]>,
    /// For each old loop, the new ones.
    loops: Groups,
}

fn loops_of(map: &AffineMap) -> impl Iterator<Item = usize> {
    map.results().iter().filter_map(|index| Some(index.as_dim()? as usize))
}

impl Split {
    /// Plans to split the loops of `op` as `groups` expand its operand at `position` to `shape`.
    fn plan(ir: &Body, op: LinalgOp, position: usize, groups: &[Range<usize>], shape: &[i64]) -> Option<Self> {
        let maps = op.maps(ir);
        let is_plain = |ty: Type| ty.as_tensor(ir).is_none_or(|tensor| tensor.encoding.is_none());
        let is_splittable = !groups.is_empty()
            && op.is_on_tensors(ir)
            && op.operands(ir).types().all(is_plain)
            && maps.iter().all(|map| map.is_projected_permutation(false));
        is_splittable.then_some(())?;
        let mut sources = SmallVec::<[Option<Range<usize>>; 8]>::from_elem(None, op.num_loops(ir));
        for (dim, group) in loops_of(maps[position]).zip(groups) {
            sources[dim] = Some(group.clone());
        }
        let collapses_to = |(dim, &size): (usize, &i64)| {
            sources[dim].clone().is_none_or(|group| group.len() == 1 || group_size(&shape[group]) == size)
        };
        let fits = |(map, operand): (&&AffineMap, Value)| loops_of(map).zip(shape_of(ir, operand)).all(collapses_to);
        maps.iter().zip(op.operands(ir)).all(fits).then_some(())?;
        let mut end = 0;
        let next = |source: &Option<Range<usize>>| {
            let start = end;
            end += source.as_ref().map_or(1, Range::len);
            start..end
        };
        let loops = sources.iter().map(next).collect();
        Some(Self { op, sources, loops })
    }

    /// Replaces the op by one with the new loops, between reshapes, and returns that. `sizes` are those of the expanded
    /// tensor, and `given` is an operand that need not be expanded, with its position.
    fn apply(&self, b: &mut Builder<'_>, sizes: &[FoldResult], given: Option<(usize, Value)>) -> Op {
        let op = self.op;
        let bounds = op.loop_bounds(b);
        let num_loops = self.loops.last().map_or(0, |last| last.end) as u32;
        let mut parts = Parts::of(b, op);
        let old_inits = parts.inits.clone();
        for (position, operand) in parts.operands_mut().enumerate() {
            operand.value = match given {
                Some((own, value)) if own == position => value,
                _ => self.expand(b, operand.value, &operand.map, sizes, &bounds),
            };
            let dims = loops_of(&operand.map).flat_map(|dim| self.loops[dim].clone());
            operand.map = AffineMap::projection(num_loops, dims.map(|dim| dim as u32));
        }
        let kinds = parts.iterators.iter().zip(&self.loops);
        parts.iterators = kinds.flat_map(|(&kind, loops)| std::iter::repeat_n(kind, loops.len())).collect();
        let new = self.build(b, &parts, sizes);
        let mut results = new.results(b).to_list();
        for (result, init) in results.iter_mut().zip(&old_inits) {
            let ty = init.value.ty(b);
            if result.ty(b) != ty {
                *result = CollapseShapeOp::emit(b, ty, *result, self.groups(&init.map));
            }
        }
        b.replace_op(*op, &results);
        new
    }

    /// Builds the new op, of the old one's kind if that can have any rank.
    fn build(&self, b: &mut Builder<'_>, parts: &Parts, sizes: &[FoldResult]) -> Op {
        let op = self.op;
        if op.is::<TransposeOp>(b) {
            let input_loops: StaticList = loops_of(&parts.inputs[0].map).map(|dim| dim as i64).collect();
            return *TransposeOp::with_body(b, parts.inputs[0].value, parts.inits[0].value, &inverse(&input_loops));
        }
        if op.is::<FillOp>(b) || op.is::<CopyOp>(b) {
            let new = tessir_core_dialects::regions::with_results(b, *op, &[parts.inits[0].value.ty(b)]);
            b.set_operands(new, &[parts.inputs[0].value, parts.inits[0].value]);
            return new;
        }
        let new = parts.build_from(b, op);
        let index_ops: SmallVec<[IndexOp; 4]> = new.index_ops(b).collect();
        for index in index_ops {
            self.join_counters(&mut b.at(Position::Before(*index)), index, sizes);
        }
        *new
    }

    /// The groups of dimensions that an operand with this map is expanded to.
    fn groups(&self, map: &AffineMap) -> Groups {
        let mut end = 0;
        let next = |dim: usize| {
            let start = end;
            end += self.loops[dim].len();
            start..end
        };
        loops_of(map).map(next).collect()
    }

    fn expand(
        &self,
        b: &mut Builder<'_>,
        value: Value,
        map: &AffineMap,
        sizes: &[FoldResult],
        bounds: &[FoldResult],
    ) -> Value {
        if loops_of(map).all(|dim| self.loops[dim].len() == 1) {
            return value;
        }
        let mut expanded = MixedList::new();
        for (own, dim) in loops_of(map).enumerate() {
            let group = self.sources[dim].clone().map_or(&bounds[dim..=dim], |group| &sizes[group]);
            match *group {
                [FoldResult::Value(_)] if shape_of(b, value)[own] == DYNAMIC => expanded.extend_from_slice(group),
                [_] => expanded.push(tensor::dim(b, value, own)),
                _ => expanded.extend_from_slice(group),
            }
        }
        let ty = tensor::with_shape(b, value.ty(b), &mixed::statics(b, &expanded));
        ExpandShapeOp::with_sizes(b, ty, value, self.groups(map), &expanded).result(b)
    }

    /// Replaces `index`, the counter of an old loop, by the row-major position in the new loops.
    fn join_counters(&self, b: &mut Builder<'_>, index: IndexOp, sizes: &[FoldResult]) {
        let dim = index.dim(b) as usize;
        let loops = self.loops[dim].clone();
        if loops == (dim..dim + 1) {
            return;
        }
        let inner: ValueList = loops.clone().skip(1).map(|dim| IndexOp::emit(b, dim as i64)).collect();
        let mut joined = FoldResult::from(IndexOp::emit(b, loops.start as i64));
        let step = AffineMap::new(2, 1, [AffineExpr::dim(0) + AffineExpr::dim(1) * AffineExpr::symbol(0)]);
        for (counter, source) in inner.into_iter().zip(self.sources[dim].clone().unwrap_or_default().skip(1)) {
            joined = composed_folded_apply(b, &step, &[counter.into(), joined, sizes[source]]);
        }
        let joined = mixed::to_value(b, joined);
        b.replace_op(*index, &[joined]);
    }
}
