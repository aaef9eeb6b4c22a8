//! The passes over tensor programs and the buffers that they become, and the extensions that attach their interfaces.

pub mod bufferize;
pub mod buffers;
pub mod linalg;
pub mod lower;
pub mod schedule;
pub mod tensor;
pub mod tiling;

use tessir_engine::Registry;

/// A registry of this crate's extensions, and of no dialect.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.append(&bufferize::extensions());
    registry.append(&buffers::extensions());
    registry.append(&linalg::extensions());
    registry.append(&tensor::extensions());
    registry.add_extension(tiling::linalg_extension());
    registry.add_extension(tiling::tensor_extension());
    registry
}
