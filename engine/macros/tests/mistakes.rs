//! A mistake in a declaration is a compile error that points at it. `TRYBUILD=overwrite` rewrites the expected errors.

#[test]
fn errors_point_at_the_mistake() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
