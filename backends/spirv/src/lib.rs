//! Writes a `spirv.module` as a SPIR-V binary, and reads one back. Each direction is a feature of its own.
//!
//! ```
//! # #[cfg(all(feature = "serialize", feature = "deserialize"))] {
//! use tessir_engine::{Context, Module};
//!
//! let cx = Context::new(tessir_engine::Registry::new().add_dialect(&tessir_spirv_dialects::spirv::DIALECT));
//! let text = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
//!   spirv.func @main() "None" { spirv.Return }
//!   spirv.EntryPoint "GLCompute" @main
//! }"#;
//! let words = tessir_spirv::serialize(&Module::parse(&cx, text)?, &Default::default())?;
//! let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
//! assert!(tessir_spirv::deserialize(&cx, &bytes)?.to_string().contains("spirv.func @main"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "deserialize")]
mod deserialize;
#[cfg(any(feature = "serialize", feature = "deserialize"))]
mod fields;
#[cfg(any(feature = "serialize", feature = "deserialize"))]
mod order;
#[cfg(feature = "serialize")]
mod serialize;
#[cfg(feature = "serialize")]
mod target;

#[cfg(feature = "deserialize")]
pub use deserialize::{DeserializeError, deserialize};
#[cfg(feature = "serialize")]
pub use serialize::{SerializeOptions, serialize, serialize_op};
#[cfg(feature = "serialize")]
pub use target::target_extension;
