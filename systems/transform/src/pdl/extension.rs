//! The extension `transform-pdl`: finding payload ops with PDL patterns.

use tessir_engine::def::prop::SymbolPath;
use tessir_transform_dialects::pdl::PatternOp;
use tessir_transform_dialects::pdl_interp;
use tessir_transform_dialects::transform::{check_entry_point, is_transform_op};

use super::{Natives, Program};
use crate::prelude::*;

/// The extension `transform-pdl`.
pub fn extension() -> Extension {
    crate::extension("transform-pdl", &[OPS], &[&pdl_interp::DIALECT])
}

/// The rewrite that a pattern names if it is only there to match.
const NO_REWRITE: &str = "transform.dialect";

ops! { DIALECT = "transform";
    /// Applies its one transform op, which may name the patterns next to it.
    "with_pdl_patterns" WithPatternsOp(root?: OP_HANDLE) regions(body_region: OneBlock)
        "($root^ `:` type($root))? attr-dict-with-keyword $body_region" : NoTerminator + SymbolTable,
        verify_regions = verify_holder, default_dialect = "transform", implements = [ReachesOut, apply!(with_patterns)];

    /// The ops inside the root that a pattern matches.
    "pdl_match" MatchOp(root: OP_HANDLE) {pattern_name: SymbolPath} -> (matched: OP_HANDLE)
        "$pattern_name `in` $root attr-dict `:` functional-type(operands, results)",
        effects = [Read], implements = [apply!(find)];
}

fn verify_holder(op: WithPatternsOp, ir: &Scope<'_>) -> Result {
    check_entry_point(*op, ir)?;
    if let Some(outer) = op.ancestors(ir).find(|outer| outer.is::<WithPatternsOp>(ir)) {
        return Err(op.error(ir, "cannot be nested").with_note(outer.location(ir), "it is inside this op"));
    }
    match op.body_region(ir).ops(ir).filter(|inner| !inner.is::<PatternOp>(ir)).collect::<Vec<_>>()[..] {
        [only] if is_transform_op(ir, only) => Ok(()),
        _ => Err(op.error(ir, "must hold patterns and exactly one transform op")),
    }
}

fn with_patterns(op: WithPatternsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let block = op.body_region(script).entry(script).expect("the op declares one block");
    let root = op.root(script).map_or_else(|| vec![t.root().into()], |root| t.items(root).to_vec());
    t.run_block(script, block, vec![root], FailureMode::Propagate).map(drop)
}

fn find(op: MatchOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let name = op.pattern_name(script);
    let holder = op.ancestors(script).find_map(|outer| outer.cast::<WithPatternsOp>(script));
    let mut patterns = holder.into_iter().flat_map(|holder| holder.body_region(script).ops(script));
    let pattern = patterns
        .find_map(|it| it.cast::<PatternOp>(script).filter(|it| it.sym_name(script).map(Attr::symbol) == Some(name)));
    let Some(pattern) = pattern else {
        return Err(
            t.fail(format_args!("needs a 'transform.with_pdl_patterns' around it that has {}", name.display(script)))
        );
    };
    let natives = Natives::default().rewrite(NO_REWRITE, |_, _| Some(Vec::new()));
    let program = Program::of_patterns(t.cx(), &[(script, pattern)], natives)?;
    let cx = t.cx();
    t.each_address(op.root(script), |t, root| {
        for candidate in t.walk(root)? {
            let (ir, found) = t.get_mut(candidate)?;
            if program.matches(found, &mut Builder::before(cx, ir, found)) {
                t.push(op.matched(script), candidate);
            }
        }
        Ok(())
    })
}
