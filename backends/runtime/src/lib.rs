//! The helpers that compiled MLIR programs call.
