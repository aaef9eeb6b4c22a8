//! Calls an entry point with the tensors of `--input`, and gives its results to `--output`.

use std::io::Write;
use std::path::PathBuf;

use tessir::jit::{AnyTensor, Entries};
use tessir::{Context, Diagnostic, FunctionType, Location, Type};

use super::{npy, show};
use crate::common::Failure;
use crate::output::Output;

/// The arguments of a call, and where its results go.
pub(super) struct Call {
    pub(super) arguments: Vec<AnyTensor>,
    /// Empty if the results are printed.
    outputs: Vec<Output>,
}

/// The function that is called.
pub(super) struct Callee<'a> {
    pub(super) name: &'a str,
    pub(super) signature: FunctionType<'a>,
    pub(super) location: Location,
}

impl Callee<'_> {
    fn error(&self, message: String) -> Failure {
        Diagnostic::error(self.location, message).into()
    }

    fn check_count(
        &self,
        cx: &Context,
        verb: &str,
        types: &[Type],
        flag: &str,
        files: &[PathBuf],
    ) -> Result<(), Failure> {
        if types.len() == files.len() {
            return Ok(());
        }
        let list: Vec<String> = types.iter().map(|ty| ty.display(cx).to_string()).collect();
        Err(self.error(format!(
            "@{} {verb} ({}), so it needs {} {flag}, each a .npy file, but has {}",
            self.name,
            list.join(", "),
            types.len(),
            files.len()
        )))
    }
}

impl Call {
    /// Reads `inputs` and opens `outputs`, so that a mistake in either shows before the wait for the compiler.
    pub(super) fn prepare(
        cx: &Context,
        entries: &Entries,
        callee: &Callee<'_>,
        inputs: &[PathBuf],
        outputs: &[PathBuf],
    ) -> Result<Self, Failure> {
        callee.check_count(cx, "takes", callee.signature.inputs, "--input", inputs)?;
        let mut arguments = Vec::new();
        for (position, (path, &ty)) in inputs.iter().zip(callee.signature.inputs).enumerate() {
            let file = std::fs::read(path).map_err(|error| Failure::Read(path.clone(), error))?;
            let refuse = |problem| callee.error(format!("'{}', for argument #{position}, {problem}", path.display()));
            arguments.push(npy::read(cx, &file, ty).map_err(refuse)?);
        }
        entries.check(callee.name, &arguments)?;

        if !outputs.is_empty() {
            callee.check_count(cx, "returns", callee.signature.results, "--output", outputs)?;
            if let Some(ty) = callee.signature.results.iter().find(|&&ty| !npy::can_hold(cx, ty)) {
                return Err(callee.error(format!("no .npy file can hold the result {}", ty.display(cx))));
            }
        }
        let places: Vec<PathBuf> = outputs.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        let is_repeated = |&position: &usize| places[..position].contains(&places[position]);
        if let Some(path) =
            (0..places.len()).filter(is_repeated).map(|at| &outputs[at]).find(|path| !path.starts_with("/dev"))
        {
            return Err(Failure::Usage(format!("two results would go to '{}'; name a file for each", path.display())));
        }
        Ok(Self { arguments, outputs: outputs.iter().map(|path| Output::open(path)).collect::<Result<_, _>>()? })
    }

    /// Writes or prints `results`.
    pub(super) fn deliver(mut self, cx: &Context, results: &[AnyTensor], sink: &mut dyn Write) -> Result<(), Failure> {
        if self.outputs.is_empty() {
            return Ok(results.iter().try_for_each(|result| writeln!(sink, "{}", show::show(cx, result)))?);
        }
        for (output, result) in self.outputs.iter_mut().zip(results) {
            npy::write(cx, result, output.sink())?;
        }
        Ok(self.outputs.into_iter().try_for_each(Output::commit)?)
    }
}
