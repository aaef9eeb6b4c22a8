//! A data-oriented IR engine that speaks MLIR.
