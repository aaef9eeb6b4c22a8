//! `--affine-parallelize`.

use smallvec::{SmallVec, smallvec};
use tessir_core_dialects::affine::{self, ForOp, ParallelOp};
use tessir_core_dialects::arith::*;
use tessir_core_dialects::regions::{terminator_of, yielded};
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::alias::Arguments;
use super::dependence::check_parallel;
use super::loops::{bounds, counter, decline, is_on_code};
use super::touch::Aliasing;

/// Turns each `affine.for` whose iterations are independent into an `affine.parallel`.
pub static AFFINE_PARALLELIZE: PassDef = PassDef::per_body(
    "affine-parallelize",
    "Turn affine.for into affine.parallel where iterations are independent",
    run,
)
.options(&[&MAX_NESTED, &REDUCTIONS])
.builds(&[&affine::DIALECT])
.brings(crate::bounds::extensions);

static MAX_NESTED: PassOption<u32> =
    PassOption::new("max-nested", "4294967295", "The most parallel loops that may be around one another");
static REDUCTIONS: PassOption<bool> =
    PassOption::new("parallel-reductions", "false", "Also take reductions, which reorders those of floats");

/// A loop inside more ops than this is left alone, as each loop's check looks at all that it holds.
pub(super) const MAX_DEPTH: usize = 32;

/// A carried value that each iteration combines with one other.
pub(super) struct Reduced {
    pub kind: AtomicRMWKind,
    pub combiner: Op,
    /// The position of the combiner's operand that is not the carried value.
    pub term: usize,
}

/// The reduction of each value that `op` carries, if all are reductions.
pub(super) fn reductions(ir: &Body, op: ForOp) -> Option<Vec<Reduced>> {
    let kinds = [
        (AddFOp::DEF, AtomicRMWKind::AddF),
        (MulFOp::DEF, AtomicRMWKind::MulF),
        (AddIOp::DEF, AtomicRMWKind::AddI),
        (MulIOp::DEF, AtomicRMWKind::MulI),
        (AndIOp::DEF, AtomicRMWKind::AndI),
        (OrIOp::DEF, AtomicRMWKind::OrI),
        (XOrIOp::DEF, AtomicRMWKind::XOrI),
        (MinimumFOp::DEF, AtomicRMWKind::MinimumF),
        (MaximumFOp::DEF, AtomicRMWKind::MaximumF),
        (MinNumFOp::DEF, AtomicRMWKind::MinNumF),
        (MaxNumFOp::DEF, AtomicRMWKind::MaxNumF),
        (MinSIOp::DEF, AtomicRMWKind::MinS),
        (MaxSIOp::DEF, AtomicRMWKind::MaxS),
        (MinUIOp::DEF, AtomicRMWKind::MinU),
        (MaxUIOp::DEF, AtomicRMWKind::MaxU),
    ];
    let body = op.body_block(ir);
    let reduced = |(arg, next): (Value, Value)| {
        let Use { op: combiner, index } = arg.single_use(ir)?;
        let is_plain = arg.ty(ir).is_number() && !arg.ty(ir).is_index() && next.single_use(ir).is_some();
        (is_plain && next.defining_op(ir) == Some(combiner)).then_some(())?;
        let kind = kinds.iter().find(|kind| kind.0 == combiner.def(ir))?.1;
        Some(Reduced { kind, combiner, term: 1 - index })
    };
    body.args(ir).skip(1).zip(yielded(ir, body)).map(reduced).collect()
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    let loops: Vec<ForOp> = pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect();
    for op in loops {
        let ir = &*pass.ir;
        let around = op.ancestors(ir).take(MAX_DEPTH).filter(|outer| outer.is::<ParallelOp>(ir)).count();
        if around >= *pass.option(&MAX_NESTED) as usize {
            continue;
        }
        let outcome = match reductions(ir, op) {
            _ if op.ancestors(ir).nth(MAX_DEPTH).is_some() => Err("it is nested too deeply".into()),
            None => Err("it carries a value that is no reduction".into()),
            Some(reduced) if !reduced.is_empty() && !pass.option(&REDUCTIONS) => {
                Err("it carries a reduction; see the option 'parallel-reductions'".into())
            }
            Some(reduced) => {
                check_parallel(ir, *op, counter(op, ir), &aliasing).map(|()| reduced).map_err(|why| why.to_string())
            }
        };
        match outcome {
            Ok(reduced) => parallelize(&mut Builder::before(pass.cx(), pass.ir, *op), op, &reduced),
            Err(reason) => decline(pass, *op, format_args!("is not made parallel: {reason}")),
        }
    }
    Ok(())
}

fn parallelize(b: &mut Builder<'_>, op: ForOp, reduced: &[Reduced]) {
    let [lower, upper] = bounds(op, b);
    let types = op.results(b).type_list();
    let kinds: SmallVec<[AtomicRMWKind; 4]> = reduced.iter().map(|reduced| reduced.kind).collect();
    let [starts, ends] = [&lower, &upper].map(|bound| smallvec![bound.map.num_results() as i32]);
    let inputs = [lower.operands, upper.operands].concat();
    let steps = smallvec![op.step(b)];
    let new = ParallelOp::build(b, &types, &inputs, kinds, &lower.map, starts, &upper.map, ends, steps);
    let body = op.body_block(b);
    let end = terminator_of(b, body);
    // Each combiner moves out, to add the first value to what the iterations give.
    for (index, &Reduced { combiner, term, .. }) in reduced.iter().enumerate() {
        let own = combiner.operand(b, term);
        let operands = [op.inits(b).at(index), new.result_at(b, index)];
        b.set_operand(end, index, own);
        b.move_op(combiner, Position::Before(*op));
        b.set_operands(combiner, &operands);
        if combiner.is::<AddIOp>(b) || combiner.is::<MulIOp>(b) {
            let none = <IntegerOverflowFlags as Property>::make(b.cx(), IntegerOverflowFlags::NONE);
            b.set_prop(combiner, AddIOp::OVERFLOW_FLAGS, Some(none));
        }
    }
    b.erase_args(body, |position| position > 0);
    let region = new.body_region(b);
    b.move_block_to_end(body, region);
    let results: Vec<Value> = reduced.iter().map(|reduced| reduced.combiner.result_at(b, 0)).collect();
    b.replace_op(*op, &results);
}
