//! Binaries both ways, with `spirv-val` as the judge. Needs Debian's `spirv-tools` and `glslang-tools`.

use std::path::Path;
use std::process::Command;

use tessir_engine::{Context, Module};
use tessir_spirv::{SerializeOptions, deserialize, serialize};

const SHADERS: [&str; 5] = ["loops", "switch", "shared", "math", "lengths"];

fn context() -> Context {
    Context::new(tessir_engine::Registry::new().add_dialect(&tessir_spirv_dialects::spirv::DIALECT))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Runs a tool on `input`, and returns the file that it writes.
fn tool(name: &str, flags: &str, input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), input).unwrap();
    let output = Command::new(name).args(flags.split(' ')).arg("in").current_dir(&folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {name}: {error}; `./x setup` installs it"));
    assert!(
        output.status.success(),
        "{name}: {}{}",
        output.stdout.escape_ascii(),
        String::from_utf8_lossy(&output.stderr)
    );
    std::fs::read(folder.path().join("out")).unwrap_or_default()
}

fn listing(binary: &[u8]) -> String {
    String::from_utf8(tool("spirv-dis", "--raw-id -o out", binary)).unwrap()
}

fn source(file: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/binaries").join(file)).unwrap()
}

/// A shader as glslang writes it, and after `spirv-opt`.
fn compiled(name: &str, target: &str) -> [Vec<u8>; 2] {
    let plain = tool(
        "glslangValidator",
        &format!("--target-env {target} -S comp -o out"),
        &source(&format!("shaders/{name}.comp")),
    );
    [tool("spirv-opt", "-O -o out", &plain), plain]
}

fn write(text: &[u8], options: &SerializeOptions) -> Vec<u8> {
    bytes(&serialize(&Module::parse(&context(), text).unwrap(), options).unwrap())
}

/// Reads `binary`, prints and parses it, and returns the valid binary of that.
fn round_trip(binary: &[u8], target: &str) -> Vec<u8> {
    let text = deserialize(&context(), binary).unwrap().to_string();
    let again = write(text.as_bytes(), &SerializeOptions::default());
    tool("spirv-val", &format!("--target-env {target}"), &again);
    again
}

/// The instructions with an effect, and the decorations of members, without their IDs.
fn essentials(binary: &[u8]) -> Vec<String> {
    let kinds = [
        "OpLoad",
        "OpStore",
        "OpAtomic",
        "Barrier",
        "OpGroup",
        "OpImage",
        "OpFunctionCall",
        "OpLoopMerge",
        "OpMemberDecorate",
        "SpecId",
    ];
    let text = listing(binary);
    let lines = text.lines().filter(|line| kinds.iter().any(|kind| line.contains(kind)));
    let mut kept: Vec<_> = lines
        .map(|line| line.split_whitespace().filter(|word| !word.starts_with('%')).collect::<Vec<_>>().join(" "))
        .collect();
    kept.sort();
    // Two equal structs become one.
    kept.dedup_by(|line, earlier| line == earlier && line.contains("OpMemberDecorate"));
    kept
}

#[test]
fn glsl_shaders_survive_two_round_trips() {
    for (name, target) in SHADERS.into_iter().flat_map(|name| ["vulkan1.1", "vulkan1.3"].map(|target| (name, target))) {
        for binary in compiled(name, target) {
            println!("{name} for {target}, {} bytes", binary.len());
            assert_eq!(essentials(&round_trip(&round_trip(&binary, target), target)), essentials(&binary));
        }
    }
}

#[test]
fn a_module_with_phis_and_decorations_is_valid_and_stable() {
    let binary = write(&source("kernel.mlir"), &SerializeOptions::default());
    tool("spirv-val", "--target-env vulkan1.2", &binary);
    assert_eq!(essentials(&round_trip(&binary, "vulkan1.2")), essentials(&binary));
    let text = listing(&binary);
    assert_eq!(
        (text.matches(" Block").count(), text.matches("MatrixStride 16").count(), text.matches("OpPhi").count()),
        (2, 1, 6)
    );
}

/// What the `OpDecorate`s of `binary` say, each as often as it does.
fn decorations(binary: &[u8]) -> Vec<String> {
    let text = listing(binary);
    let said = text.lines().filter_map(|line| line.trim().strip_prefix("OpDecorate ")?.split_once(' '));
    let mut all: Vec<String> = said.map(|(_, decoration)| decoration.into()).collect();
    // A constant size of the workgroups becomes the execution mode that means the same.
    all.retain(|decoration| decoration != "BuiltIn WorkgroupSize");
    all.sort();
    all
}

fn assembled(text: &[u8], target: &str) -> Vec<u8> {
    tool("spirv-as", &format!("--target-env {target} -o out"), text)
}

#[test]
fn no_decoration_is_lost() {
    let [_, non_uniform] = compiled("non_uniform", "vulkan1.2");
    let [_, restrict] = compiled("restrict_reference", "vulkan1.2");
    for (binary, target) in [
        (non_uniform, "vulkan1.2"),
        (restrict, "vulkan1.2"),
        (assembled(&source("decorations.spvasm"), "vulkan1.2"), "vulkan1.2"),
        (assembled(&source("by_value.spvasm"), "opencl1.2"), "opencl1.2"),
    ] {
        assert_eq!(decorations(&round_trip(&round_trip(&binary, target), target)), decorations(&binary));
    }
}

#[test]
fn a_decoration_that_cannot_be_kept_is_an_error() {
    let text = String::from_utf8(source("by_value.spvasm")).unwrap();
    for target in ["%zero", "%int", "%OutPointer"] {
        let wrong = text.replace("OpDecorate %out Alignment 64", &format!("OpDecorate {target} Volatile"));
        let error = deserialize(&context(), &assembled(wrong.as_bytes(), "opencl1.2")).err().unwrap();
        assert!(error.message.contains("is decorated Volatile"), "{error}");
    }
}

#[test]
fn array_lengths_can_be_specialized_after_a_round_trip() {
    let [_, binary] = compiled("lengths", "vulkan1.1");
    let text = deserialize(&context(), &binary).unwrap().to_string();
    assert!(
        text.contains("array<5 x f32, stride=4, length=@TILE>") && text.contains("array<16 x f32, length=["),
        "{text}"
    );
    let mut fixed = round_trip(&binary, "vulkan1.1");
    for values in ["0:3", "1:7", "2:false"] {
        fixed = tool("spirv-opt", &format!("--set-spec-const-default-value={values} -o out"), &fixed);
    }
    let fixed = tool("spirv-opt", "--freeze-spec-const --fold-spec-const-op-composite -o out", &fixed);
    let text = deserialize(&context(), &fixed).unwrap().to_string();
    for array in ["array<7 x !spirv.array<7 x f32>>", "array<6 x f32>", "array<14 x f32>"] {
        assert!(text.contains(array), "no {array} in {text}");
    }
}

#[test]
fn options_choose_names_and_lines() {
    let mut options = SerializeOptions::default();
    let plain = listing(&write(&source("kernel.mlir"), &options));
    assert!(plain.contains("OpName") && !plain.contains("OpLine"));
    options.names = false;
    options.lines = true;
    let binary = write(&source("kernel.mlir"), &options);
    tool("spirv-val", "--target-env vulkan1.2", &binary);
    assert!(!listing(&binary).contains("OpName") && listing(&binary).contains("OpLine"));
    round_trip(&binary, "vulkan1.2");
}

#[test]
fn both_byte_orders_read_the_same() {
    let little = write(&source("kernel.mlir"), &SerializeOptions::default());
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(
        deserialize(&context(), &big).unwrap().to_string(),
        deserialize(&context(), &little).unwrap().to_string()
    );
}

#[test]
fn every_truncation_is_an_error() {
    let cx = context();
    let binary = write(&source("kernel.mlir"), &SerializeOptions::default());
    for len in 0..binary.len() {
        let error = deserialize(&cx, &binary[..len]).err().unwrap_or_else(|| panic!("{len} bytes were accepted"));
        assert!(error.word <= len / 4, "{error}");
    }
    assert_eq!(deserialize(&cx, b"\x7fELF and much more than a header").err().unwrap().word, 0);
}

#[test]
fn no_corrupt_word_panics() {
    let [[optimised, _], [_, plain]] = ["loops", "switch"].map(|name| compiled(name, "vulkan1.1"));
    for binary in [optimised, plain, write(&source("kernel.mlir"), &SerializeOptions::default())] {
        let cx = context();
        let mut refused = 0;
        let words: Vec<u32> = binary.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        for (index, &word) in words.iter().enumerate() {
            for wrong in
                [word.wrapping_add(1), word.wrapping_sub(1), [0, u32::MAX, word ^ 1 << 16, word ^ 4][index % 4]]
            {
                let mut corrupt = words.clone();
                corrupt[index] = wrong;
                match deserialize(&cx, &bytes(&corrupt)) {
                    Ok(module) => _ = serialize(&module, &SerializeOptions::default()),
                    Err(error) => refused += usize::from(error.word <= words.len()),
                }
            }
        }
        assert!(refused > words.len(), "only {refused} were refused");
    }
}
