//! Rewrite patterns that are written in the `pdl` dialect.
//!
//! Patterns are compiled to the `pdl_interp` dialect: one function that tests an op against all of them, sharing their
//! common steps, and one for each rewrite. A [`Program`] interprets those as patterns of the greedy driver.

mod extension;
mod machine;
mod matcher;
mod program;
mod rewriter;
mod steps;

use std::path::Path;

pub use extension::extension;
pub use machine::Datum;
pub use program::{Natives, Program};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::{Op, PassContext, PassDef, Patterns, Position, Result};
use tessir_transform_dialects::pdl::PatternOp;
use tessir_transform_dialects::pdl_interp;

/// Replaces the `pdl.pattern` ops of a module by a matcher and its rewriters.
pub static CONVERT_PDL_TO_PDL_INTERP: PassDef =
    PassDef::new("convert-pdl-to-pdl-interp", "Compile PDL patterns to a matcher and its rewriters", convert)
        .on(<tessir_engine::builtin::ModuleOp as tessir_engine::OpKind>::DEF)
        .builds(&[&pdl_interp::DIALECT]);

/// Applies PDL patterns, of a file or of the module itself, until nothing changes.
pub static APPLY_PDL: PassDef = PassDef::new("apply-pdl", "Apply PDL patterns until nothing changes", apply)
    .builds(&[&pdl_interp::DIALECT])
    .options(&[&FILE]);

static FILE: PassOption<String> =
    PassOption::new("file", "", "The file with the patterns, in `pdl` or `pdl_interp`; by default the input itself");

/// A visit of a body may rewrite this often, and [`REWRITES_PER_OP`] times more for each op. Patterns that undo one
/// another would never end.
const REWRITES: usize = 1024;
const REWRITES_PER_OP: usize = 16;

fn convert(pass: &mut PassContext<'_>) -> Result {
    let ir = pass.body();
    let patterns: Vec<PatternOp> = ir.roots().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    let compiled = matcher::compile(pass.cx(), &patterns.iter().map(|&pattern| (ir, pattern)).collect::<Vec<_>>())?;
    let ir = pass.body_mut();
    ir.erase_ops(&patterns.iter().map(|pattern| **pattern).collect::<Vec<Op>>());
    let start = Position::start(ir, ir.entry().expect("a module has a block"));
    compiled.insert(ir, start, &[]);
    Ok(())
}

fn apply(pass: &mut PassContext<'_>) -> Result {
    let program = match pass.option(&FILE).as_str() {
        "" => Program::new(pass.body(), Natives::default())?,
        path => Program::new(crate::passes::read_module(pass, Path::new(path))?.body(), Natives::default())?,
    };
    let mut patterns = Patterns::new();
    program.add_to(&mut patterns);
    let outcome = pass.map_bodies(|body| {
        let owner = body.owner();
        if owner.op.is::<PatternOp>(owner.ir) || owner.op.is::<pdl_interp::FuncOp>(owner.ir) {
            return Ok(());
        }
        let mut driver = Greedy::new(&patterns);
        driver.outside = Some(body.outside());
        driver.max_rewrites = REWRITES + REWRITES_PER_OP * body.ir.live_ops().count();
        if driver.run(body.cx(), body.ir).converged {
            return Ok(());
        }
        Err(owner.op.error(owner.ir, "is still changing; some patterns undo one another, or match what they build"))
    });
    program.check().and(outcome.map(drop))
}
