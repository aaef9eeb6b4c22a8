//! `--arith-emulate-wide-int` and `--memref-emulate-wide-int`.
//!
//! An integer of twice the supported width becomes a vector of its low and its high half. While a function is
//! rewritten, casts stand between the two forms. Those that are left, around ops that keep the wide type, become
//! shifts and truncations.

pub(super) mod halves;
mod ops;

use tessir_core_dialects::func::{self, CallOp, FuncOp, ReturnOp};
use tessir_core_dialects::{arith, memref};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_vector_dialects::vector;

use self::halves::Halver;
use crate::memref::retype;

/// Computes with integers of twice the supported width in halves, and passes them between functions so.
pub static ARITH_EMULATE_WIDE_INT: PassDef =
    PassDef::new("arith-emulate-wide-int", "Compute with integers of 2N bits as pairs of N bits", |pass| {
        run(pass, false)
    })
    .options(&[&WIDEST])
    .builds(&[&arith::DIALECT, &vector::DIALECT]);

/// As [`ARITH_EMULATE_WIDE_INT`], and also keeps them in memory so.
pub static MEMREF_EMULATE_WIDE_INT: PassDef =
    PassDef::new("memref-emulate-wide-int", "Also store integers of 2N bits as pairs of N bits", |pass| {
        run(pass, true)
    })
    .options(&[&WIDEST])
    .builds(&[&arith::DIALECT, &vector::DIALECT]);

static WIDEST: PassOption<Width> = PassOption::new("widest-int-supported", "32", "The widest integers of the target");

struct Width(u32);

impl OptionValue for Width {
    fn parse(text: &str) -> Result<Self, String> {
        let is_valid = |width: &u32| width.is_power_of_two() && (2..=Type::MAX_INT_WIDTH / 2).contains(width);
        text.parse().ok().filter(is_valid).map(Self).ok_or_else(|| "a power of two, from 2 to 4194304".into())
    }
}

fn is_access(ir: &Body, op: Op) -> bool {
    let moves_memref = || op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 0)).ty(ir).is_memref(ir);
    (op.is::<memref::LoadOp>(ir) || op.is::<memref::StoreOp>(ir)) && !moves_memref()
}

fn run(pass: &mut PassContext<'_>, in_memory: bool) -> Result {
    let cx = pass.cx();
    let mut halver = Halver::new(pass.option(&WIDEST).0);
    let stored = |ty: Type| {
        let memref = ty.as_memref(cx).filter(|_| in_memory)?;
        Some(Type::memref(
            cx,
            memref.shape,
            halver.packed_type(cx, memref.element)?,
            memref.layout,
            memref.memory_space,
        ))
    };
    let (functions, mut remarks) = retype::plan(pass.body(), stored, is_access);
    let ir = pass.body_mut();
    // A function keeps its signature if it is defined elsewhere, or is reached other than by these functions' calls.
    let mut converted: HashSet<Ident> = ir
        .walk()
        .filter_map(|op| op.cast::<FuncOp>(ir).filter(|op| op.body(ir).entry().is_some()))
        .map(|op| op.sym_name(ir))
        .collect();
    let bodies: HashSet<*const Body> = functions.iter().map(|own| std::ptr::from_ref(own.function.body(ir))).collect();
    ir.walk_nested(&mut |body, op| {
        if let Some(address) = op.cast::<func::ConstantOp>(body) {
            converted.remove(&address.value(body));
        } else if let Some(call) = op.cast::<CallOp>(body).filter(|_| !bodies.contains(&std::ptr::from_ref(body))) {
            converted.remove(&call.callee(body));
        }
    });
    for retyped in functions {
        let has_new_signature = converted.contains(&retyped.function.sym_name(ir));
        retyped.apply(cx, ir);
        if has_new_signature {
            retype::convert_signature(cx, ir, retyped.function, |ty| halver.packed_type(cx, ty).unwrap_or(ty));
        }
        let body = retyped.function.body_mut(ir);
        let Some(first) = body.entry().and_then(|entry| entry.first(body)) else { continue };
        let all: Vec<Op> = body.walk().collect();
        let b = &mut Builder::before(cx, body, first);
        for argument in b.entry().filter(|_| has_new_signature).map(|entry| entry.args(b).to_list()).unwrap_or_default()
        {
            halver.adopt(b, argument);
        }
        for op in all {
            let b = &mut Builder::before(cx, body, op);
            let is_wide = |value: Value| halver.packed_type(cx, value.ty(b)).is_some();
            if !op.operands(b).chain(op.results(b)).any(is_wide) || super::is_prescribed(b, op) {
                continue;
            }
            let passes_on = op.is::<ReturnOp>(b) && has_new_signature
                || op.cast::<CallOp>(b).is_some_and(|call| converted.contains(&call.callee(b)))
                || is_access(b, op) && op.operands(b).types().any(|ty| retyped.types.values().any(|&new| new == ty));
            if passes_on {
                halver.repack(b, op);
            } else if halver.lower(b, op).is_none() {
                remarks.push(op.remark(b, "keeps its wide integers: it has no form that works on halves"));
            }
        }
        halver.finish(cx, body);
    }
    remarks.into_iter().for_each(|remark| pass.report(remark));
    Ok(())
}
