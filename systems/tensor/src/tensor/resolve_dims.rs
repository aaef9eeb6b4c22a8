//! The passes that read sizes from the operands of an op in place of its results.

use std::sync::LazyLock;

use tessir_core_dialects::mixed::{self, StaticList};
use tessir_core_dialects::promises::HasResultShapes;
use tessir_core_dialects::regions::with_results;
use tessir_core_dialects::scf::ForallOp;
use tessir_core_dialects::{affine, memref};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{self, ConcatOp, DimOp, PadOp};

use super::{ResultShapes, promised, result_size, result_sizes};

/// `--resolve-shaped-type-result-dims`.
pub static RESOLVE_SHAPED_TYPE_RESULT_DIMS: PassDef =
    PassDef::per_body("resolve-shaped-type-result-dims", "Compute the sizes of results from operands", resolve)
        .options(&[&ERROR_ON_LIMIT])
        .builds(BUILT);

/// `--resolve-ranked-shaped-type-result-dims`. Only ranked results have [`ResultShapes`], so the two passes are one.
pub static RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS: PassDef = PassDef::per_body(
    "resolve-ranked-shaped-type-result-dims",
    "Compute the sizes of ranked results from operands",
    resolve,
)
.options(&[&ERROR_ON_LIMIT])
.builds(BUILT);

/// `--reify-result-shapes`.
pub static REIFY_RESULT_SHAPES: PassDef =
    PassDef::per_body("reify-result-shapes", "Put the constant sizes of pads and concatenations in their types", reify)
        .builds(BUILT);

static BUILT: &[&DialectDef] = &[&affine::DIALECT, &memref::DIALECT, &tensor::DIALECT];

static ERROR_ON_LIMIT: PassOption<bool> =
    PassOption::new("error-on-pattern-iteration-limit", "true", "Fail if the rewrites do not come to an end");

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    add_dim_patterns(&mut patterns);
    patterns
});

/// Adds the patterns that replace a `tensor.dim` or `memref.dim` by what [`ResultShapes`] builds.
pub fn add_dim_patterns(patterns: &mut Patterns) {
    patterns.add_for(memref::DimOp::DEF, 1, dim_of_result).add_for(DimOp::DEF, 1, dim_of_result).add(dim_of_shared);
    patterns.add(dim_of_view);
}

fn dim_of_view(op: memref::DimOp, b: &mut Builder<'_>) -> Option<()> {
    let (view, dim) = size_read(b, *op)?;
    if let Some(aligned) = view.defined_by::<memref::AssumeAlignmentOp>(b) {
        let source = Some(aligned.memref(b)).filter(|&source| source != view)?;
        b.set_operand(*op, memref::DimOp::SOURCE, source);
    } else {
        let size = *view.defined_by::<memref::ExpandShapeOp>(b)?.mixed_output_shape(b).get(dim)?;
        let size = mixed::to_value(b, size);
        b.replace_op(*op, &[size]);
    }
    Some(())
}

fn is_dim(ir: &Body, op: Op) -> bool {
    op.is::<DimOp>(ir) || op.is::<memref::DimOp>(ir)
}

/// The result and the constant dimension that the `dim` op reads.
fn size_read(ir: &Body, op: Op) -> Option<(Value, usize)> {
    let source = op.operand(ir, DimOp::SOURCE);
    let dim = usize::try_from(op.operand(ir, DimOp::INDEX).constant_i64(ir)?).ok()?;
    // In a graph region, an op can be its own operand.
    source.defining_op(ir).filter(|maker| maker.block(ir) != op.block(ir) || maker.is_before(ir, op))?;
    Some((source, dim))
}

/// If a body reads many sizes, builds each once, before the op whose result has it. Call it before the patterns of
/// [`add_dim_patterns`], which trace every `dim` op on its own and so take quadratic time on a long chain.
pub fn resolve_shared_dims(cx: &Context, ir: &mut Body) {
    const FEW: usize = 64;
    let mut pending: Vec<Op> = ir.walk().filter(|&op| is_dim(ir, op)).collect();
    if pending.len() <= FEW {
        return;
    }
    pending.reverse();
    let mut built = HashMap::<(Value, usize), Value>::default();
    let mut replaced = HashMap::<Value, Value>::default();
    while let Some(op) = pending.pop() {
        let Some((source, dim)) = size_read(ir, op) else { continue };
        let known = built.get(&(source, dim)).map(|&size| latest(&mut replaced, size));
        let size = known.or_else(|| {
            let maker = source.defining_op(ir)?;
            let before = maker.prev(ir);
            let b = &mut Builder::before(cx, ir, maker);
            let size = result_size(b, source, dim)?;
            let size = mixed::to_value(b, size);
            let new = std::iter::successors(maker.prev(b), |new| new.prev(b)).take_while(|&new| Some(new) != before);
            pending.extend(new.filter(|&new| is_dim(b, new)));
            built.insert((source, dim), size);
            Some(size)
        });
        if let Some(size) = size.filter(|&size| size != op.result_at(ir, 0)) {
            replaced.insert(op.result_at(ir, 0), size);
            ir.replace_op(op, &[size]);
        }
    }
}

/// What `value` has been replaced by in the end. It shortens the way there.
fn latest(replaced: &mut HashMap<Value, Value>, mut value: Value) -> Value {
    while let Some(&next) = replaced.get(&value) {
        let skipped = replaced.get(&next).copied().unwrap_or(next);
        replaced.insert(value, skipped);
        value = skipped;
    }
    value
}

fn dim_of_result(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (source, dim) = size_read(b, op)?;
    let size = result_size(b, source, dim)?;
    let size = mixed::to_value(b, size);
    b.replace_op(op, &[size]);
    Some(())
}

/// A shared output of `scf.forall` keeps the sizes that it starts with.
fn dim_of_shared(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let shared = op.source(b);
    let forall: ForallOp = shared.owner_block(b)?.parent(b)?.cast(b)?;
    let output = forall.outputs(b).at(shared.position(b) - forall.rank(b));
    b.set_operand(*op, DimOp::SOURCE, output);
    Some(())
}

fn resolve(pass: &mut BodyContext<'_>) -> Result {
    let ir = &*pass.ir;
    for op in ir.walk().filter(|&op| is_dim(ir, op)) {
        if let Some(maker) = op.operand(ir, DimOp::SOURCE).defining_op(ir) {
            promised::<ResultShapes, HasResultShapes>(ir, maker)?;
        }
    }
    resolve_shared_dims(pass.cx(), pass.ir);
    if Greedy::new(&PATTERNS).run(pass.cx(), pass.ir).converged || !pass.option(&ERROR_ON_LIMIT) {
        return Ok(());
    }
    let owner = pass.owner();
    Err(owner.op.error(owner.ir, "still had sizes to resolve at the last iteration"))
}

fn reify(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let ops: Vec<Op> = ir.walk_post_order().filter(|op| op.is::<PadOp>(ir) || op.is::<ConcatOp>(ir)).collect();
    for op in ops {
        let b = &mut Builder::before(cx, ir, op);
        let result = op.result_at(b, 0);
        let Some(sizes) = result_sizes(b, result)? else { continue };
        let known = sizes.iter().map(|size| size.as_i64(b).filter(|&size| size >= 0).unwrap_or(DYNAMIC));
        let old = result.ty(b);
        let new = tensor::with_shape(cx, old, &known.collect::<StaticList>());
        if new != old {
            let sharp = with_results(b, op, &[new]).result_at(b, 0);
            let cast = tensor::CastOp::emit(b, old, sharp);
            b.replace_op(op, &[cast]);
        }
    }
    Ok(())
}
