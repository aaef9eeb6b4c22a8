//! Prints a generated program, for instance to look into a failed test.

use clap::{Arg, ArgAction, Command, value_parser};
use tessir_tests::generate::{self, Size};

fn main() {
    let arguments = Command::new("generate")
        .about("Prints a seeded MLIR program with defined behaviour")
        .args(
            ["SEED", "FUNCTIONS", "STATEMENTS"]
                .map(|name| Arg::new(name).required(true).value_parser(value_parser!(usize))),
        )
        .arg(
            Arg::new("tensors")
                .long("tensors")
                .action(ArgAction::SetTrue)
                .help("On tensors, with a fixed number of functions"),
        )
        .arg(Arg::new("layers").long("layers").action(ArgAction::SetTrue).help("Like a model, in one function"))
        .get_matches();
    let number = |name: &str| *arguments.get_one::<usize>(name).expect("it is required");
    let seed = number("SEED") as u64;
    let size = Size { functions: number("FUNCTIONS"), statements: number("STATEMENTS") };
    if arguments.get_flag("tensors") {
        print!("{}", generate::tensor_program(seed, size.statements).text);
    } else if arguments.get_flag("layers") {
        print!("{}", generate::layers(seed, size.statements));
    } else {
        print!("{}", generate::program(seed, size));
    }
}
