//! How the ops of the `transform` dialect itself apply.

mod control;
mod handles;
mod navigate;
mod rewrite;

pub use rewrite::{StockPasses, rewrite_inside, stock_passes};
use tessir_engine::{Extension, OpKind};
use tessir_transform_dialects::transform::*;

use crate::apply;

/// The extension `transform-core`.
pub(crate) fn extension() -> Extension {
    Extension::new("transform-core").needs(&[&DIALECT]).run(|changes| {
        let transforms = [
            (SequenceOp::DEF, apply!(control::sequence)),
            (IncludeOp::DEF, apply!(control::include)),
            (AlternativesOp::DEF, apply!(control::alternatives)),
            (ForeachOp::DEF, apply!(control::foreach)),
            (ForeachMatchOp::DEF, apply!(control::foreach_match)),
            (CollectMatchingOp::DEF, apply!(control::collect_matching)),
            (CastOp::DEF, apply!(handles::cast)),
            (NumAssociationsOp::DEF, apply!(handles::count)),
            (MatchEmptyOp::DEF, apply!(handles::match_empty)),
            (MatchNameOp::DEF, apply!(handles::match_name)),
            (MatchCmpIOp::DEF, apply!(handles::compare)),
            (MergeHandlesOp::DEF, apply!(handles::merge)),
            (SplitHandleOp::DEF, apply!(handles::split)),
            (ParamConstantOp::DEF, apply!(handles::constant)),
            (ReplicateOp::DEF, apply!(handles::replicate)),
            (SelectOp::DEF, apply!(handles::select)),
            (PrintOp::DEF, apply!(handles::print)),
            (GetConsumersOfResultOp::DEF, apply!(navigate::consumers)),
            (GetDefiningOp::DEF, apply!(navigate::defining_op)),
            (GetParentOp::DEF, apply!(navigate::parent)),
            (GetProducerOfOperandOp::DEF, apply!(navigate::producer)),
            (GetOperandOp::DEF, apply!(navigate::operands)),
            (GetResultOp::DEF, apply!(navigate::results)),
            (GetTypeOp::DEF, apply!(navigate::types)),
            (AnnotateOp::DEF, apply!(rewrite::annotate)),
            (ApplyCseOp::DEF, apply!(rewrite::cse)),
            (ApplyDceOp::DEF, apply!(rewrite::dce)),
            (ApplyLicmOp::DEF, apply!(rewrite::licm)),
            (ApplyPatternsOp::DEF, apply!(rewrite::apply_patterns)),
            (ApplyRegisteredPassOp::DEF, apply!(rewrite::run_pass)),
            (ApplyConversionPatternsOp::DEF, apply!(crate::conversion::convert)),
            (VerifyOp::DEF, apply!(rewrite::verify)),
        ];
        for (def, transform) in transforms {
            changes.attach(def, transform);
        }
        // The bodies of the sequences that these hold or name are not looked into.
        let opaque = [AlternativesOp::DEF, CollectMatchingOp::DEF, ForeachMatchOp::DEF];
        let outward = [ApplyConversionPatternsOp::DEF, GetParentOp::DEF, PrintOp::DEF];
        changes.attach_all(opaque.into_iter().chain(outward), crate::ReachesOut);
        changes.attach(DialectToLlvmOp::DEF, crate::conversion::DIALECT_TO_LLVM);
        Ok(())
    })
}
