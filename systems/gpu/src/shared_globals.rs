//! Keeps outlining from giving a kernel its own copy of a global that the host or another kernel also reads or writes.
//!
//! Such a global stays on the host. The launch gets it as an argument, and has it registered with the device meanwhile.

use tessir_core_dialects::memref;
use tessir_engine::arena::Address;
use tessir_engine::interfaces::{EffectKind, Visibility};
use tessir_engine::interned::TypeKind;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, LaunchOp};

/// The number by which NVIDIA and AMD both know workgroup memory.
const WORKGROUP_SPACE: i64 = 3;

/// A launch that outlining will take.
struct Launch {
    op: Address,
    location: Location,
    /// The symbols that its body names.
    names: Vec<Ident>,
}

/// Who names which symbols of one module.
#[derive(Default)]
struct References {
    symbols: HashMap<Ident, Op>,
    /// What each symbol names outside its launches.
    names: HashMap<Ident, Vec<Ident>>,
    /// What the ops that are no symbols name, and the symbols that are public or hold a launch.
    roots: Vec<Ident>,
    launches: Vec<Launch>,
    /// The symbols that some op does more with than load from.
    written: HashSet<Ident>,
}

/// Rewrites the launches in the symbols of `block`, the block of a module.
///
/// # Errors
/// At a launch that reaches a shared global in a way that no argument can stand for. Nothing has changed then.
pub(super) fn pass_as_arguments(cx: &Context, ir: &mut Body, block: Block) -> Result {
    if !block.ops(ir).any(|op| is_mutable_global(ir, op)) {
        return Ok(());
    }
    let references = References::of(ir, block);
    let shared = references.shared_globals(ir);
    for launch in &references.launches {
        references.check(ir, launch, &shared)?;
    }
    for launch in &references.launches {
        if launch.names.iter().any(|name| shared.contains(name)) {
            let (body, op) = launch.op.get_mut(ir).map_err(|error| error.at(launch.location))?;
            hoist(&mut Builder::before(cx, body, op), LaunchOp::wrap(op), &shared);
        }
    }
    Ok(())
}

/// Whether `op` defines memory that can change and outlives a launch.
fn is_mutable_global(ir: &Body, op: Op) -> bool {
    if let Some(global) = op.interface::<gpu::Global>(ir) {
        return (global.is_mutable)(ir, op);
    }
    let Some(global) = op.cast::<memref::GlobalOp>(ir) else { return false };
    let is_workgroup =
        |space: Attr| space == gpu::AddressSpace::Workgroup.attr(ir) || space.as_i64(ir) == Some(WORKGROUP_SPACE);
    !global.constant(ir) && !global.ty(ir).memory_space(ir).is_some_and(is_workgroup)
}

/// Whether code outside the module can reach the memory of the symbol `op`, or call it.
fn is_exported(ir: &Body, op: Op) -> bool {
    if let Some(global) = op.interface::<gpu::Global>(ir) {
        return (global.is_exported)(ir, op);
    }
    let is_on_device = op.cast::<memref::GlobalOp>(ir).is_some_and(|global| global.ty(ir).memory_space(ir).is_some());
    op.visibility(ir) != Visibility::Private && !is_on_device
}

/// Whether `op` gives an address whose users only read from it.
fn only_loads(ir: &Body, op: Op) -> bool {
    let reads =
        |user: Op| !user.has_no_effects(ir) && user.all_effects(ir, |_, _, effect| effect.kind == EffectKind::Read);
    op.has_no_effects(ir) && op.results(ir).len() == 1 && op.result_at(ir, 0).users(ir).all(reads)
}

impl References {
    fn of(ir: &Body, block: Block) -> Self {
        let mut references = Self::default();
        for op in block.ops(ir).filter(|op| !op.has(ir, Traits::SYMBOL_TABLE)) {
            let earlier_launches = references.launches.len();
            let mut names = Vec::new();
            references.scan(ir, op, &mut names);
            let Some(name) = op.symbol_name(ir) else {
                references.roots.append(&mut names);
                continue;
            };
            if is_exported(ir, op) || references.launches.len() > earlier_launches {
                references.roots.push(name);
            }
            references.symbols.insert(name, op);
            references.names.insert(name, names);
        }
        references
    }

    /// Adds what `op` names outside launches to `names`, and records the launches.
    fn scan(&mut self, ir: &Body, op: Op, names: &mut Vec<Ident>) {
        if let Some(launch) = op.cast::<LaunchOp>(ir) {
            let mut names = Vec::new();
            for inner in launch.body_region(ir).walk(ir) {
                self.add_names(ir, inner, &mut names);
            }
            self.launches.push(Launch { op: ir.address(op), location: op.location(ir), names });
            return;
        }
        self.add_names(ir, op, names);
        if op.has(ir, Traits::SYMBOL_TABLE) {
            return;
        }
        let body = op.body(ir);
        for inner in op.regions(ir).flat_map(|region| region.ops(body)) {
            recurse(|| self.scan(body, inner, names));
        }
    }

    fn add_names(&mut self, ir: &Body, op: Op, names: &mut Vec<Ident>) {
        let start = names.len();
        op.symbol_refs(ir, &mut |name, nested| names.extend(nested.is_empty().then_some(name)));
        if !only_loads(ir, op) {
            self.written.extend(&names[start..]);
        }
    }

    /// `start` and all that it leads to, in the order in which they are found.
    fn reach(&self, start: impl IntoIterator<Item = Ident>) -> Vec<Ident> {
        let mut seen = HashSet::default();
        let mut found: Vec<Ident> = start.into_iter().filter(|&name| seen.insert(name)).collect();
        let mut next = 0;
        while let Some(name) = found.get(next) {
            let named = self.names.get(name).map_or(&[][..], Vec::as_slice);
            found.extend(named.iter().filter(|&&name| seen.insert(name)));
            next += 1;
        }
        found
    }

    /// The globals that can change and that a launch reaches, and the host or another launch too.
    fn shared_globals(&self, ir: &Body) -> HashSet<Ident> {
        let mut user_counts = HashMap::<Ident, usize>::default();
        for name in self.launches.iter().flat_map(|launch| self.reach(launch.names.iter().copied())) {
            *user_counts.entry(name).or_default() += 1;
        }
        // What no launch reaches can only be the host's, and may be its entry point.
        let unreached = self.symbols.keys().filter(|name| !user_counts.contains_key(name));
        for name in self.reach(self.roots.iter().chain(unreached).copied()) {
            *user_counts.entry(name).or_default() += 1;
        }
        let is_mutable = |name: &Ident| {
            let global = self.symbols.get(name).filter(|&&op| is_mutable_global(ir, op));
            global.is_some_and(|&op| self.written.contains(name) || is_exported(ir, op))
        };
        user_counts.into_iter().filter(|(name, count)| *count > 1 && is_mutable(name)).map(|(name, _)| name).collect()
    }

    fn check(&self, top: &Body, launch: &Launch, shared: &HashSet<Ident>) -> Result {
        let (ir, op) = launch.op.get(top).map_err(|error| error.at(launch.location))?;
        let refuse = |name: Ident, remedy: &str| {
            let name = name.text(ir);
            let message =
                format!("cannot be outlined: its kernel would change a copy of @{name}, which others use too");
            Err(op.error(ir, format_args!("{message}; {remedy}")))
        };
        let can_pass = |name: &Ident| {
            let global = self.symbols[name].cast::<memref::GlobalOp>(top);
            global.is_some_and(|global| global.ty(top).memory_space(top).is_none())
        };
        if let Some(&name) = launch.names.iter().find(|name| shared.contains(name) && !can_pass(name)) {
            return refuse(name, "keep the data in memory from `gpu.alloc`");
        }
        let indirect = launch.names.iter().filter_map(|name| self.names.get(name)).flatten();
        match self.reach(indirect.copied()).into_iter().find(|name| shared.contains(name)) {
            Some(name) => refuse(name, "pass it to the function that uses it, run --inline, or make it constant"),
            None => Ok(()),
        }
    }
}

/// Has the body of `launch` use the host's `shared` globals. `b` stands before it.
fn hoist(b: &mut Builder<'_>, launch: LaunchOp, shared: &HashSet<Ident>) {
    let cx = b.cx();
    let gets = launch.body_region(b).walk(b).filter_map(|op| op.cast::<memref::GetGlobalOp>(b));
    let gets: Vec<_> = gets.filter(|get| shared.contains(&get.global(b))).collect();
    let mut hoisted = HashMap::<Ident, Value>::default();
    let mut registered = Vec::new();
    for get in gets {
        if let Some(&memref) = hoisted.get(&get.global(b)) {
            b.replace_op(*get, &[memref]);
            continue;
        }
        b.move_op(*get, Position::Before(*launch));
        let memref = get.result(b);
        hoisted.insert(get.global(b), memref);
        let element = memref.ty(b).element_or_self(cx);
        let unranked = memref::CastOp::emit(b, Type::new(cx, TypeKind::UnrankedMemRef(element, None)), memref);
        gpu::HostRegisterOp::build(b, unranked);
        registered.push(unranked);
    }
    b.position = Position::after(b, *launch);
    if let Some(token) = launch.async_token(b) {
        gpu::WaitOp::build(b, None, &[token]);
    }
    for unranked in registered {
        gpu::HostUnregisterOp::build(b, unranked);
    }
}
