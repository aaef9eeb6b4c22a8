//! Tessir's IR storage, registry, text, verifier and pass manager.
