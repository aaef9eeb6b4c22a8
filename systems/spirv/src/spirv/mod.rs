//! The passes that work on a `spirv.module`.

mod abi;
mod layout;
mod vce;

pub use abi::SPIRV_LOWER_ABI_ATTRS;
pub use layout::with_layout;
pub use vce::{SPIRV_UPDATE_VCE, minimal_vce};
