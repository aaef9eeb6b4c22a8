//! `--affine-loop-fusion`.
//!
//! Each nest of a block takes in the earlier ones that it shares a memref with, the nearest first. Where their loops
//! have the same ranges they are [aligned](align), so each iteration still runs once. Otherwise a producer may be
//! [computed again](recompute) at each load, or its range may be [split](split). A buffer that then carries nothing
//! between iterations [shrinks](shrink).

mod align;
mod recompute;
mod shrink;
mod split;

use std::rc::Rc;

use tessir_core_dialects::affine::{self, ForOp};
use tessir_core_dialects::memref;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;

use super::alias::{Arguments, IF_DISTINCT};
use super::dependence::Obstacle;
use super::loops::{decline, is_on_code};
use super::touch::{Aliasing, Touch, touches};

/// Fuses nests of `affine.for` that share a memref, where that is known to keep their meaning.
pub static AFFINE_LOOP_FUSION: PassDef = PassDef::per_body("affine-loop-fusion", "Fuse nests of affine loops", run)
    .options(&[&TOLERANCE, &FAST_SPACE, &THRESHOLD, &MAXIMAL, &MODE])
    .builds(&[&affine::DIALECT, &memref::DIALECT])
    .brings(crate::bounds::extensions);

static TOLERANCE: PassOption<Share> =
    PassOption::new("compute-tolerance", "0.3", "The share of further work that computing values again may add");
static FAST_SPACE: PassOption<u32> = PassOption::new("fast-mem-space", "0", "The memory space of small buffers");
static THRESHOLD: PassOption<u64> =
    PassOption::new("local-buf-threshold", "0", "A shrunk buffer of at most this many KiB is small");
static MAXIMAL: PassOption<bool> = PassOption::new("maximal", "false", "Fuse however much work that adds");
static MODE: PassOption<Mode> = PassOption::new("mode", "greedy", "What to fuse: `producer`, `sibling` or `greedy`");

/// A nest looks for partners among this many ops before it.
const WINDOW: usize = 128;
/// A nest with more loads and stores is not fused further.
const MAX_TOUCHES: usize = 256;

struct Share(f64);

impl OptionValue for Share {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|&share| share >= 0.0).map(Self).ok_or_else(|| "a number that is not negative".into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Greedy,
    Producer,
    Sibling,
}

impl OptionValue for Mode {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "greedy" => Ok(Self::Greedy),
            "producer" => Ok(Self::Producer),
            "sibling" => Ok(Self::Sibling),
            _ => Err("`greedy`, `producer` or `sibling`".into()),
        }
    }
}

/// Why two nests are not fused.
#[derive(Clone, Copy)]
enum Refusal {
    TooLarge,
    Separated,
    SeparatedByArguments,
    Ranges,
    Order(Obstacle),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLarge => Obstacle::TooManyAccesses.fmt(f),
            Self::Separated => f.write_str("an op between them must stay between them"),
            Self::SeparatedByArguments => write!(f, "memref arguments may overlap; {IF_DISTINCT}"),
            Self::Ranges => f.write_str("their loops have different ranges, and it cannot be computed again cheaply"),
            Self::Order(obstacle) => obstacle.fmt(f),
        }
    }
}

/// An earlier nest and a later one of the same block.
struct Pair {
    source: ForOp,
    target: ForOp,
    source_touches: Rc<[Touch]>,
    target_touches: Rc<[Touch]>,
}

struct Fuser {
    aliasing: Aliasing,
    known: HashMap<Op, Rc<[Touch]>>,
    tolerance: f64,
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let tolerance = if *pass.option(&MAXIMAL) { f64::INFINITY } else { pass.option(&TOLERANCE).0 };
    let mut fuser = Fuser { aliasing: Aliasing::new(Arguments::of(pass)), known: HashMap::default(), tolerance };
    let fast = shrink::Fast { space: *pass.option(&FAST_SPACE), bytes: pass.option(&THRESHOLD).saturating_mul(1024) };
    let mode = *pass.option(&MODE);
    let mut shared = Vec::new();
    let ir = &*pass.ir;
    let mut pending: Vec<ForOp> = ir.walk_post_order().filter_map(|op| op.cast(ir)).collect();
    pending.reverse();
    let mut refusals = Vec::new();
    while let Some(mut target) = pending.pop() {
        let mut refusal = None;
        let mut has_grown = false;
        while target.is_live(pass.ir) {
            let Some((pair, fused)) = fuser.fuse_one(pass.cx(), pass.ir, target, mode, &mut refusal) else { break };
            shared.extend(pair.source_touches.iter().filter(|touch| touch.writes).filter_map(|touch| touch.memref));
            target = fused;
            has_grown = true;
        }
        // What is left of a producer that was split has another range by design.
        let refusal = refusal.filter(|refusal| !(has_grown && matches!(refusal, Refusal::Ranges)));
        refusals.extend(refusal.map(|refusal| (target, refusal)));
        if has_grown {
            // The loops inside have new neighbours.
            let inner: Vec<Op> = target.body_region(pass.ir).walk_post_order(pass.ir).collect();
            pending.extend(inner.into_iter().rev().filter_map(|op| op.cast::<ForOp>(pass.ir)));
        }
    }
    let mut explained = HashSet::default();
    for (target, refusal) in refusals {
        if target.is_live(pass.ir) && explained.insert(*target) {
            decline(pass, *target, format_args!("is not fused with the loop that it reads from: {refusal}"));
        }
    }
    let mut seen = HashSet::default();
    for buffer in shared.into_iter().filter(|&buffer| seen.insert(buffer)) {
        shrink::shrink(pass.cx(), pass.ir, buffer, &fast);
    }
    Ok(())
}

impl Fuser {
    fn touches(&mut self, ir: &Body, op: Op) -> Rc<[Touch]> {
        self.known.entry(op).or_insert_with(|| touches(ir, op).into()).clone()
    }

    /// Fuses one earlier nest into `target`, and returns the pair and the loop that it has become. `refusal` gets the
    /// reason for the nearest producer that stays.
    fn fuse_one(
        &mut self,
        cx: &Context,
        ir: &mut Body,
        target: ForOp,
        mode: Mode,
        refusal: &mut Option<Refusal>,
    ) -> Option<(Pair, ForOp)> {
        *refusal = None;
        let earlier = std::iter::successors(target.prev(ir), |op| op.prev(ir)).take(WINDOW);
        let sources: Vec<ForOp> = earlier.filter_map(|op| op.cast(ir)).collect();
        for is_producer in [true, false] {
            if mode == if is_producer { Mode::Sibling } else { Mode::Producer } {
                continue;
            }
            for &source in &sources {
                let source_touches = self.touches(ir, *source);
                let pair = Pair { source, target, source_touches, target_touches: self.touches(ir, *target) };
                let Some(link) = pair
                    .link(true)
                    .filter(|_| is_producer)
                    .or_else(|| pair.link(false).filter(|_| !is_producer && pair.link(true).is_none()))
                else {
                    continue;
                };
                match self.fuse(cx, ir, &pair, link) {
                    Ok(fused) => {
                        fused.walk(ir).chain(fused.ancestors(ir)).for_each(|op| _ = self.known.remove(&op));
                        return Some((pair, fused));
                    }
                    Err(reason) if is_producer => _ = refusal.get_or_insert(reason),
                    Err(_) => {}
                }
            }
        }
        None
    }

    fn fuse(&mut self, cx: &Context, ir: &mut Body, pair: &Pair, link: [Op; 2]) -> Result<ForOp, Refusal> {
        if pair.source_touches.len() + pair.target_touches.len() > MAX_TOUCHES {
            return Err(Refusal::TooLarge);
        }
        let between: Vec<(Op, Rc<[Touch]>)> = std::iter::successors(pair.source.next(ir), |op| op.next(ir))
            .take_while(|&op| op != *pair.target)
            .map(|op| (op, self.touches(ir, op)))
            .collect();
        let Some(place) = pair.meeting_place(ir, &between, &self.aliasing) else {
            let if_distinct = pair.meeting_place(ir, &between, &Aliasing::new(Arguments::Distinct));
            return Err(if_distinct.map_or(Refusal::Separated, |_| Refusal::SeparatedByArguments));
        };
        let mut fused = pair.target;
        if !pair.source.inits(ir).is_empty() {
            align::check_merge(ir, pair, &self.aliasing)?;
            fused = align::merge(cx, ir, pair);
        } else if let Err(refusal) =
            align::plan(ir, pair, link, &self.aliasing).map(|plan| plan.apply(cx, ir, pair.source))
        {
            match recompute::plan(ir, pair, &self.aliasing, self.tolerance) {
                Some(plan) => plan.apply(cx, ir, pair.source),
                None => split::fuse_part(cx, ir, pair, link, &self.aliasing).ok_or(refusal)?,
            }
        }
        if place != *pair.target {
            ir.move_op(*fused, Position::Before(place));
        }
        Ok(fused)
    }
}

impl Pair {
    /// An affine store or load of the source, and an affine load of the same memref in the target.
    fn link(&self, source_writes: bool) -> Option<[Op; 2]> {
        let reads = || self.target_touches.iter().take(MAX_TOUCHES).filter(|touch| !touch.writes);
        let sources = self.source_touches.iter().take(MAX_TOUCHES);
        sources
            .filter(|touch| touch.writes == source_writes && touch.memref.is_some())
            .find_map(|source| reads().find(|read| read.memref == source.memref).map(|read| [source.op, read.op]))
    }

    /// The op before which the source can move down and the target up, or the target itself.
    fn meeting_place(&self, ir: &Body, between: &[(Op, Rc<[Touch]>)], aliasing: &Aliasing) -> Option<Op> {
        let uses = |user: Op, maker: Op| {
            maker.results(ir).flat_map(|result| result.users(ir)).any(|inner| user.contains(ir, inner))
        };
        let blocks = |(op, touches): &(Op, Rc<[Touch]>)| {
            aliasing.any_conflict(ir, &self.source_touches, touches) || uses(*op, *self.source)
        };
        (!uses(*self.target, *self.source)).then_some(())?;
        let Some(first) = between.iter().position(blocks) else { return Some(*self.target) };
        let is_needed = |(op, touches): &(Op, Rc<[Touch]>)| {
            aliasing.any_conflict(ir, touches, &self.target_touches) || uses(*self.target, *op)
        };
        (!between[first..].iter().any(is_needed)).then(|| between[first].0)
    }
}
