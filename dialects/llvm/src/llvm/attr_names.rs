//! The names of the dialect's attributes that other ops carry, or that arguments and results do.

/// On a module: LLVM's data layout, as a string.
pub const DATA_LAYOUT: &str = "llvm.data_layout";
/// On a function: asks for a wrapper that C can call.
pub const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";
/// On a function: it passes a memref as a pointer to its data.
pub const BARE_POINTERS: &str = "llvm.bareptr";
/// On a function: the linkage that it has once it is lowered.
pub const LINKAGE: &str = "llvm.linkage";
/// On a pointer: its alignment in bytes.
pub const ALIGN: &str = "llvm.align";
/// On a value: it is neither undefined nor poison.
pub const NO_UNDEF: &str = "llvm.noundef";
/// On an integer: the range that it is in.
pub const RANGE: &str = "llvm.range";
