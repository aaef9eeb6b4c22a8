//! The verifier's one walk over all ops. It checks each against its declaration, and lists the few that the later
//! layers have anything to check in.

use super::{check_declaration, declaration, traits};
use crate::arena::{Signature, SignatureCache, Verdict};
use crate::support::reuse::{self, Shelf};
use crate::{Block, Body, Op, Region, Result, Traits};

bitflags::bitflags! {
    /// What is left to check in an op that matches its declaration. It follows from the op's signature.
    #[derive(Clone, Copy, Default)]
    struct Left: u8 {
        /// Its traits or its own verifier.
        const OWN = 16;
        /// Its symbol references or its dialects' attributes.
        const LAST = 32;
        /// Each of these disproves a fact.
        const NOT_PLAIN = Verdict::PLAIN.bits();
        const SYMBOL_USES = Verdict::NO_SYMBOL_USES.bits();
        /// Its traits refuse its types, which is reported in its turn.
        const BAD_TYPES = 64;
    }
}

/// The ops that each later layer looks at, in source order.
#[derive(Default)]
pub(super) struct Findings {
    /// Those with regions or successors, and those with an operand that is not plainly defined before them.
    pub(super) structure: Vec<Op>,
    pub(super) own: Vec<Op>,
    pub(super) last: Vec<Op>,
    /// What is true of the ops if the later layers pass.
    pub(super) verdict: Verdict,
    /// Whether all ops have types that their traits accept.
    pub(super) has_sound_types: bool,
}

/// What a thread keeps from one body to the next.
#[derive(Default)]
struct Surveyor {
    /// For the view with the id `view`.
    known: SignatureCache<Left>,
    view: u64,
    /// Salts the signatures, so that a change of the view forgets them all.
    generation: u32,
    /// By row: for each value that has been passed, the row of its block plus one.
    homes: Vec<u32>,
    /// By row plus one: whether all values of the block that have been passed dominate the current op.
    open: Vec<bool>,
    found: Findings,
    spares: Vec<Findings>,
}

thread_local! {
    static SURVEYOR: Shelf<Surveyor> = const { Shelf::new(None) };
}

/// Checks the declarations of the ops of `ir`, and runs `then` on the findings.
pub(super) fn with_findings(ir: &Body, then: impl FnOnce(&Findings) -> Result) -> Result {
    const MOST_SPARES: usize = 8;
    let size = ir.op_rows().max(ir.value_rows());
    let found =
        reuse::with(&SURVEYOR, size, |surveyor| surveyor.run(ir).map(|()| std::mem::take(&mut surveyor.found)))?;
    let status = then(&found);
    reuse::with(&SURVEYOR, size, |surveyor| {
        surveyor.spares.extend((surveyor.spares.len() < MOST_SPARES).then_some(found))
    });
    status
}

impl Surveyor {
    fn run(&mut self, ir: &Body) -> Result {
        if std::mem::replace(&mut self.view, ir.view().id()) != self.view {
            self.generation = Some(self.generation + 1).filter(|&next| next < 1 << 31).unwrap_or_else(|| {
                self.known = SignatureCache::default();
                1
            });
        }
        self.found = self.spares.pop().unwrap_or_default();
        self.found.structure.clear();
        self.found.own.clear();
        self.found.last.clear();
        self.found.verdict = Verdict::all() - Verdict::SUITS_OWNER;
        self.found.has_sound_types = true;
        reuse::reset(&mut self.homes, ir.value_rows());
        reuse::reset(&mut self.open, ir.block_rows() + 1);
        ir.roots().try_for_each(|region| self.region(ir, region))
    }

    fn region(&mut self, ir: &Body, region: Region) -> Result {
        let Some(entry) = region.entry(ir) else { return Ok(()) };
        for block in region.blocks(ir) {
            self.open[block.row() + 1] = true;
            self.block(ir, block)?;
            self.open[block.row() + 1] = block == entry;
        }
        self.open[entry.row() + 1] = false;
        Ok(())
    }

    #[inline]
    fn block(&mut self, ir: &Body, block: Block) -> Result {
        let home = block.row() as u32 + 1;
        let mut signature = Signature::NONE;
        for arg in block.args(ir) {
            self.homes[arg.row()] = home;
            if !crate::text::ops::is_plain_type(ir, arg.ty(ir)) {
                self.found.verdict -= Verdict::PLAIN;
            }
        }
        for op in block.ops(ir) {
            let is_leaf = op.is_leaf(ir);
            // No two symbols of a table have one signature.
            let may_repeat = is_leaf || !op.has(ir, Traits::SYMBOL) || op.symbol_name(ir).is_none();
            let salt = self.generation << 1 | u32::from(is_leaf);
            let hash = if may_repeat { op.signature(ir, salt, &mut signature) } else { None };
            let left = match hash.and_then(|hash| self.known.get(hash, &signature)) {
                Some(&left) if is_leaf => left,
                Some(&left) => declaration::check_control(ir, op).map(|()| left)?,
                None => {
                    let left = examine(ir, op)?;
                    if let Some(hash) = hash.filter(|_| ir.uses_caches()) {
                        self.known.insert(hash, &signature, left);
                    }
                    left
                }
            };
            if !op.operand_rows(ir).fold(is_leaf, |all, row| all & self.open[self.homes[row] as usize]) {
                self.found.structure.push(op);
            }
            if !left.is_empty() {
                self.found.own.extend(left.contains(Left::OWN).then_some(op));
                self.found.last.extend(left.contains(Left::LAST).then_some(op));
                self.found.verdict -= Verdict::from_bits_truncate(left.bits());
                self.found.has_sound_types &= !left.contains(Left::BAD_TYPES);
                if op.local_regions(ir).len() > 0 {
                    crate::recurse(|| op.local_regions(ir).try_for_each(|region| self.region(ir, region)))?;
                }
            }
            op.result_rows(ir).for_each(|row| self.homes[row] = home);
        }
        Ok(())
    }
}

#[inline(never)]
fn examine(ir: &Body, op: Op) -> Result<Left> {
    check_declaration(ir, op)?;
    let def = op.def(ir);
    let is_leaf = op.is_leaf(ir);
    let mut left = Left::empty();
    let depends_on_place = def.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) || !def.parents.is_empty();
    left.set(Left::BAD_TYPES, traits::check_types(ir, op).is_err());
    left.set(Left::OWN, !is_leaf || depends_on_place || def.verify.is_some() || left.contains(Left::BAD_TYPES));
    left.set(Left::LAST, !is_leaf || def.verify_symbols.is_some() || op.attr_dict(ir).is_some());
    left.set(Left::SYMBOL_USES, def.verify_symbols.is_some());
    left.set(Left::NOT_PLAIN, !crate::text::ops::is_plain_op(ir, op));
    Ok(left)
}
