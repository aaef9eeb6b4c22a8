//! Runs each target on the inputs that once made it fail and on a few random ones, and the text reader's on the file
//! tests.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

const RANDOM_INPUTS: u64 = 4;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (name, check) in tessir_fuzz::TARGETS {
        let kept = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(name)).into_iter().flatten();
        let kept = kept
            .map(|entry| entry.unwrap())
            .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()));
        let random = (0..RANDOM_INPUTS).map(|seed| {
            let mut input = vec![0; 120];
            fastrand::Rng::with_seed(seed).fill(&mut input);
            (format!("random_{seed}"), input)
        });
        for (case, input) in kept.chain(random) {
            trials.push(Trial::test(format!("{name}/{case}"), move || {
                check(&input);
                Ok(())
            }));
        }
    }
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files");
    for file in tessir_tests::file_test::find(&files).unwrap() {
        trials.push(Trial::test(format!("text/{}", file.strip_prefix(&files).unwrap().display()), move || {
            for part in String::from_utf8_lossy(&fs::read(file)?).split("// -----") {
                tessir_fuzz::text(part.as_bytes());
            }
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
