//! Tessir's dialects.
