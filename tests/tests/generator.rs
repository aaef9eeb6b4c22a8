//! MLIR's own tools accept the generated programs, and find no undefined behaviour to exploit.

use tessir_tests::generate::{Size, program};
use tessir_tests::{compare, mlir};

const SIZE: Size = Size { functions: 4, statements: 80 };

#[test]
fn the_seed_decides_the_program() {
    assert_eq!(program(1, SIZE), program(1, SIZE));
    assert_ne!(program(1, SIZE), program(2, SIZE));
}

#[test]
fn programs_use_every_dialect() {
    let text = program(0, SIZE);
    for dialect in ["func", "arith", "index", "math", "cf", "scf", "memref", "affine", "vector"] {
        assert!(text.contains(&format!(" {dialect}.")), "{dialect} is missing");
    }
}

#[test]
fn optimising_does_not_change_what_a_program_prints() {
    for seed in 0..8 {
        let lowered = mlir::opt(&program(seed, SIZE), mlir::LOWER).unwrap();
        let [plain, optimised] = ["-O0", "-O3"].map(|level| mlir::run_lowered(&lowered, &[level]).unwrap());
        assert!(plain.lines().count() >= SIZE.functions);
        compare(&format!("seed {seed}"), &plain, &optimised).unwrap();
    }
}
