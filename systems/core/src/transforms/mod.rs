//! Passes that know ops only through traits and interfaces, and so work on any dialect.

mod canonicalize;
mod cse;
mod dead_values;
mod inline;
mod licm;
mod mem2reg;
mod reconcile;
mod runtime_checks;
mod sccp;
mod sink;
mod sroa;
mod strip_debuginfo;
mod symbols;

pub use canonicalize::CANONICALIZE;
pub use cse::CSE;
pub use dead_values::REMOVE_DEAD_VALUES;
pub use inline::INLINE;
pub use licm::{LOOP_INVARIANT_CODE_MOTION, hoist_invariant_ops};
pub use mem2reg::MEM2REG;
pub use reconcile::RECONCILE_UNREALIZED_CASTS;
pub use runtime_checks::GENERATE_RUNTIME_VERIFICATION;
pub use sccp::SCCP;
pub use sink::CONTROL_FLOW_SINK;
pub use sroa::SROA;
pub use strip_debuginfo::STRIP_DEBUGINFO;
pub use symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE};
use tessir_engine::{Body, Interface, Op, Result};

/// The ops of `ir` that have the interface `I`, in source order. It is an error if one is only promised to get it.
fn ops_with<I: Interface>(ir: &Body) -> Result<Vec<Op>> {
    let has_it = |op: Op| match ir.view().promised_interface::<I>(op.def(ir)) {
        Ok(found) => found.map(|_| Ok(op)),
        Err(unkept) => Some(Err(op.error(ir, format_args!("cannot be transformed: {unkept}")))),
    };
    ir.walk().filter(|op| op.is_registered(ir)).filter_map(has_it).collect()
}
