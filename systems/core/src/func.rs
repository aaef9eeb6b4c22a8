//! The extension that lets `--inline` work on the `func` dialect.

use tessir_core_dialects::{cf, func};
use tessir_engine::interfaces::CallSite;
use tessir_engine::{Extension, Inline};

/// The extension `func-inliner`. It loads `cf`, whose branches stand for the returns of an inlined function.
pub fn inliner_extension() -> Extension {
    Extension::new(func::INLINER).needs(&[&func::DIALECT]).run(|changes| {
        changes.load(&cf::DIALECT).attach(&func::DIALECT, RULES);
        Ok(())
    })
}

const RULES: Inline = Inline {
    replaces_call,
    // The caller copies the descriptor of an unranked result to its own stack.
    allocates_stack: |ir, op| op.results(ir).types().any(|ty| ty.is_memref(ir) && ty.as_memref(ir).is_none()),
    branch: Some(|b, values, block| _ = cf::BranchOp::build(b, values, block)),
    ..Inline::ALWAYS
};

fn replaces_call(CallSite { call, callee, .. }: &CallSite<'_>) -> bool {
    !call.op.cast::<func::CallOp>(call.ir).is_some_and(|op| op.no_inline(call.ir))
        && !callee.op.cast::<func::FuncOp>(callee.ir).is_some_and(|op| op.no_inline(callee.ir))
}
