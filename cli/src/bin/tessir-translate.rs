//! Translates MLIR to LLVM IR, and to and from SPIR-V.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let mut registry = tessir::Registry::new();
    registry.append(&tessir::all_dialects());
    #[cfg(feature = "llvm")]
    registry.append(&tessir::llvm::all_translations());
    tessir_cli::translate_main("tessir-translate", &registry)
}
