//! How a dialect promises interfaces that a later crate defines. The extension that attaches one to the dialect's ops
//! also attaches the marker here to the dialect, so a pass that finds no interface on an op can name what is missing.

use tessir_engine::{DialectDef, Interface, Promise, Subject, interface};

/// For a dialect: its ops have the interface through which they are bufferized.
pub struct Bufferizes;

/// For a dialect: its ops have the interface through which the buffers in them are freed.
pub struct Deallocates;

/// For a dialect: its ops have the interface that tells which buffers are views of which.
pub struct HasViewFlow;

/// For a dialect: its ops have the interface that frees, clones and moves what they allocate.
pub struct HasAllocation;

/// For a dialect: its ops have the interfaces that tell which part of a tensor they read or write.
pub struct HasSubsets;

/// For a dialect: its ops have the interface that builds the shapes of their results.
pub struct HasResultShapes;

/// For a dialect: its ops have the interface that bounds the indices and sizes that they define.
pub struct HasValueBounds;

/// For a dialect: its ops have the interface that lets a transform script's handles look through them.
pub struct HasPayloadReplacement;

interface!(Bufferizes);
interface!(HasPayloadReplacement);
interface!(Deallocates);
interface!(HasViewFlow);
interface!(HasAllocation);
interface!(HasSubsets);
interface!(HasResultShapes);
interface!(HasValueBounds);

/// The promise that the extension with the ID `extension` attaches the marker `M` to `dialect`.
pub const fn promise<M: Interface>(dialect: &'static DialectDef, extension: &'static str) -> Promise {
    Promise::new::<M>(Subject::Dialect(dialect), extension)
}
