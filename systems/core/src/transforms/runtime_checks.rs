//! `--generate-runtime-verification`.

use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;

/// Builds the [`RuntimeChecks`] of every op that has some.
pub static GENERATE_RUNTIME_VERIFICATION: PassDef = PassDef::per_body(
    "generate-runtime-verification",
    "Check at run time what the verifier cannot, such as bounds",
    run,
)
.options(&[&VERBOSE_LEVEL]);

static VERBOSE_LEVEL: PassOption<Detail> =
    PassOption::new("verbose-level", "1", "What a failed check prints: 0 for the op's location, 1 for its text too");

#[derive(PartialEq)]
enum Detail {
    Location,
    Text,
}

impl OptionValue for Detail {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "0" => Ok(Self::Location),
            "1" => Ok(Self::Text),
            _ => Err("0 or 1".into()),
        }
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ops = super::ops_with::<RuntimeChecks>(pass.ir)?;
    let texts = if *pass.option(&VERBOSE_LEVEL) == Detail::Text { pass.ir.op_texts(&ops) } else { Vec::new() };
    for (index, op) in ops.into_iter().enumerate() {
        let Some(&RuntimeChecks(build)) = op.interface(pass.ir) else { continue };
        let text = texts.get(index).map(|text| format!("{text}\n")).unwrap_or_default();
        let location = op.location(pass.ir).display(cx);
        // Scripts match this frame, so it is MLIR's.
        let message = |fault: &str| {
            Ident::new(cx, format!("ERROR: Runtime op verification failed\n{text}^ {fault}\nLocation: {location}"))
        };
        build(&mut Builder::before(cx, pass.ir, op), op, &message);
    }
    Ok(())
}
