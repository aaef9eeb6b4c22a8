//! Benchmarks on generated programs. Run them with `./x bench`.
//!
//! Each module of this program offers a table of [`Benchmark`]s. One that times the library in this process goes into a
//! module of its own, whose table is added to [`TABLES`].

mod library;
mod products;
mod registry;
mod tools;

use std::process::ExitCode;

use clap::{Arg, Command, value_parser};

/// The allocator of the tools.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TABLES: &[&[Benchmark]] = &[tools::BENCHMARKS, library::BENCHMARKS, registry::BENCHMARKS, products::BENCHMARKS];

struct Benchmark {
    name: &'static str,
    /// Measures, and returns one line of results.
    run: fn(&Settings) -> Result<String, String>,
}

struct Settings {
    seed: u64,
    /// How many measurements a median is taken of.
    runs: u32,
}

fn main() -> ExitCode {
    let all = || TABLES.iter().copied().flatten();
    let arguments = Command::new("bench")
        .about("Times Tessir on generated programs, and prints medians")
        .arg(Arg::new("NAME").num_args(0..).value_parser(all().map(|benchmark| benchmark.name).collect::<Vec<_>>()))
        .arg(Arg::new("seed").long("seed").value_parser(value_parser!(u64)).default_value("1"))
        .arg(Arg::new("runs").long("runs").value_parser(value_parser!(u32).range(1..)).default_value("5"))
        .get_matches();
    let settings = Settings {
        seed: *arguments.get_one("seed").expect("it has a default"),
        runs: *arguments.get_one("runs").expect("it has a default"),
    };
    let chosen = |name: &str| arguments.get_many::<String>("NAME").is_none_or(|mut names| names.any(|n| n == name));

    for Benchmark { name, run } in all().filter(|benchmark| chosen(benchmark.name)) {
        match run(&settings) {
            Ok(results) => println!("{name:<19}{results}"),
            Err(problem) => {
                eprintln!("error: {name}: {problem}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}
