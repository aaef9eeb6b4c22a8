//! Recognises files that are given in place of MLIR.

const SPIRV: u32 = 0x0723_0203;

/// A kind of binary file, by its first bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Binary {
    Bytecode,
    Bitcode,
    Spirv,
    Object,
}

impl Binary {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        match *bytes.first_chunk::<4>()? {
            [b'B', b'C', 0xC0, 0xDE] | [0xDE, 0xC0, 0x17, 0x0B] => Some(Self::Bitcode),
            [0x7F, b'E', b'L', b'F'] => Some(Self::Object),
            magic if [SPIRV.to_le_bytes(), SPIRV.to_be_bytes()].contains(&magic) => Some(Self::Spirv),
            _ => tessir::bytecode::is_bytecode(bytes).then_some(Self::Bytecode),
        }
    }
}

/// What `text`, which did not parse, is instead of MLIR, and what to do about it.
pub(crate) fn explain(text: &[u8]) -> Option<&'static str> {
    Some(match (Binary::of(text), text) {
        (Some(Binary::Bytecode), _) => return None,
        (Some(Binary::Bitcode), _) => "this is LLVM bitcode, not MLIR; `mlir-translate --import-llvm` converts it",
        (Some(Binary::Spirv), _) => {
            "this is a SPIR-V binary, not MLIR; `tessir-translate --deserialize-spirv` converts it"
        }
        (Some(Binary::Object), _) => "this is an object file or a program, not MLIR",
        (_, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) => "this text is in UTF-32; save it as UTF-8",
        (_, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=0xFF, 0, 1..=0xFF, 0, ..] | [0, 1..=0xFF, 0, 1..=0xFF, ..]) => {
            "this text is in UTF-16; save it as UTF-8"
        }
        _ if is_llvm_ir(text) => "this is LLVM IR, not MLIR; `mlir-translate --import-llvm` converts it",
        _ => return None,
    })
}

/// Whether the first line that is not one of LLVM's comments starts as only LLVM IR can.
fn is_llvm_ir(text: &[u8]) -> bool {
    const STARTS: &[&str] = &["source_filename ", "target datalayout", "target triple", "define ", "declare "];
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.find(|line| !line.is_empty() && !line.starts_with(b";")).is_some_and(|line| {
        let has = |part: &[u8]| memchr::memmem::find(line, part).is_some();
        STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
            || line.starts_with(b"@") && has(b" = ")
            || line.starts_with(b"%") && has(b" = type ")
    })
}
