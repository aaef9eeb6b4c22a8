//! Tessir's passes and extensions.
