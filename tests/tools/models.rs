//! `tessir-run` with `.npy` files as arguments and results.

use std::fs;
use std::path::{Path, PathBuf};

use tessir_tests::tool::{self, Outcome};

const DOUBLE: &str = "
    func.func @forward(%x: tensor<?x3xi32>, %y: f32) -> (tensor<?x3xi32>, f32, tensor<?x3xi32>) {
      %0 = linalg.add ins(%x, %x : tensor<?x3xi32>, tensor<?x3xi32>) outs(%x : tensor<?x3xi32>) -> tensor<?x3xi32>
      %1 = arith.negf %y : f32
      return %0, %1, %0 : tensor<?x3xi32>, f32, tensor<?x3xi32>
    }";

fn npy(folder: &Path, name: &str, descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> PathBuf {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{:117}\n", format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    fs::write(folder.join(name), [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()).unwrap();
    folder.join(name)
}

fn little(numbers: impl IntoIterator<Item = i32>) -> Vec<u8> {
    numbers.into_iter().flat_map(i32::to_le_bytes).collect()
}

fn run(program: &str, inputs: &[&Path], flags: &[&str]) -> Outcome {
    let mut command = tool::tessir("tessir-run");
    command.args(["-e", "forward"]).args(flags);
    inputs.iter().for_each(|input| _ = command.arg("--input").arg(input));
    tool::run(&mut command, program).unwrap()
}

fn scalar(folder: &Path) -> PathBuf {
    npy(folder, "y.npy", "<f4", false, "()", &1.5f32.to_le_bytes())
}

#[test]
fn every_order_of_elements_and_bytes_gives_one_result() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let columns: Vec<u8> = [1, 4, 2, 5, 3, 6].into_iter().flat_map(i32::to_be_bytes).collect();
    let plain = npy(folder, "plain.npy", "<i4", false, "(2, 3)", &little(1..7));
    let turned = npy(folder, "turned.npy", ">u4", true, "(2, 3)", &columns);
    for x in [plain, turned] {
        // The function writes its argument, so later calls show whether it got a copy.
        let outcome = run(DOUBLE, &[&x, &scalar(folder)], &["--benchmark", "3"]);
        assert_eq!(
            outcome.stdout, "[[ 2  4  6]\n [ 8 10 12]]\n-1.5\n[[ 2  4  6]\n [ 8 10 12]]\n",
            "{}",
            outcome.stderr
        );
        let labels: Vec<_> =
            outcome.stderr.lines().map(|line| line.replace(|c| ".0123456789".contains(c), "")).collect();
        assert_eq!(labels, ["compile:  s", "run:  s"]);
    }
}

#[test]
fn results_are_written_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let x = npy(folder.path(), "x.npy", "<i4", false, "(1, 3)", &little(1..4));
    let outputs = ["a.npy", "b.npy", "c.npy"].map(|name| folder.path().join(name));
    let flags: Vec<&str> = outputs.iter().flat_map(|path| ["--output", path.to_str().unwrap()]).collect();
    assert!(run(DOUBLE, &[&x, &scalar(folder.path())], &flags).status.success());
    assert_eq!(run(DOUBLE, &[&outputs[2], &outputs[1]], &[]).stdout, "[[ 4  8 12]]\n1.5\n[[ 4  8 12]]\n");
}

#[test]
fn a_large_result_is_shortened() {
    let folder = tempfile::tempdir().unwrap();
    let x = npy(folder.path(), "x.npy", "<i4", false, "(400, 3)", &little(0..1200));
    let shown = run(DOUBLE, &[&x, &scalar(folder.path())], &[]).stdout;
    assert!(shown.starts_with("[[   0    2    4]\n [   6    8   10]\n [  12   14   16]\n ...\n [2382 2384 2386]\n"));
}

#[test]
fn a_mistake_says_what_was_expected_and_found() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let y = scalar(folder);
    let output = folder.join("out.npy");
    let refused = |x: PathBuf, expected: &str| {
        let outcome = run(DOUBLE, &[&x, &y], &["--output", output.to_str().unwrap()]);
        assert_eq!(outcome.status.code(), Some(1));
        assert!(outcome.stderr.contains(expected), "{}", outcome.stderr);
        assert!(!output.exists());
    };
    let file = |descr, shape, len| npy(folder, "x.npy", descr, false, shape, &vec![0; len]);
    refused(file("<f8", "(1, 3)", 24), "holds float64, but the argument is a tensor<?x3xi32>, which needs int32");
    refused(file("<i4", "(3, 2)", 24), "has type tensor<?x3xi32>, but the call passes tensor<3x2xi32>");
    refused(file("<i4", "(2, 3)", 20), "has 20 bytes of data");
    refused(file("<i4", "(4611686018427387904, 3)", 0), "has 0 bytes of data");
    refused(file("<i4", "((((((((((((((((((((((((((((((1", 0), "save an array of numbers");
    refused(file("<i4", "(2, 3)", 24), "so it needs 3 --output, each a .npy file, but has 1");
    fs::write(folder.join("x.npy"), "1, 2, 3").unwrap();
    refused(folder.join("x.npy"), "is no .npy file");
    assert!(run(DOUBLE, &[&y], &[]).stderr.contains("takes (tensor<?x3xi32>, f32), so it needs 2 --input"));
}

#[test]
fn weights_are_read_where_they_lie() {
    let digits: String = little(0..100).iter().map(|byte| format!("{byte:02X}")).collect();
    let program = format!(
        r#"func.func @forward() -> tensor<2xi32> {{
             %0 = arith.constant dense_resource<weights> : tensor<100xi32>
             %1 = tensor.extract_slice %0[49] [2] [50] : tensor<100xi32> to tensor<2xi32>
             return %1 : tensor<2xi32>
           }}
           {{-# dialect_resources: {{builtin: {{weights: "0x04000000{digits}"}}}} #-}}"#
    );
    assert_eq!(run(&program, &[], &[]).stdout, "[49 99]\n");
}

#[test]
fn the_example_gives_probabilities() {
    let folder = tempfile::tempdir().unwrap();
    let data: Vec<u8> = [1.0f32, 0.0, 0.0, 0.0, 1.0, 1.0].into_iter().flat_map(f32::to_le_bytes).collect();
    let x = npy(folder.path(), "x.npy", "<f4", false, "(3, 2)", &data);
    let shown = run(include_str!("../../examples/xor_model.mlir"), &[&x], &[]).stdout;
    let numbers = shown.split(['[', ']', ' ', '\n']).filter_map(|word| word.parse::<f32>().ok());
    assert_eq!(numbers.map(f32::round).collect::<Vec<_>>(), [0.0, 1.0, 1.0, 0.0, 1.0, 0.0]);
}
