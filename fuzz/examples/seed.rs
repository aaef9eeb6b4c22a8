//! Fills `fuzz/corpus` for the three readers from the project's file tests and shaders.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;

use tessir::Module;
use tessir::bytecode::NEWEST_VERSION;
use tessir::dialects::spirv::ModuleOp;
use tessir::spirv::{SerializeOptions, serialize_op};
use tessir_fuzz::{bytecode_of, context};
use tessir_tests::tool;

/// Short inputs run far more often, and a change to one is more likely to matter.
const LONGEST: usize = 4 << 10;

/// The parts of a test, and each top-level op of a part after the part's aliases.
fn pieces(file: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for part in file.split("// -----") {
        let lines: Vec<&str> = part.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
        let aliases: String = lines.iter().copied().filter(|line| line.starts_with(['#', '!'])).collect();
        let ops = lines.split_inclusive(|line| line.starts_with('}'));
        let ops = ops.map(|op| op.iter().copied().filter(|line| !line.starts_with(['#', '!'])).collect::<String>());
        pieces.extend(ops.map(|op| if op.contains(['#', '!']) { format!("{aliases}{op}") } else { op }));
        pieces.push(lines.concat());
    }
    pieces
}

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut count = 0u64;
    let mut keep = |target: &str, bytes: &[u8]| {
        let folder = root.join("corpus").join(target);
        count += 1;
        fs::create_dir_all(&folder)?;
        if bytes.len() <= LONGEST || target == "spirv" {
            fs::write(folder.join(format!("seed-{count}")), bytes)
        } else {
            Ok(())
        }
    };
    for file in tessir_tests::file_test::find(&root.join("../tests/files"))? {
        for (piece, version) in
            pieces(&String::from_utf8_lossy(&fs::read(file)?)).iter().zip((0..=NEWEST_VERSION).rev().cycle())
        {
            keep("text", piece.as_bytes())?;
            let Ok(module) = Module::parse(&context(), piece) else { continue };
            bytecode_of(&module, version).map_or(Ok(()), |bytes| keep("bytecode", &bytes))?;
            let mut shaders = Vec::new();
            module.ir().walk_nested(&mut |ir, op| {
                shaders.extend(
                    op.cast::<ModuleOp>(ir)
                        .and_then(|shader| serialize_op(ir, shader, &SerializeOptions::default()).ok()),
                );
            });
            for words in shaders {
                keep("spirv", &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
            }
        }
    }
    for shader in fs::read_dir(root.join("../backends/spirv/tests/binaries/shaders"))? {
        let binary = root.join("corpus/shader.spv");
        let mut compiler = Command::new("glslangValidator");
        compiler.args(["--target-env", "vulkan1.1", "-g0", "-o"]).arg(&binary).arg(shader?.path());
        tool::output(&mut compiler, "").map_err(io::Error::other)?;
        keep("spirv", &fs::read(&binary)?)?;
        keep(
            "spirv",
            &tool::binary_output(Command::new("spirv-opt").args(["-O", "-o", "-"]).arg(&binary), "")
                .map_err(io::Error::other)?,
        )?;
        fs::remove_file(binary)?;
    }
    Ok(())
}
