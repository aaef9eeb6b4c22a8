//! Prints a generated program, for instance to look into a failed test.

use clap::{Arg, Command, value_parser};
use tessir_tests::generate::{self, Size};

fn main() {
    let arguments = Command::new("generate")
        .about("Prints a seeded MLIR program with defined behaviour")
        .args(
            ["SEED", "FUNCTIONS", "STATEMENTS"]
                .map(|name| Arg::new(name).required(true).value_parser(value_parser!(usize))),
        )
        .get_matches();
    let number = |name: &str| *arguments.get_one::<usize>(name).expect("it is required");
    let size = Size { functions: number("FUNCTIONS"), statements: number("STATEMENTS") };
    print!("{}", generate::program(number("SEED") as u64, size));
}
