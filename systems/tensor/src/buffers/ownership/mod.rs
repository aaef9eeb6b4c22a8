//! `--ownership-based-buffer-deallocation`: each block frees the buffers that it owns and does not pass on.
//!
//! A block owns what its ops allocate or return from calls. Where a memref leaves a block, an `i1` flag beside it says
//! whether the ownership goes along. A region never gets the ownership of a buffer from outside it, and a function
//! never gets that of an argument. So the buffers that two ops of a block own are distinct, and pointers are compared
//! only among the results of one op, or where a memref that lives on is one of several.
//!
//! A caller owns what a function returns, so the function returns a clone of what it does not own. A result with the
//! attribute `bufferization.manual_deallocation`, on both the function and its calls, is left as it is.

mod branches;
mod flags;
mod release;

use tessir_core_dialects::promises::{Deallocates, HasAllocation};
use tessir_core_dialects::{arith, func, memref, scf, ub};
use tessir_engine::arena::{SideTable, ValueList, Values};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::erase_unreachable_blocks;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::{self, CloneOp, DeallocOp, MANUAL_DEALLOCATION};

use self::flags::Flags;
use self::release::{Group, Owned};
use super::aliases::{Aliases, Node};
use super::{Allocation, Deallocation};
use crate::tensor::{check_promise, promised};

/// `--ownership-based-buffer-deallocation`.
pub static OWNERSHIP_BASED_BUFFER_DEALLOCATION: PassDef =
    PassDef::new("ownership-based-buffer-deallocation", "Free each buffer where its owner is done with it", |pass| {
        let is_dynamic = prepare(pass);
        pass.map_bodies(|body| insert_deallocations(body, is_dynamic)).map(drop)
    })
    .options(&[&DYNAMIC_OWNERSHIP])
    .builds(BUILT);

pub(super) static BUILT: &[&DialectDef] =
    &[&arith::DIALECT, &bufferization::DIALECT, &func::DIALECT, &memref::DIALECT, &scf::DIALECT];

pub(super) static DYNAMIC_OWNERSHIP: PassOption<bool> = PassOption::new(
    "private-function-dynamic-ownership",
    "false",
    "Let a private function return whether it owns a buffer, in place of a clone of one that it does not own",
);

/// Changes the signatures that the option asks for, and says whether it did. Only a pass on a module sees all calls.
pub(super) fn prepare(pass: &mut PassContext<'_>) -> bool {
    let is_dynamic = *pass.option(&DYNAMIC_OWNERSHIP) && pass.op.has(pass.ir, Traits::SYMBOL_TABLE);
    if is_dynamic {
        flags::extend_signatures(pass.body_mut());
    }
    is_dynamic
}

/// The work on one function.
struct Planner {
    aliases: Aliases,
    flags: Flags,
    /// The bases that some block owns for sure.
    surely_owned: SideTable<Value, ()>,
    /// For each result of the function, whether it is manual.
    manual_results: Vec<bool>,
}

/// Inserts the deallocations of a body, if it is that of a function. [`prepare`] comes first.
pub(super) fn insert_deallocations(pass: &mut BodyContext<'_>, is_dynamic: bool) -> Result {
    let owner = pass.owner();
    let Some(entry) = pass.ir.entry().filter(|_| owner.op.interface::<Function>(owner.ir).is_some()) else {
        return Ok(());
    };
    let has_memref = |values: Values<'_>| values.types().any(|ty| ty.is_memref(pass.ir));
    if !has_memref(entry.args(pass.ir)) && !pass.ir.live_ops().any(|op| has_memref(op.results(pass.ir))) {
        return Ok(());
    }
    erase_unreachable_blocks(pass.ir);
    let flags = Flags::add(pass, is_dynamic)?;
    let aliases = Aliases::with_calls(pass.ir, &|call| !flags.is_dynamic_call(call))?;
    let results =
        owner.op.interface::<Function>(owner.ir).map_or(0, |own| (own.signature)(owner.ir, owner.op).results.len());
    let manual_results = (0..results).map(|position| is_manual_result(owner.ir, owner.op, position)).collect();
    let mut planner = Planner { aliases, flags, surely_owned: SideTable::default(), manual_results };
    let b = &mut Builder::new(pass.cx(), pass.ir, Position::End(entry), owner.op.location(owner.ir));
    let regions: Vec<Region> = b.roots().chain(b.walk().flat_map(|op| op.local_regions(b))).collect();
    for region in regions {
        planner.region(b, region)?;
    }
    planner.flags.erase_unused_constants(b);
    Ok(())
}

fn is_manual(ir: &Body, op: Op) -> bool {
    op.attr_dict(ir).is_some() && op.attr(ir, MANUAL_DEALLOCATION).is_some()
}

/// Whether a result of `op`, a function or a call, is for the program itself to free.
fn is_manual_result(ir: &Body, op: Op, position: usize) -> bool {
    let dicts = op.attr(ir, "res_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    dicts.get(position).is_some_and(|dict| dict.get(ir, MANUAL_DEALLOCATION).is_some())
}

/// Whether the block of `op` owns all its memref results.
fn gives_ownership(ir: &Body, op: Op) -> Result<bool> {
    if !op.results(ir).types().any(|ty| ty.is_memref(ir)) {
        return Ok(false);
    }
    check_promise::<Deallocates>(ir, op)?;
    let is_on_heap = promised::<Allocation, HasAllocation>(ir, op)?.is_some_and(|allocation| allocation.is_on_heap);
    Ok(is_on_heap && !is_manual(ir, op) || op.interface::<Call>(ir).is_some())
}

impl Planner {
    fn region(&mut self, b: &mut Builder<'_>, region: Region) -> Result {
        let Some(entry) = region.entry(b) else { return Ok(()) };
        if region.op(b).is_some_and(|op| !self.flags.holds_owner(op)) {
            return region.ops(b).try_for_each(|op| self.check(b, op));
        }
        if entry.next(b).is_some() {
            return self.branching_region(b, region);
        }
        let owned = self.owned_in(b, entry, Vec::new())?;
        self.leave(b, entry, &[(&owned, self.aliases.floor(entry))])
    }

    /// What `block` may own at its end. It gets the bases `live_in` from other blocks, each with its flag.
    fn owned_in(&mut self, ir: &Body, block: Block, mut live_in: Vec<(Node, Value)>) -> Result<Owned> {
        let mut owned = Owned::default();
        let flagged = |value: Value| self.aliases.node(value).zip(self.flags.of(value));
        live_in.extend(block.args(ir).filter_map(flagged));
        owned.add(&self.aliases, live_in);
        for op in block.ops(ir) {
            self.check(ir, op)?;
            let is_owner = !self.flags.is_dynamic_call(op) && gives_ownership(ir, op)?;
            let flag = |result: Value| match is_owner {
                true => Some(self.flags.yes).filter(|_| !is_manual_result(ir, op, result.position(ir))),
                false => self.flags.of(result),
            };
            let results: Group =
                op.results(ir).filter_map(|result| self.aliases.node(result).zip(flag(result))).collect();
            for &(node, _) in results.iter().filter(|_| is_owner) {
                self.surely_owned.insert(self.aliases.value(node), ());
            }
            owned.add(&self.aliases, results);
        }
        Ok(owned)
    }

    fn check(&self, ir: &Body, op: Op) -> Result {
        self.check_frees(ir, op)?;
        op.cast(ir).map_or(Ok(()), |store| self.check_store(ir, store))
    }

    /// Refuses to store a buffer that a block may free where it could be loaded after that.
    fn check_store(&self, ir: &Body, op: memref::StoreOp) -> Result {
        let Some(stored) = self.aliases.base_of(op.value(ir)) else { return Ok(()) };
        let maker = |base: Node| self.aliases.value(base).defining_op(ir);
        let is_owned = |&base: &Node| maker(base).is_some_and(|maker| matches!(gives_ownership(ir, maker), Ok(true)));
        let slot = self.aliases.base_of(op.memref(ir)).and_then(maker).filter(|slot| slot.is::<memref::AllocaOp>(ir));
        let ends_together = slot.zip(maker(stored)).is_some_and(|(slot, maker)| slot.block(ir) == maker.block(ir));
        let may_be_owned = self.aliases.upstream(stored, 0).is_none_or(|bases| bases.iter().any(is_owned));
        if may_be_owned && !(ends_together && is_owned(&stored)) {
            let remedy = format!("give its allocation the attribute '{MANUAL_DEALLOCATION}'");
            return Err(op.error(ir, format_args!("stores a buffer that may be freed before it is loaded; {remedy}")));
        }
        Ok(())
    }

    /// Refuses an op that would free a buffer a second time.
    fn check_frees(&self, ir: &Body, op: Op) -> Result {
        if op.is::<memref::ReallocOp>(ir) && !is_manual(ir, op) {
            return Err(
                op.error(ir, "frees a buffer before deallocation; run --expand-realloc=emit-deallocs=false first")
            );
        }
        let mut frees_owned = false;
        op.own_effects(ir, &mut |effect| {
            let base = effect.value.filter(|_| effect.kind == EffectKind::Free).and_then(|v| self.aliases.base_of(v));
            frees_owned |= base.is_some_and(|base| self.surely_owned.contains(self.aliases.value(base)));
        });
        if frees_owned || op.is::<DeallocOp>(ir) || op.is::<memref::DeallocOp>(ir) && !is_manual(ir, op) {
            let remedy = format!("remove it, or give it and the allocation the attribute '{MANUAL_DEALLOCATION}'");
            return Err(op.error(ir, format_args!("frees a buffer that deallocation may free too; {remedy}")));
        }
        Ok(())
    }

    /// Ends a block from which control leaves the region. It frees `holdings`, each with the floor of its searches.
    fn leave(&mut self, b: &mut Builder<'_>, block: Block, holdings: &[(&Owned, Node)]) -> Result {
        let Some(end) = block.last(b).filter(|last| last.is_region_exit(b)) else {
            self.release_all(&mut b.at(Position::End(block)), holdings, &[]);
            return Ok(());
        };
        if end.is::<ub::UnreachableOp>(b) {
            return Ok(());
        }
        let b = &mut b.at(Position::Before(end));
        b.location = end.location(b);
        let is_known = promised::<Deallocation, Deallocates>(b, end)?.is_some() || end.has(b, Traits::RETURN_LIKE);
        let parent = block.parent(b);
        if parent.is_none() && is_known {
            self.leave_function(b, end, holdings);
        } else if let Some(passed) = parent.and_then(|parent| self.flags.passed_by(b, parent, end)) {
            let flags = self.release_all(b, holdings, &passed);
            flags::append_operands(b, end, &flags);
        } else if holdings.iter().any(|holding| !holding.0.is_empty()) {
            if !is_known && parent.is_none_or(|parent| parent.interface::<RegionFlow>(b).is_none()) {
                return Err(
                    end.error(b, "ends a block that has buffers to free, but lacks the interface `Deallocation`")
                );
            }
            let used = self.memrefs(end.walk(b).flat_map(|inner| inner.operands(b)));
            let outer = |memref: &Value| memref.defining_op(b).is_none_or(|maker| !end.contains(b, maker));
            let used: ValueList = used.into_iter().filter(outer).collect();
            if self.release_all(b, holdings, &used).iter().any(|&flag| flag != self.flags.no) {
                return Err(end.error(b, "uses a buffer that its block must free, and cannot pass on its ownership"));
            }
        }
        Ok(())
    }

    fn memrefs(&self, values: impl Iterator<Item = Value>) -> ValueList {
        values.filter(|&value| self.aliases.node(value).is_some()).collect()
    }

    fn leave_function(&mut self, b: &mut Builder<'_>, end: Op, holdings: &[(&Owned, Node)]) {
        let returned = self.memrefs(end.operands(b));
        let flags = self.release_all(b, holdings, &returned);
        if self.flags.are_returned {
            return flags::append_operands(b, end, &flags);
        }
        let mut owned = HashMap::<Value, Value>::default();
        let manual = end.operands(b).zip(&self.manual_results).filter(|entry| *entry.1);
        let manual: ValueList = manual.map(|entry| entry.0).collect();
        let is_lacking = |&(memref, flag): &(&Value, Value)| flag != self.flags.yes && !manual.contains(memref);
        for (&memref, flag) in returned.iter().zip(flags).filter(is_lacking) {
            let ty = memref.ty(b);
            let clone = |b: &mut Builder<'_>| CloneOp::emit(b, ty, memref);
            owned.entry(memref).or_insert_with(|| match flag == self.flags.no {
                true => clone(b),
                false => scf::IfOp::with_branches(b, &[ty], flag, |_| [memref], |b| [clone(b)]).result_at(b, 0),
            });
        }
        let operands: ValueList = end.operands(b).map(|value| *owned.get(&value).unwrap_or(&value)).collect();
        b.set_operands(end, &operands);
    }
}
