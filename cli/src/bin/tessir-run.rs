//! Lowers an MLIR program, compiles it and runs it.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tessir_cli::run_main("tessir-run", &tessir::full_registry())
}
