//! The functions that start kernels: one for each call of an island, and one that prepares its constants.

use tessir_core_dialects::{arith, memref};
use tessir_engine::{HashMap, Ident, Type, Value};
use tessir_llvm_dialects::llvm;

use super::code::{Code, Int};
use super::kernel::Work;
use super::runtime::Runtime;
use crate::formula::Buffer;
use crate::plan::{Arena, Launch, Place};

/// A launch, with the names of its kernel and of the text that a profile shows for it.
pub(super) struct Named<'p> {
    pub(super) launch: &'p Launch,
    pub(super) kernel: Ident,
    pub(super) label: Option<Ident>,
}

/// One of those functions while it is built.
pub(super) struct Host<'c, 'a> {
    pub(super) code: &'c mut Code<'a>,
    /// The address of each buffer, and an offset from that in bytes.
    addresses: HashMap<Buffer, (Value, i64)>,
}

impl<'c, 'a> Host<'c, 'a> {
    pub(super) fn new(code: &'c mut Code<'a>) -> Self {
        Self { code, addresses: HashMap::default() }
    }

    pub(super) fn address_of(&mut self, global: Ident) -> Value {
        let pointer = llvm::pointer(&self.code.b, 0);
        llvm::AddressOfOp::emit(&mut self.code.b, pointer, global)
    }

    /// Lets `buffer` start at the address that the integer `word` is.
    pub(super) fn place_at(&mut self, buffer: Buffer, word: Value) {
        let pointer = llvm::pointer(&self.code.b, 0);
        self.addresses.insert(buffer, (llvm::IntToPtrOp::emit(&mut self.code.b, pointer, word), 0));
    }

    /// Lets `buffer` be the `memref.global` of that name and type.
    pub(super) fn place_in_global(&mut self, buffer: Buffer, global: Ident, ty: Type) {
        let b = &mut self.code.b;
        let memref = memref::GetGlobalOp::emit(b, ty, global);
        let address = memref::ExtractAlignedPointerAsIndexOp::emit(b, memref);
        let word = arith::IndexCastOp::emit(b, Type::I64, address);
        self.place_at(buffer, word);
    }

    /// The offsets of the slots of `arena`, and then that of its end.
    pub(super) fn offsets(&mut self, arena: &Arena) -> Vec<Int> {
        let mut offsets = vec![Int::Known(arena.fixed_bytes)];
        for slot in &arena.slots {
            let bytes = self.code.size(slot);
            let lines = self.code.ceil_div(bytes, Arena::ALIGNMENT);
            let bytes = self.code.mul(lines, Arena::ALIGNMENT);
            offsets.push(self.code.add(offsets[offsets.len() - 1], bytes));
        }
        offsets
    }

    /// Lets the buffers of `arena` be in the memory at `start`.
    pub(super) fn place_in_arena(&mut self, arena: &Arena, start: Value) {
        let offsets = self.offsets(arena);
        let slots: Vec<Value> = offsets.into_iter().map(|offset| self.code.offset(start, Type::I8, offset)).collect();
        for (&buffer, &place) in &arena.places {
            let address = match place {
                Place::Fixed(offset) => (start, offset),
                Place::Slot(slot) => (slots[slot], 0),
            };
            self.addresses.insert(buffer, address);
        }
    }

    /// Runs `work` with memory for `arena`, which the global `keeper` holds before and after.
    pub(super) fn with_arena(&mut self, arena: &Arena, keeper: Ident, work: impl FnOnce(&mut Self)) {
        if arena.places.is_empty() {
            return work(self);
        }
        let keeper = self.address_of(keeper);
        let bytes = self.offsets(arena).pop().expect("an arena has an end");
        let bytes = self.code.value(bytes);
        let start = Runtime::TakeArena.call(&mut self.code.b, &[keeper, bytes]).expect("it gives an address");
        self.place_in_arena(arena, start);
        work(self);
        Runtime::KeepArena.call(&mut self.code.b, &[keeper, start]);
    }

    pub(super) fn launch_all(&mut self, launches: &[Named<'_>]) {
        let counts = launches.iter().map(|named| named.launch.addresses.len() + named.launch.symbols.len());
        let count = counts.max().unwrap_or(0) as i64;
        let arguments = self.code.stack(Type::I64, count);
        let words: Vec<Value> = (0..count).map(|word| self.code.offset(arguments, Type::I64, word)).collect();
        launches.iter().for_each(|named| self.launch(named, &words));
    }

    fn launch(&mut self, &Named { launch, kernel, label }: &Named<'_>, words: &[Value]) {
        self.code.b.location = launch.location;
        let mut arguments = Vec::new();
        for (buffer, offset) in &launch.addresses {
            let (start, own) = self.addresses[buffer];
            arguments.push(self.code.offset(start, Type::I8, own.wrapping_add(*offset)));
        }
        let symbols: Vec<Value> = launch.symbols.iter().map(|symbol| self.code.symbols[symbol.0]).collect();
        for (&argument, &word) in arguments.iter().chain(&symbols).zip(words) {
            self.code.store(argument, word);
        }
        let all_symbols = std::mem::replace(&mut self.code.symbols, symbols);
        let work = Work::of(self.code, &launch.kernel);
        self.code.symbols = all_symbols;

        let mut operands =
            vec![self.address_of(kernel), words[0], self.code.value(work.units), self.code.value(work.shares)];
        let Some(label) = label else {
            Runtime::Launch.call(&mut self.code.b, &operands);
            return;
        };
        operands.extend([self.address_of(label), self.code.value(work.operations)]);
        Runtime::LaunchProfiled.call(&mut self.code.b, &operands);
    }
}
