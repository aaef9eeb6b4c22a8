//! Runs programs on a GPU.
//!
//! The tests use Vulkan, since every machine can have a device for it. `TESSIR_GPU=cuda` runs those that suit both on
//! an NVIDIA card instead.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::tool;

/// Whether the tests are to use CUDA.
pub fn is_cuda() -> bool {
    env::var_os("TESSIR_GPU").is_some_and(|api| api == "cuda")
}

/// Prepares to run a program on the chosen GPU.
pub fn runner() -> Command {
    if is_cuda() {
        let mut command = tool::tessir("tessir-run");
        command.arg("--gpu=cuda");
        return command;
    }
    vulkan_runner()
}

/// Prepares to run a program on Vulkan, under Khronos's layer that checks each call and each shader. The layer prints
/// what it finds among the program's output, so that no test passes with it.
pub fn vulkan_runner() -> Command {
    let mut command = tool::tessir("tessir-run");
    command.arg("--gpu=vulkan").env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    command
}

/// A program of `tests/gpu`, which says on a line of its own what it prints.
pub struct Program {
    /// Where it is.
    pub path: PathBuf,
    /// Its text.
    pub text: String,
}

impl Program {
    /// Reads the program at `path`, which is relative to `tests/gpu`.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = folder().join(path);
        Self { text: fs::read_to_string(&path).expect("the program can be read"), path }
    }

    /// The programs directly in `subfolder` of `tests/gpu`, by name.
    pub fn all_in(subfolder: &str) -> Vec<Self> {
        let entries = walkdir::WalkDir::new(folder().join(subfolder)).max_depth(1).sort_by_file_name();
        let files = entries.into_iter().map(|entry| entry.expect("the folder can be read"));
        files.filter(|entry| entry.file_type().is_file()).map(|entry| Self::read(entry.path())).collect()
    }

    /// Panics unless `printed` has the words that the program should print.
    pub fn check(&self, printed: &str) {
        let expected = self.text.lines().find_map(|line| line.strip_prefix("// PRINTS: ")).expect("it has such a line");
        assert_eq!(printed.split_whitespace().collect::<Vec<_>>().join(" "), expected, "{}", self.path.display());
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("gpu")
}
