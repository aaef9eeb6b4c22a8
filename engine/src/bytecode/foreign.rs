//! The properties of ops that MLIR 22 knows and the writer does not.
//!
//! MLIR decodes the properties of an op that it knows by that op's declaration, whatever the file says of the writer.
//! It does move attributes into the properties of the same names, so such an op has them among its attributes. To tell
//! the two apart again, the op's entry in the table of names is its own, and the last entry of the section of
//! properties, which no op refers to, has the names of the properties for each such entry.

/// The producer of a file that has this last entry.
pub(super) const PRODUCER: &[u8] = b"Tessir, with names of properties";

#[rustfmt::skip]
const MLIR_DIALECTS: &[&str] = &[
    "acc", "affine", "amdgpu", "amx", "arith", "arm_neon", "arm_sme", "arm_sve", "async", "bufferization", "cf",
    "complex", "dlti", "emitc", "func", "gpu", "index", "irdl", "linalg", "llvm", "math", "memref", "ml_program", "mpi",
    "nvgpu", "nvvm", "omp", "pdl", "pdl_interp", "ptr", "quant", "rocdl", "scf", "shape", "shard", "smt",
    "sparse_tensor", "spirv", "tensor", "tosa", "transform", "ub", "vector", "wasmssa", "x86vector", "xegpu", "xevm",
];

/// By dialect, the properties that MLIR does not keep as attributes, and so does not take from them.
const PLAIN_PROPERTIES: &[(&str, &[&str])] = &[
    ("affine", &["disjoint"]),
    ("llvm", &["noWrapFlags", "overflowFlags"]),
    ("ptr", &["alignment", "flags", "invariant", "invariantGroup", "nontemporal", "volatile_"]),
];

fn dialect_of(op_name: &str) -> &str {
    op_name.split_once('.').map_or(op_name, |(dialect, _)| dialect)
}

/// Whether the op belongs to a dialect of MLIR's own.
pub(super) fn is_known_to_mlir(op_name: &str) -> bool {
    MLIR_DIALECTS.contains(&dialect_of(op_name))
}

/// Whether MLIR takes this property of the op from an attribute.
pub(super) fn may_be_attribute(op_name: &str, property: &str) -> bool {
    !PLAIN_PROPERTIES.iter().any(|(dialect, plain)| *dialect == dialect_of(op_name) && plain.contains(&property))
}
