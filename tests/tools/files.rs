//! Runs every file under `tests/files` as a test. [`tessir_tests::file_test`] describes their format.

use std::path::Path;
use std::process::ExitCode;
use std::{env, io};

use libtest_mimic::{Arguments, Trial};
use tessir_tests::file_test::{self, Mode};
use tessir_tests::tool;

fn main() -> io::Result<ExitCode> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files").canonicalize()?;
    let mode = if env::var_os("TESSIR_BLESS").is_some_and(|value| value == "1") { Mode::Bless } else { Mode::Check };
    let trials = file_test::find(&folder)?.into_iter().map(|file| {
        let name = file.strip_prefix(&folder).unwrap().display().to_string();
        Trial::test(name, move || Ok(file_test::run(&file, &tool::folder(), mode)?))
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
