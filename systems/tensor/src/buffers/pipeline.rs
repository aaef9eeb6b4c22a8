//! `--buffer-deallocation-pipeline`.

use tessir_core_systems::memref::EXPAND_REALLOC;
use tessir_core_systems::transforms::{CANONICALIZE, CSE};
use tessir_engine::{Pass, PassContext, PassDef, Pipeline, Result};

use super::lower::lower_deallocations;
use super::ownership::{BUILT, DYNAMIC_OWNERSHIP, insert_deallocations, prepare};
use super::simplify::simplify;

/// `--buffer-deallocation-pipeline`.
pub static BUFFER_DEALLOCATION_PIPELINE: PassDef =
    PassDef::new("buffer-deallocation-pipeline", "Free every buffer that a bufferized program allocates", run)
        .options(&[&DYNAMIC_OWNERSHIP])
        .builds(BUILT);

/// The pointers of up to this many buffers that may be one are compared in place, where constants can fold.
const MOST_INLINE: usize = 8;

fn run(pass: &mut PassContext<'_>) -> Result {
    let expand = Pass::with_options(&EXPAND_REALLOC, "emit-deallocs=false").expect("the pass has this option");
    pass.run_pipeline(Pipeline::new().add(expand).add(&CANONICALIZE))?;
    let is_dynamic = prepare(pass);
    lower_deallocations(pass, MOST_INLINE, |body| {
        insert_deallocations(body, is_dynamic)?;
        simplify(body)
    })?;
    pass.run_pipeline(Pipeline::new().add(&CSE).add(&CANONICALIZE))
}
