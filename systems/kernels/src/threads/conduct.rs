//! Whether code does the same on any threads, and fits their stacks.
//!
//! A parallel loop promises that its iterations do not race. Programs that break the promise work on one thread, so it
//! is trusted only where each address that is written is computed from every counter.

use tessir_core_dialects::func::{self, CallOp, FuncOp};
use tessir_core_dialects::scf::{self, ForOp, ParallelOp};
use tessir_core_dialects::{cf, memref};
use tessir_engine::interfaces::{EffectKind, Loop};
use tessir_engine::interned::element_count;
use tessir_engine::*;

use super::work::{Work, dimensions};

/// The bytes of stack that an iteration may take: a quarter of what Rust gives a thread.
const MOST_STACK: i64 = 512 << 10;
/// What a call takes of the stack, and what the spilled result of an op does, besides any vector.
const FRAME_BYTES: i64 = 256;
const SPILL_BYTES: i64 = 8;

/// The inputs that a value is computed from, one bit each. The inputs are a loop's counters or a function's arguments.
type Sources = u64;
/// The mark of a buffer that the code has allocated itself.
const OWN: Sources = 1 << 63;

/// What code does that may run on any thread.
#[derive(Clone, Default)]
pub(super) struct Conduct {
    /// The sources of each address that it writes outside its own buffers.
    writes: Vec<Sources>,
    stack: i64,
    pub(super) callees: Vec<Ident>,
}

impl Conduct {
    /// Whether all addresses that are written depend on the input at `position`.
    pub(super) fn writes_apart_along(&self, position: usize) -> bool {
        self.writes.iter().all(|sources| sources >> position & 1 == 1)
    }
}

/// What is known of the functions of a module.
pub(super) struct Callees<'a> {
    ir: &'a Body,
    symbols: &'a HashMap<Ident, Op>,
    /// The conduct and the operations of each. `None` also while it is being examined, which rules out recursion.
    known: HashMap<Ident, Option<(Conduct, f64)>>,
}

impl<'a> Callees<'a> {
    pub(super) fn new(ir: &'a Body, symbols: &'a HashMap<Ident, Op>) -> Self {
        Self { ir, symbols, known: HashMap::default() }
    }

    /// About how many operations a call takes, of a function whose conduct is known.
    pub(super) fn operations(&self, name: Ident) -> f64 {
        self.known.get(&name).and_then(Option::as_ref).map_or(0.0, |&(_, operations)| operations)
    }

    /// `roots`, whose conduct is known, and all that they call.
    pub(super) fn reached_from(&self, roots: impl Iterator<Item = Ident>) -> HashSet<Ident> {
        let mut reached = HashSet::default();
        let mut pending: Vec<Ident> = roots.collect();
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.known[&name].iter().flat_map(|(conduct, _)| &conduct.callees));
            }
        }
        reached
    }

    fn function(&mut self, name: Ident) -> Option<&Conduct> {
        if !self.known.contains_key(&name) {
            self.known.insert(name, None);
            let function = self.symbols.get(&name)?.cast::<FuncOp>(self.ir)?;
            let body = function.body(self.ir);
            let region = function.body_region(self.ir);
            let conduct = recurse(|| self.conduct(body, region))?;
            let operations = Work::of(body, region, &HashSet::default(), self).fixed();
            self.known.insert(name, Some((conduct, operations)));
        }
        self.known[&name].as_ref().map(|(conduct, _)| conduct)
    }

    /// The conduct of `region`, whose arguments are the inputs. `None` if it must stay on the program's own thread.
    pub(super) fn conduct(&mut self, ir: &Body, region: Region) -> Option<Conduct> {
        let inputs = region.entry(ir)?.args(ir);
        (inputs.len() <= OWN.ilog2() as usize).then_some(())?;
        let mut scan = Scan {
            ir,
            sources: inputs.enumerate().map(|(position, input)| (input, 1 << position)).collect(),
            conduct: Conduct { stack: FRAME_BYTES, ..Conduct::default() },
            unscoped: HashSet::default(),
        };
        let mut deepest_call = 0;
        for op in region.walk(ir) {
            match op.cast::<CallOp>(ir) {
                Some(call) => deepest_call = deepest_call.max(scan.call(call, self.function(call.callee(ir))?)),
                None => scan.effects(op)?,
            }
            scan.conduct.stack = scan.conduct.stack.saturating_add(scan.stack(op)?);
            scan.pass_on(op);
        }
        let mut conduct = scan.conduct;
        conduct.stack = conduct.stack.saturating_add(deepest_call);
        conduct.writes.retain(|sources| sources & OWN == 0);
        conduct.writes.sort_unstable();
        conduct.writes.dedup();
        (conduct.stack <= MOST_STACK).then_some(conduct)
    }
}

struct Scan<'a> {
    ir: &'a Body,
    sources: HashMap<Value, Sources>,
    conduct: Conduct,
    /// The ops that may run many times before their stack memory is freed.
    unscoped: HashSet<Op>,
}

impl Scan<'_> {
    fn sources_of(&self, values: impl IntoIterator<Item = Value>) -> Sources {
        values.into_iter().fold(0, |all, value| all | self.sources.get(&value).copied().unwrap_or(0))
    }

    fn add_sources(&mut self, value: Value, sources: Sources) {
        let kept = if value.ty(self.ir).is_memref(self.ir) { sources } else { sources & !OWN };
        *self.sources.entry(value).or_default() |= kept;
    }

    /// Gives the stack that the callee takes.
    fn call(&mut self, call: CallOp, callee: &Conduct) -> i64 {
        for written in &callee.writes {
            let arguments = call.operands(self.ir).enumerate().filter(|(position, _)| written >> position & 1 == 1);
            self.conduct.writes.push(self.sources_of(arguments.map(|(_, argument)| argument)));
        }
        self.conduct.callees.push(call.callee(self.ir));
        callee.stack
    }

    /// Notes what `op` writes. `None` if it has another effect that could show the order of iterations.
    fn effects(&mut self, op: Op) -> Option<()> {
        let ir = self.ir;
        let dialect = op.def(ir).dialect();
        let is_understood = [&cf::DIALECT, &func::DIALECT, &memref::DIALECT, &scf::DIALECT].contains(&dialect)
            || dialect == &tessir_vector_dialects::vector::DIALECT
            || op.has(ir, Traits::NO_EFFECTS) && op.regions(ir).next().is_none();
        let is_atomic = op.is::<memref::AtomicRMWOp>(ir) || op.is::<memref::GenericAtomicRMWOp>(ir);
        let is_on_tensors = op.operands(ir).chain(op.results(ir)).any(|value| value.ty(ir).is_tensor(ir));
        let names_symbol = op.is::<func::ConstantOp>(ir) || op.has(ir, Traits::SYMBOL);
        if !is_understood || is_atomic || is_on_tensors || names_symbol || super::is_mapped(ir, op) {
            return None;
        }
        let mut effects = Vec::new();
        op.own_effects(ir, &mut |effect| effects.push(effect)).then_some(())?;
        for effect in &effects {
            match effect.kind {
                EffectKind::Read => {}
                EffectKind::Allocate => self.add_sources(effect.value?, OWN),
                _ => {
                    let buffer = effect.value?;
                    let following = op.operands(ir).skip_while(|&operand| operand != buffer);
                    let indices = following.filter(|operand| operand.ty(ir).is_index());
                    self.conduct.writes.push(self.sources_of(indices.chain([buffer])));
                }
            }
        }
        Some(())
    }

    /// The bytes of stack that `op` takes, if there is a bound.
    fn stack(&mut self, op: Op) -> Option<i64> {
        let ir = self.ir;
        let repeats = |parent: Op| {
            !parent.has(ir, Traits::ALLOCATION_SCOPE)
                && (parent.interface::<Loop>(ir).is_some() || self.unscoped.contains(&parent))
        };
        if !op.block(ir)?.is_entry(ir) || op.parent(ir).is_some_and(repeats) {
            self.unscoped.insert(op);
        }
        if op.is::<memref::AllocaOp>(ir) {
            return bytes_of(ir, op.result_at(ir, 0).ty(ir)).filter(|_| !self.unscoped.contains(&op));
        }
        op.results(ir).types().try_fold(0, |sum: i64, ty| match ty.shape(ir) {
            Some(_) if ty.as_vector(ir).is_some() => sum.checked_add(bytes_of(ir, ty)?),
            Some(shape) => Some(sum + SPILL_BYTES * (3 + 2 * shape.len() as i64)),
            None => Some(sum + SPILL_BYTES),
        })
    }

    /// Gives sources to the values that `op` defines or yields. What is read from memory has none.
    fn pass_on(&mut self, op: Op) {
        let ir = self.ir;
        if op.is::<scf::YieldOp>(ir) || op.is::<memref::AllocaScopeReturnOp>(ir) {
            let results = op.parent(ir).into_iter().flat_map(|parent| parent.results(ir));
            results.zip(op.operands(ir)).for_each(|(result, value)| self.add_sources(result, self.sources_of([value])));
        } else if op.is::<ForOp>(ir) || op.is::<ParallelOp>(ir) {
            let inits = op.cast::<ForOp>(ir).into_iter().flat_map(|op| op.inits(ir));
            let starts = dimensions(ir, op).into_iter().map(|[lower, ..]| lower).chain(inits);
            let arguments = op.regions(ir).filter_map(|region| region.entry(ir)).flat_map(|block| block.args(ir));
            arguments.zip(starts).for_each(|(argument, start)| self.add_sources(argument, self.sources_of([start])));
        } else if op.regions(ir).next().is_none() && op.has_no_effects(ir) {
            let sources = self.sources_of(op.operands(ir));
            op.results(ir).for_each(|result| self.add_sources(result, sources));
        }
    }
}

/// At least the bytes of the elements of a value of type `ty`, if its shape is static.
pub(super) fn bytes_of(cx: &Context, ty: Type) -> Option<i64> {
    if let Some(part) = ty.as_complex(cx) {
        return bytes_of(cx, part)?.checked_mul(2);
    }
    let Some(element) = ty.element(cx) else {
        return Some(ty.constant_width()?.div_ceil(8).next_power_of_two().into());
    };
    let shape = ty.shape(cx).filter(|shape| !shape.contains(&DYNAMIC) && !element.is_memref(cx))?;
    element_count(shape)?.checked_mul(bytes_of(cx, element)?)
}
