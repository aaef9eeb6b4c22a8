//! Tessir's translation to LLVM IR and its JIT.
