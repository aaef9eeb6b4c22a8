//! `--linalg-detensorize`: computes with scalars in place of tensors of rank 0.

use tessir_core_dialects::cf;
use tessir_core_dialects::regions::inline_yielding;
use tessir_engine::arena::ValueList;
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{GenericOp, LinalgOp};
use tessir_tensor_dialects::tensor::{self, ExtractOp, FromElementsOp};

/// `--linalg-detensorize`.
pub static LINALG_DETENSORIZE: PassDef =
    PassDef::per_body("linalg-detensorize", "Use scalars for the tensors of rank 0 that are tied to branches", run)
        .options(&[&AGGRESSIVE])
        .builds(&[&tensor::DIALECT]);

static AGGRESSIVE: PassOption<bool> =
    PassOption::new("aggressive-mode", "false", "Do so for all tensors of rank 0, whatever they are tied to");

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let needed = (!*pass.option(&AGGRESSIVE)).then(|| feeding_branches(pass.ir));
    let is_chosen = |value: Value| needed.as_ref().is_none_or(|needed| needed.contains(&value));
    let ir = &mut *pass.ir;
    let is_wanted = |op: &GenericOp| is_scalar_op(ir, *op) && op.results(ir).any(is_chosen);
    let ops: Vec<GenericOp> = ir.walk_post_order().filter_map(|op| op.cast(ir)).filter(is_wanted).collect();
    let args = ir.roots().flat_map(|region| region.blocks(ir).skip(1)).flat_map(|block| block.args(ir));
    let args: Vec<Value> = args.filter(|&arg| holds_one(ir, arg) && is_chosen(arg)).collect();
    for arg in args {
        detensorize_arg(cx, ir, arg);
    }
    for op in ops {
        detensorize(&mut Builder::before(cx, ir, *op), op);
    }
    Greedy::new(&Patterns::new()).run(cx, ir);
    Ok(())
}

fn holds_one(ir: &Body, value: Value) -> bool {
    value.ty(ir).as_tensor(ir).is_some_and(|tensor| tensor.shape.is_empty())
}

fn is_scalar_op(ir: &Body, op: GenericOp) -> bool {
    op.operands(ir).all(|operand| holds_one(ir, operand))
}

/// The operands that branches pass to `arg`, unless some branch does not tell.
fn sources(ir: &Body, arg: Value) -> Option<Vec<Use>> {
    let block = arg.owner_block(ir).filter(|block| !block.is_entry(ir))?;
    let from_end = block.args(ir).len() - arg.position(ir);
    let source = |edge: Use| {
        let passed = (edge.op.interface::<Branch>(ir)?.operands)(ir, edge.op, edge.index);
        (from_end <= passed.len()).then(|| Use { op: edge.op, index: passed.end - from_end })
    };
    block.uses(ir).map(source).collect()
}

/// The argument that a branch passes an operand to.
fn receiver(ir: &Body, used: Use) -> Option<Value> {
    let branch = used.op.interface::<Branch>(ir)?;
    used.op.successors(ir).enumerate().find_map(|(edge, block)| {
        let passed = (branch.operands)(ir, used.op, edge);
        passed.contains(&used.index).then(|| block.arg(ir, block.args(ir).len() - (passed.end - used.index)))
    })
}

/// The values that branches use, those that they come from through scalars and tensors of rank 0, and all that is
/// computed from any of these.
fn feeding_branches(ir: &Body) -> HashSet<Value> {
    let branches = ir.walk().filter(|op| op.is::<cf::CondBranchOp>(ir) || op.is::<cf::BranchOp>(ir));
    let mut pending: Vec<Value> = branches.flat_map(|branch| branch.operands(ir)).collect();
    let mut found = HashSet::default();
    while let Some(value) = pending.pop() {
        if !found.insert(value) {
            continue;
        }
        for used in value.uses(ir) {
            pending.extend(used.op.results(ir));
            pending.extend(receiver(ir, used));
        }
        let Some(op) = value.defining_op(ir) else {
            pending.extend(sources(ir, value).into_iter().flatten().map(|used| used.op.operand(ir, used.index)));
            continue;
        };
        match op.cast::<GenericOp>(ir) {
            Some(generic) if is_scalar_op(ir, generic) => pending.extend(generic.inputs(ir)),
            None if op.results(ir).types().all(|ty| ty.is_integer() || ty.is_float()) => {
                pending.extend(op.operands(ir))
            }
            _ => {}
        }
    }
    found
}

/// Has the branches to the block of `arg` pass its one element.
fn detensorize_arg(cx: &Context, ir: &mut Body, arg: Value) {
    let Some((block, sources)) = arg.owner_block(ir).zip(sources(ir, arg)) else { return };
    let ty = arg.ty(ir);
    let start = Position::start(ir, block);
    let location = arg.location(ir);
    ir.set_type(arg, ty.element_or_self(cx));
    let wrap = FromElementsOp::build(&mut Builder::new(cx, ir, start, location), ty, &[arg]);
    let wrapped = wrap.result(ir);
    ir.replace_uses_if(arg, wrapped, |_, used| used.op != *wrap);
    for Use { op, index } in sources {
        let tensor = op.operand(ir, index);
        let element = ExtractOp::emit(&mut Builder::before(cx, ir, op), tensor, &[]);
        ir.set_operand(op, index, element);
    }
}

/// Replaces `op`, whose operands are all of rank 0, by its body.
fn detensorize(b: &mut Builder<'_>, op: GenericOp) {
    let operands = op.operands(b).to_list();
    let elements: ValueList = operands.into_iter().map(|operand| ExtractOp::emit(b, operand, &[])).collect();
    let payload = LinalgOp::wrap(op).payload(b);
    let yielded = inline_yielding(b, payload, Position::Before(*op), &elements);
    let types = op.results(b).type_list();
    let results: ValueList =
        yielded.into_iter().zip(types).map(|(value, ty)| FromElementsOp::emit(b, ty, &[value])).collect();
    b.replace_op(*op, &results);
}
