//! Sizes that are numbers, parameters or values of the payload, and the ops that compute sizes and split by them.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::Values;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{DYNAMIC, Dominance};
use tessir_tensor_systems::tiling::{self, Refusable};
use tessir_transform_dialects::transform::HandleKind;

use super::syntax::ONE_TO_SAME;
use crate::prelude::*;

ops! { DIALECT = "transform";
    /// Gives two tile sizes near a target that together cover a loop exactly, and where the first gives way.
    "structured.multitile_sizes" MultiTileSizesOp(target: OP_HANDLE)
        {dimension: i64, target_size: i64, divisor: i64 = 1}
        -> (low_size: OP_HANDLE_OR_PARAM, high_size: OP_HANDLE_OR_PARAM, split_point: OP_HANDLE_OR_PARAM)
        "$target attr-dict `:` custom<OneToSame>(type($target), type($low_size), type($high_size), type($split_point))",
        verify = verify_one_type, effects = [Write],
        names = declared_names, implements = [apply!(multi_sizes)];

    /// Gives falling tile sizes that cover a loop exactly, and the iterations that go in tiles of each.
    "structured.continuous_tile_sizes" ContinuousTileSizesOp(target: OP_HANDLE) {dimension: i64, target_size: i64}
        -> (tile_sizes: OP_HANDLE_OR_PARAM, chunk_sizes: OP_HANDLE_OR_PARAM)
        "$target attr-dict `:` custom<OneToSame>(type($target), type($tile_sizes), type($chunk_sizes))",
        verify = verify_continuous, effects = [Write],
        names = declared_names, implements = [apply!(continuous_sizes)];

    /// Splits each op in two along a loop or, if `multiway`, one op into a part for each size.
    "structured.split" SplitOp(target: OP_HANDLE, dynamic_chunk_sizes?: OP_HANDLE_OR_PARAM)
        {dimension: i64, static_chunk_sizes: i64, multiway: Flag} -> (split_list: OP_HANDLE),
        parse = parse_split, print = print_split, verify = verify_split,
        effects = [Free(target), Write], implements = [apply!(split)];
}

/// A size as a script gives it.
#[derive(Clone, Copy)]
pub(super) enum Size {
    Number(i64),
    /// The result of this op of the payload.
    Computed(Address),
}

/// The sizes that `handle` lists.
pub(super) fn listed(t: &Interpreter<'_>, handle: Value) -> Applied<Vec<Size>> {
    let mut sizes: Vec<Size> = t.integers(handle)?.into_iter().map(Size::Number).collect();
    for address in t.ops(handle) {
        let (ir, op) = t.get(address)?;
        if !op.results(ir).types().eq([Type::INDEX]) {
            return Err(t.refuse_at(address, "needs each size to come from an op with one result, an index"));
        }
        sizes.push(op.result_at(ir, 0).constant_i64(ir).map_or(Size::Computed(address), Size::Number));
    }
    Ok(sizes)
}

/// A list of sizes for each target of an op.
pub(super) struct SizeLists(Vec<Vec<Size>>);

impl SizeLists {
    /// Reads a list with a handle for each dynamic entry. That has one size for all ops of `target`, or one for each.
    pub(super) fn new(t: &Interpreter<'_>, target: Value, statics: &[i64], mut handles: Values<'_>) -> Applied<Self> {
        let count = t.items(target).len();
        let mut entries = Vec::new();
        for &number in statics {
            let handle = (number == DYNAMIC).then(|| handles.next()).flatten();
            let sizes = handle.map_or(Ok(vec![Size::Number(number)]), |handle| listed(t, handle))?;
            if sizes.len() != 1 && sizes.len() != count {
                return Err(t.refuse(format_args!("has a handle with {} sizes for {count} ops", sizes.len())));
            }
            entries.push(sizes);
        }
        Ok(Self(entries))
    }

    /// One list for all targets, from one handle.
    pub(super) fn packed(t: &Interpreter<'_>, handle: Value) -> Applied<Self> {
        Ok(Self(listed(t, handle)?.into_iter().map(|size| vec![size]).collect()))
    }

    /// The list for the next target, which is `op`.
    pub(super) fn at(&self, position: usize, ir: &Body, op: Op) -> Refusable<MixedList> {
        self.0.iter().map(|sizes| sizes[position.min(sizes.len() - 1)].before(ir, op)).collect()
    }

    /// As [`Interpreter::each`], with the list for each target.
    pub(super) fn each<P: crate::Produced>(
        &self,
        t: &mut Interpreter<'_>,
        target: Value,
        results: Values<'_>,
        mut work: impl FnMut(Op, &mut Builder<'_>, MixedList) -> Refusable<P>,
    ) -> Applied {
        let mut position = 0;
        t.each(target, results, |op, b| {
            position += 1;
            let sizes = self.at(position - 1, b, op)?;
            work(op, b, sizes)
        })
    }
}

impl Size {
    /// The size as an operand for what is built before `op`.
    fn before(self, ir: &Body, op: Op) -> Refusable<FoldResult> {
        let address = match self {
            Self::Number(number) => return Ok(mixed::index(ir, number)),
            Self::Computed(address) => address,
        };
        let found = (address.body() == ir.key()).then(|| address.get(ir).ok()).flatten();
        let is_ready =
            |source: &Op| match std::iter::once(op).chain(op.ancestors(ir)).find(|it| it.block(ir) == source.block(ir))
            {
                Some(user) => source.is_before(ir, user),
                None => Dominance::new(ir).value_dominates(ir, source.result_at(ir, 0), op, false),
            };
        let source = found.map(|(_, source)| source).filter(is_ready);
        source.map(|source| source.result_at(ir, 0).into()).ok_or_else(|| "a size is not computed before it".into())
    }
}

/// Checks that `op` has a handle for each dynamic entry of a list.
pub(super) fn verify_list(ir: &Body, op: Op, name: &str, statics: &[i64], handles: Values<'_>) -> Result {
    mixed::verify(ir, op, name, statics.len(), statics, handles.len())
}

fn verify_one_type(op: Op, ir: &Scope<'_>) -> Result {
    let first = op.result_at(ir, 0).ty(ir);
    match op.results(ir).types().all(|ty| ty == first) {
        true => Ok(()),
        false => Err(op.error(ir, "needs one type for all its results")),
    }
}

fn verify_continuous(op: ContinuousTileSizesOp, ir: &Scope<'_>) -> Result {
    if op.dimension(ir) < 0 || op.target_size(ir) < 0 {
        return Err(op.error(ir, "cannot have a negative dimension or target size"));
    }
    verify_one_type(*op, ir)
}

/// Gives each result of `op` the sizes that `compute` builds for it: as parameters, or as the ops that give them.
fn give_sizes(
    op: Op,
    script: &Body,
    t: &mut Interpreter<'_>,
    dimension: i64,
    compute: impl Fn(&mut Builder<'_>, Op, usize) -> Refusable<Vec<MixedList>>,
) -> Applied {
    let wants_numbers = HandleKind::of(script, op.result_at(script, 0).ty(script)) == Some(HandleKind::Param);
    t.each(op.operand(script, 0), op.results(script), |target, b| {
        if wants_numbers && tiling::static_extent(b, target, dimension as usize).is_none() {
            return Err(format!("it has no static loop {dimension}, which parameters need"));
        }
        let lists = compute(b, target, dimension as usize)?;
        let mut item = |size: FoldResult| match size.as_i64(b).filter(|_| wants_numbers) {
            Some(number) => Item::Param(Attr::int(b, Type::I64, number)),
            None => {
                let mut value = mixed::to_value(b, size);
                if value.defining_op(b).is_none_or(|source| source.results(b).len() != 1) {
                    let identity = tessir_engine::math::AffineMap::identity(1);
                    value = tessir_core_dialects::affine::ApplyOp::emit(b, &[value], &identity);
                }
                Item::Op(b.address(value.defining_op(b).expect("an op gives it")))
            }
        };
        Ok(lists.into_iter().map(|list| list.into_iter().map(&mut item).collect()).collect::<Vec<Vec<Item>>>())
    })
}

fn multi_sizes(op: MultiTileSizesOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    give_sizes(*op, script, t, op.dimension(script), |b, target, dim| {
        let sizes = tiling::multi_sizes(b, target, dim, op.target_size(script), op.divisor(script))?;
        Ok([sizes.low, sizes.high, sizes.split_point].map(|size| MixedList::from_elem(size, 1)).into())
    })
}

fn continuous_sizes(op: ContinuousTileSizesOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.single_op(op.target(script))?;
    give_sizes(*op, script, t, op.dimension(script), |b, target, dim| {
        let all = tiling::continuous_sizes(b, target, dim, op.target_size(script))?;
        Ok(vec![all.sizes, all.chunks])
    })
}

fn parse_split(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let target = p.operand()?;
    p.expect_keyword("after")?;
    let dynamic = p.at_operand().then(|| p.operand()).transpose()?;
    let point = if dynamic.is_some() { DYNAMIC } else { p.integer()? };
    op.set(SplitOp::STATIC_CHUNK_SIZES, Attr::int(p, Type::I64, point));
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    p.add_operands(op, &[target], ty)?;
    op.results.push(ty);
    if let Some(dynamic) = dynamic {
        p.expect(TokenKind::Comma)?;
        let ty = p.ty()?;
        p.add_operands(op, &[dynamic], ty)?;
    }
    Ok(())
}

fn print_split(op: SplitOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.target(ir));
    p.str(" after ");
    match op.dynamic_chunk_sizes(ir) {
        Some(handle) => p.value(handle),
        None => p.int(op.static_chunk_sizes(ir)),
    }
    p.char(b' ');
    p.op_attrs(*op, &[SplitOp::STATIC_CHUNK_SIZES]);
    p.str(" : ");
    p.list(op.operands(ir).types(), |p, ty| p.ty(ty));
}

fn verify_split(op: SplitOp, ir: &Scope<'_>) -> Result {
    match (op.static_chunk_sizes(ir) == DYNAMIC) == op.dynamic_chunk_sizes(ir).is_some() {
        true => Ok(()),
        false => Err(op.error(ir, "needs either a static or a dynamic point to split at")),
    }
}

fn split(op: SplitOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let target = op.target(script);
    let dim = op.dimension(script) as usize;
    let handles = op.operands(script).slice(1..);
    if op.multiway(script) {
        t.single_op(target)?;
        let chunks = match op.dynamic_chunk_sizes(script) {
            Some(handle) => SizeLists::packed(t, handle)?,
            None => SizeLists::new(t, target, &[op.static_chunk_sizes(script)], handles)?,
        };
        return chunks.each(t, target, op.results(script), |whole, b, chunks| {
            let mut parts = Vec::new();
            let mut rest = Some(whole);
            for chunk in chunks {
                let Some(whole) = rest else { break };
                let (head, tail) = tiling::split(&mut b.at(Position::Before(whole)), whole, dim, chunk)?;
                parts.push(head);
                rest = tail;
            }
            parts.extend(rest);
            Ok([parts])
        });
    }
    let mut tails = Vec::new();
    let points = SizeLists::new(t, target, &[op.static_chunk_sizes(script)], handles)?;
    points.each(t, target, op.results(script), |whole, b, point| {
        let (head, tail) = tiling::split(b, whole, dim, point[0])?;
        tails.extend(tail.map(|tail| b.address(tail)));
        Ok(head)
    })?;
    if !tails.is_empty() && tails.len() != t.items(op.split_list(script)).len() {
        return Err(t.refuse("gives a second part for only some of its targets"));
    }
    tails.into_iter().for_each(|tail| t.push(op.split_list(script), tail));
    Ok(())
}
