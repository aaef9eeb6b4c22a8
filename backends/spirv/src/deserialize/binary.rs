//! Cutting a binary into instructions. Nothing is allocated by a size that the binary only claims.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use tessir_engine::HashMap;
use tessir_spirv_dialects::spirv::{Enumerant, Version, spec};

use super::{DeserializeError, Result};

const HEADER_WORDS: usize = 5;

/// An instruction, with the operands that have not been read yet.
#[derive(Clone, Copy)]
pub(super) struct Inst<'a> {
    pub(super) opcode: spec::Op,
    /// The offset of its first word.
    pub(super) start: usize,
    /// The offset of the first word of `rest`.
    position: usize,
    pub(super) rest: &'a [u32],
    /// The ID of its result's type, or 0.
    pub(super) ty: u32,
    /// The ID of its result, or 0.
    pub(super) id: u32,
}

impl Inst<'_> {
    pub(super) fn error(&self, message: impl std::fmt::Display) -> DeserializeError {
        DeserializeError::new(self.start, format!("Op{:?} {message}", self.opcode))
    }

    /// An error at the word that was read last.
    pub(super) fn wrong_word(&self, message: impl std::fmt::Display) -> DeserializeError {
        DeserializeError { word: self.position - 1, ..self.error(message) }
    }

    pub(super) fn optional(&mut self) -> Option<u32> {
        let word = *self.rest.split_off_first()?;
        self.position += 1;
        Some(word)
    }

    pub(super) fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| self.error("has too few operands"))
    }

    pub(super) fn case<T: Enumerant>(&mut self) -> Result<T> {
        let word = self.word()?;
        T::from_word(word).ok_or_else(|| self.wrong_word(format_args!("has {word}, which is not {}", T::ATTR_NAME)))
    }

    /// A number of `width` bits.
    pub(super) fn number(&mut self, width: u32) -> Result<u64> {
        Ok(u64::from(self.word()?) | if width > 32 { u64::from(self.word()?) << 32 } else { 0 })
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let bytes = self.optional().ok_or_else(|| self.error("has a string with no end"))?.to_le_bytes();
            text.extend(bytes.iter().take_while(|&&byte| byte != 0));
            if bytes.contains(&0) {
                return Ok(text);
            }
        }
    }

    /// Reads items up to the end of the instruction.
    pub(super) fn all<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.rest.is_empty()).then(|| item(self))).collect()
    }

    pub(super) fn finish(&self) -> Result {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(DeserializeError { word: self.position, ..self.error("has too many operands") })
        }
    }
}

/// The words of a binary in either byte order.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (chunks, tail) = bytes.as_chunks::<4>();
    let read = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| chunks.first().is_some_and(|&first| read(first) == spec::MAGIC_NUMBER));
    let read =
        read.ok_or_else(|| DeserializeError::new(0, "this is not SPIR-V, which starts with the number 0x07230203"))?;
    if !tail.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(DeserializeError::new(chunks.len(), "the binary is cut short"));
    }
    Ok(chunks.iter().map(|&chunk| read(chunk)).collect())
}

pub(super) struct Binary<'a> {
    pub(super) version: Version,
    pub(super) bound: u32,
    /// Each with its type and its result read already.
    pub(super) instructions: Vec<Inst<'a>>,
    /// The position in `instructions` of what defines each ID.
    definitions: HashMap<u32, usize>,
}

impl<'a> Binary<'a> {
    pub(super) fn new(words: &'a [u32]) -> Result<Self> {
        let version = Version::from_bits((words[1] >> 8 & 0xff).into()).filter(|_| words[1] & !0xff00 == 1 << 16);
        let version = version
            .ok_or_else(|| DeserializeError::new(1, format!("{:#010x} is no version from 1.0 to 1.6", words[1])))?;
        if words[4] != 0 {
            return Err(DeserializeError::new(4, "the last word of the header must be 0"));
        }
        let mut binary = Self { version, bound: words[3], instructions: Vec::new(), definitions: HashMap::default() };
        let mut start = HEADER_WORDS;
        let mut grammar = HashMap::default();
        while let Some(&first) = words.get(start) {
            let len = (first >> 16) as usize;
            let opcode = first & 0xffff;
            let entry = *grammar.entry(opcode).or_insert_with(|| INSTRUCTION_TABLE.lookup_opcode(opcode));
            let entry = entry.ok_or_else(|| DeserializeError::new(start, format!("SPIR-V has no opcode {opcode}")))?;
            let mut inst = Inst { opcode: entry.opcode, start, position: start + 1, rest: &[], ty: 0, id: 0 };
            let left = words.len() - start;
            inst.rest = words
                .get(start + 1..start + len)
                .ok_or_else(|| inst.error(format_args!("claims {len} words, where 1 to {left} are possible")))?;
            for operand in entry.operands.iter().take(2) {
                match operand.kind {
                    OperandKind::IdResultType => inst.ty = inst.word()?,
                    OperandKind::IdResult => {
                        inst.id = inst.word()?;
                        if !(1..binary.bound).contains(&inst.id) {
                            return Err(inst.wrong_word(format_args!(
                                "defines %{}, but IDs go from 1 to below {}",
                                inst.id, binary.bound
                            )));
                        }
                        if binary.definitions.insert(inst.id, binary.instructions.len()).is_some() {
                            return Err(inst.wrong_word(format_args!("defines %{} again", inst.id)));
                        }
                    }
                    _ => break,
                }
            }
            binary.instructions.push(inst);
            start += len;
        }
        Ok(binary)
    }

    pub(super) fn definition(&self, id: u32) -> Option<Inst<'a>> {
        self.definitions.get(&id).map(|&index| self.instructions[index])
    }

    /// Reads an ID, and returns what defines it anywhere in the binary.
    pub(super) fn defined(&self, inst: &mut Inst<'_>) -> Result<Inst<'a>> {
        let id = inst.word()?;
        self.definition(id)
            .ok_or_else(|| inst.wrong_word(format_args!("refers to %{id}, which the binary does not define")))
    }
}
