//! The macro that declares Tessir's ops.
