//! Reads MLIR, runs passes on it, and prints it.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tessir_cli::opt_main("tessir-opt", &tessir::full_registry(), tessir::passes::PASSES)
}
