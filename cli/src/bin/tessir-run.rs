//! Lowers an MLIR program, compiles it and runs it.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let mut registry = tessir::all_dialects();
    registry.append(&tessir::all_extensions()).append(&tessir::llvm::all_translations());
    tessir_cli::run_main("tessir-run", &registry)
}
