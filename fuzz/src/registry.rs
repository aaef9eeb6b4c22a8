//! Sequences of appends and loads, with extensions that the input makes up. Their order must not matter, nor whether
//! they are made in the context or in views that merge.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tessir::registry::LoadReason;
use tessir::{Context, DialectDef, Extension, OpDef, Registry, Subject, interface};

use crate::Choices;

static A: DialectDef = DialectDef::new("a");
static B: DialectDef = DialectDef::new("b").depends_on(&[&A]);
static C: DialectDef = DialectDef::new("c");
static D: DialectDef = DialectDef::new("d").depends_on(&[&B, &C]);
static E: DialectDef = DialectDef::new("e");
const DIALECTS: [&DialectDef; 5] = [&A, &B, &C, &D, &E];

/// Each extension adds the op with its number, so that no two clash.
static ADDED: [OpDef; EXTENSIONS] = [
    OpDef::new(&A, "a.added"),
    OpDef::new(&A, "a.other"),
    OpDef::new(&B, "b.added"),
    OpDef::new(&C, "c.added"),
    OpDef::new(&C, "c.other"),
    OpDef::new(&D, "d.added"),
    OpDef::new(&E, "e.added"),
    OpDef::new(&E, "e.other"),
];
const EXTENSIONS: usize = 8;
const VIEWS: usize = 3;
const MOST_STEPS: usize = 40;

#[derive(Debug)]
struct Mark(#[allow(dead_code, reason = "it is compared as text")] usize);
interface!(Mark);

/// What an extension needs and does.
#[derive(Clone, Copy)]
struct Plan {
    also_needs: usize,
    loads: Option<usize>,
    /// One with a higher number.
    adds: Option<usize>,
}

type Runs = Arc<[AtomicUsize; EXTENSIONS]>;

fn extension(number: usize, plans: [Plan; EXTENSIONS], runs: Runs) -> Extension {
    let plan = plans[number];
    let op = &ADDED[number];
    Extension::new(format!("extension-{number}")).needs(&[op.dialect(), DIALECTS[plan.also_needs]]).run(
        move |changes| {
            runs[number].fetch_add(1, Ordering::Relaxed);
            changes.add_ops(&[op]).attach(op, Mark(number));
            if let Some(dialect) = plan.loads {
                changes.load(DIALECTS[dialect]);
            }
            if let Some(later) = plan.adds {
                changes.add_extension(extension(later, plans, runs.clone()));
            }
            Ok(())
        },
    )
}

/// Takes each step in the context (place 0) or in a view, and describes the merged result.
fn outcome(plans: [Plan; EXTENSIONS], steps: &[(usize, usize, bool)]) -> String {
    let cx = Context::new(&Registry::new());
    let runs = Runs::default();
    let mut views = [(); VIEWS].map(|()| cx.base_view());
    for &(step, place, refreshes) in steps {
        let registry = || extension(step - DIALECTS.len(), plans, runs.clone()).into();
        let status = match (DIALECTS.get(step), place.checked_sub(1).map(|view| &mut views[view])) {
            (Some(dialect), None) => cx.load(dialect),
            (Some(dialect), Some(view)) => view.require(&cx, dialect, LoadReason::Requested),
            (None, None) => cx.append(&registry()),
            (None, Some(view)) => view.append(&cx, &registry()),
        };
        status
            .and_then(|()| if refreshes { views[step % VIEWS].refresh(&cx) } else { Ok(()) })
            .expect("nothing clashes");
    }
    let mut view = cx.base_view();
    views.iter().for_each(|other| view.merge(&cx, other).expect("nothing clashes"));
    let subjects = DIALECTS.map(Subject::from).into_iter().chain(ADDED.iter().map(Subject::from));
    let rows: Vec<_> = subjects.map(|subject| (view.defines(subject), view.interface::<Mark>(subject))).collect();
    assert!(runs.iter().all(|runs| runs.load(Ordering::Relaxed) <= 1), "an extension has run twice");
    format!("{rows:?} {:?} {runs:?}", view.registry())
}

/// Appends and loads as the input says.
pub fn registry(input: &[u8]) {
    let mut choices = Choices(input);
    let plans = std::array::from_fn(|number| Plan {
        also_needs: choices.below(DIALECTS.len()),
        loads: Some(choices.below(2 * DIALECTS.len())).filter(|&dialect| dialect < DIALECTS.len()),
        adds: Some(number + 1 + choices.below(2 * EXTENSIONS)).filter(|&later| later < EXTENSIONS),
    });
    let count = choices.0.len().div_ceil(3).min(MOST_STEPS);
    let step = |_| (choices.below(DIALECTS.len() + EXTENSIONS), choices.below(VIEWS + 1), choices.below(4) == 0);
    let steps: Vec<_> = (0..count).map(step).collect();
    let mut in_order: Vec<_> = steps.iter().map(|&(step, ..)| (step, 0, false)).collect();
    in_order.sort_unstable();
    assert_eq!(outcome(plans, &steps), outcome(plans, &in_order));
}
