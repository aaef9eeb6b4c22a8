//! Exact integers, floats and affine expressions for Tessir.
