//! The extension that lets `--inline` work on the `llvm` dialect. It refuses whatever a plain copy would not preserve.

use tessir_engine::arena::OpRef;
use tessir_engine::interfaces::CallSite;
use tessir_engine::{Attr, Body, Extension, Inline, Op, OpKind};
use tessir_llvm_dialects::dlti::DataLayout;
use tessir_llvm_dialects::llvm::*;

/// The extension `llvm-inliner`.
pub fn inliner_extension() -> Extension {
    Extension::new(INLINER).needs(&[&DIALECT]).run(|changes| {
        changes.attach(&DIALECT, RULES);
        Ok(())
    })
}

const RULES: Inline = Inline {
    replaces_call,
    accepts: |site| site.parent.op.is::<FuncOp>(site.parent.ir),
    copies: |site, op| can_copy(site.callee_body(), op),
    allocates_stack: |ir, op| op.is::<AllocaOp>(ir),
    stack_bytes,
    branch: Some(|b, values, block| _ = BrOp::build(b, values, block)),
};

fn stack_bytes(ir: &Body, op: Op) -> Option<u64> {
    let op = AllocaOp::wrap(op);
    let count = u64::try_from(op.array_size(ir).constant_i64(ir)?).ok()?;
    Some(DataLayout::default().size(ir, op.elem_type(ir))?.saturating_mul(count))
}

/// The properties that change how a function's code is generated, so that caller and callee must agree on them.
const SHARED: &[usize] = &[
    FuncOp::GARBAGE_COLLECTOR,
    FuncOp::TARGET_CPU,
    FuncOp::TARGET_FEATURES,
    FuncOp::ARM_STREAMING,
    FuncOp::ARM_LOCALLY_STREAMING,
    FuncOp::ARM_NEW_ZA,
    FuncOp::DENORMAL_FP_MATH,
    FuncOp::DENORMAL_FP_MATH_F32,
    FuncOp::NO_INFS_FP_MATH,
    FuncOp::NO_NANS_FP_MATH,
    FuncOp::NO_SIGNED_ZEROS_FP_MATH,
];

/// The starts of the names of the intrinsics that ask about the function that they are in.
const ABOUT_FRAME: &[&str] = &[
    "llvm.intr.coro.",
    "llvm.intr.vastart",
    "llvm.coro.",
    "llvm.va_start",
    "llvm.returnaddress",
    "llvm.addressofreturnaddress",
    "llvm.frameaddress",
    "llvm.localescape",
    "llvm.eh.sjlj.setjmp",
];

fn replaces_call(site: &CallSite<'_>) -> bool {
    let OpRef { ir, op: call } = site.call;
    let OpRef { ir: outer, op: callee } = site.callee;
    let Some((call, callee)) = call.cast::<CallOp>(ir).zip(callee.cast::<FuncOp>(outer)) else { return false };
    let caller = Some(site.parent).filter(|parent| parent.op.is::<FuncOp>(parent.ir));
    !call.no_inline(ir)
        && call.tail_call(ir) != TailCallKind::MustTail
        && call.op_bundle_sizes(ir).is_empty()
        && !callee.no_inline(outer)
        && !callee.function_type(outer).variadic
        && callee.personality(outer).is_none()
        && !has_own_memory(ir, call.arg_attrs(ir))
        && SHARED
            .iter()
            .all(|&slot| callee.prop(outer, slot) == caller.and_then(|caller| caller.op.prop(caller.ir, slot)))
}

fn can_copy(ir: &Body, op: Op) -> bool {
    let name = op.cast::<CallIntrinsicOp>(ir).map_or(op.def(ir).name().as_bytes(), |call| call.intrin(ir).bytes(ir));
    // A scope holds for one call, so two copies would wrongly promise not to alias each other.
    let is_scope = |attr: Attr| {
        AliasScope::of(ir, attr.as_array(ir).and_then(|list| list.first().copied()).unwrap_or(attr)).is_some()
    };
    // A loop's own locations would still be in the callee.
    let is_located = |attr: Attr| {
        LoopAnnotation::of(ir, attr).is_some_and(|hints| hints.start_loc(ir).or(hints.end_loc(ir)).is_some())
    };
    // A tail call promises not to touch its caller's stack, which would now hold more.
    let is_tail = |call: CallOp| matches!(call.tail_call(ir), TailCallKind::Tail | TailCallKind::MustTail);
    op.def(ir) != BlockTagOp::DEF
        && !ABOUT_FRAME.iter().any(|start| name.starts_with(start.as_bytes()))
        && !op.props(ir).iter().flatten().any(|&prop| is_scope(prop) || is_located(prop))
        && !op.cast::<CallOp>(ir).is_some_and(is_tail)
        && !op.cast::<AllocaOp>(ir).is_some_and(|alloca| alloca.inalloca(ir))
}
