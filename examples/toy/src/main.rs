//! `toy-opt`: all of `tessir-opt`, and the dialect `toy` with its passes.

fn main() -> std::process::ExitCode {
    let mut registry = tessir::all_dialects();
    registry.append(&tessir::all_extensions()).add_dialect(&toy::DIALECT).add_extension(toy::inliner());
    let passes = [tessir::passes::PASSES, &[&toy::LOWER, &toy::COST]].concat();
    tessir_cli::opt_main("toy-opt", &registry, &passes)
}
