//! Reproducers: a module that carries the pipeline to run on it, in MLIR's resource `mlir_reproducer`.

use super::{PassDef, PassManager, Pipeline, PipelineError};
use crate::Module;
use crate::text::External;

const GROUP: &str = "mlir_reproducer";
const DISTINCT_ARGUMENTS: &[u8] = b"assume_distinct_arguments";

impl PassManager {
    /// A copy of `module` that also carries this pipeline.
    pub fn reproducer(&self, module: &Module) -> Module {
        let mut copy = module.clone();
        let resources = copy.resources_mut();
        resources.clear_external(GROUP);
        resources.add_external(GROUP, b"pipeline", External::String(self.pipeline.to_string().as_bytes().into()));
        resources.add_external(GROUP, b"disable_threading", External::Bool(false));
        resources.add_external(GROUP, b"verify_each", External::Bool(self.verify_each));
        // MLIR refuses a key that it does not know.
        if self.assume_distinct_arguments {
            resources.add_external(GROUP, DISTINCT_ARGUMENTS, External::Bool(true));
        }
        copy
    }

    /// Takes over the pipeline that `module` carries, made of `passes`, and takes it out of the module. Returns whether
    /// there was one.
    pub fn adopt_reproducer(&mut self, module: &mut Module, passes: &[&PassDef]) -> Result<bool, PipelineError> {
        let resources = module.resources_mut();
        let Some(External::String(text)) = resources.external(GROUP, b"pipeline") else { return Ok(false) };
        self.pipeline = Pipeline::parse(&String::from_utf8_lossy(text), passes)?;
        if let Some(&External::Bool(verify_each)) = resources.external(GROUP, b"verify_each") {
            self.verify_each = verify_each;
        }
        self.assume_distinct_arguments |=
            matches!(resources.external(GROUP, DISTINCT_ARGUMENTS), Some(External::Bool(true)));
        resources.clear_external(GROUP);
        Ok(true)
    }
}
