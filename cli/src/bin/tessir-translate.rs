//! Translates MLIR to LLVM IR.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let mut registry = tessir::all_dialects();
    registry.append(&tessir::llvm::all_translations());
    tessir_cli::translate_main("tessir-translate", &registry)
}
