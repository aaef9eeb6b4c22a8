//! Tessir's file, property and differential tests.
