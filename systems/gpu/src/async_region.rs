//! `--gpu-async-region`.

use tessir_core_dialects::func;
use tessir_engine::arena::OpState;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

/// Chains the GPU ops of each block by tokens, and waits only before an op that could see their effects.
pub static GPU_ASYNC_REGION: PassDef = PassDef::per_body("gpu-async-region", "Make GPU ops asynchronous", run)
    .on(func::FuncOp::DEF)
    .builds(&[&gpu::DIALECT]);

fn run(body: &mut BodyContext<'_>) -> Result {
    let cx = body.cx();
    let ir = &mut *body.ir;
    if let Some(launch) = ir.walk().find(|op| op.is::<gpu::LaunchOp>(ir)) {
        return Err(launch.error(ir, "cannot be made asynchronous; run --gpu-kernel-outlining first"));
    }
    let mut seen = HashSet::default();
    let blocks = ir.walk().filter(|op| op.interface::<gpu::Async>(ir).is_some()).filter_map(|op| op.block(ir));
    for block in blocks.filter(|&block| seen.insert(block)).collect::<Vec<_>>() {
        let mut token = None;
        for op in block.ops(ir).collect::<Vec<_>>() {
            token = chain(&mut Builder::before(cx, ir, op), op, token);
        }
    }
    Ok(())
}

/// Orders `op` after the work that `token` stands for, and gives the token of what is still running afterwards.
fn chain(b: &mut Builder<'_>, op: Op, token: Option<Value>) -> Option<Value> {
    let ty = gpu::token(b);
    if op.interface::<gpu::Async>(b).is_none() {
        let must_wait = op.has(b, Traits::TERMINATOR) || !op.has_no_effects(b);
        return token.filter(|&token| must_wait.then(|| gpu::WaitOp::build(b, None, &[token])).is_none());
    }
    let is_wait = op.is::<gpu::WaitOp>(b);
    let token = if is_wait { token } else { token.or_else(|| gpu::WaitOp::build(b, Some(ty), &[]).async_token(b)) };
    let mut tokens = op.operand_group(b, 0).to_list();
    if let Some(token) = token.filter(|token| !tokens.contains(token)) {
        tokens.insert(0, token);
        b.set_operand_group(op, 0, &tokens);
    }
    if is_wait || gpu::Async::token(b, op).is_some() {
        return gpu::Async::token(b, op);
    }
    let def = op.def(b);
    let operands = op.operands(b).to_list();
    let mut types = op.results(b).type_list();
    let props = op.props(b).to_vec();
    types.push(ty);
    let attrs = op.attr_dict(b);
    let new = b.build(&OpState::new(def).operands(&operands).results(&types).props(&props).attrs(attrs));
    if op.attr(b, "resultSegmentSizes").is_some() {
        let sizes = Attr::i32_array(b, &[types.len() as i32 - 1, 1]);
        b.set_attr(new, "resultSegmentSizes", Some(sizes));
    }
    let mut results = new.results(b).to_list();
    let token = results.pop();
    b.replace_op(op, &results);
    token
}
