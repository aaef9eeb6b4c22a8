//! Any order of appends and loads gives the same tables, in the context or spread over views that then merge.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::registry::LoadReason;

static C: DialectDef = DialectDef::new("gamma").depends_on(&[&B]);
static D: DialectDef = DialectDef::new("delta");
static ADDED: OpDef = OpDef::new(&B, "beta.added");

const LOADS: [&DialectDef; 4] = [&A, &B, &C, &D];

fn extensions(runs: &Counter) -> [Extension; 5] {
    let inner = extension("inner", &[&B, &D], |changes| _ = changes.attach(&B_ONE, Cost(4)));
    [
        runs.lower(&[&A, &B]),
        extension("each", &[], |changes| _ = changes.attach(changes.dialects()[0], Cost(0))),
        extension("loads", &[&C], |changes| _ = changes.load(&D)),
        extension("outer", &[&A], move |changes| _ = changes.add_extension(inner.clone())),
        extension("adds", &[&D], |changes| _ = changes.add_ops(&[&ADDED]).attach(&ADDED, Lower(5))),
    ]
}

/// Takes each step in the base view (place 0) or in a worker's view, and describes the merged result.
fn outcome(steps: &[(usize, usize)]) -> String {
    let cx = context([]);
    let runs = Counter::default();
    let mut views = [(); 3].map(|()| cx.base_view());
    for &(step, place) in steps {
        let registry = || extensions(&runs)[step - LOADS.len()].clone().into();
        match (LOADS.get(step), place) {
            (Some(dialect), 0) => cx.load(dialect),
            (Some(dialect), _) => views[place - 1].require(&cx, dialect, LoadReason::Requested),
            (None, 0) => cx.append(&registry()),
            (None, _) => views[place - 1].append(&cx, &registry()),
        }
        .unwrap();
    }
    let mut view = cx.base_view();
    views.iter().for_each(|other| view.merge(&cx, other).unwrap());
    let subjects = LOADS.map(Subject::from).into_iter().chain([&A_ONE, &A_TWO, &B_ONE, &ADDED].map(Subject::from));
    let rows: Vec<_> =
        subjects.map(|s| (view.defines(s), view.interface::<Cost>(s), view.interface::<Lower>(s))).collect();
    format!("{rows:?} {:?} {:?} {}", view.registry(), cx.explain().extensions, runs.get())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn order_and_place_do_not_matter(steps in proptest::collection::vec((0..9usize, 0..4usize), 0..14)) {
        let mut in_order: Vec<_> = steps.iter().map(|&(step, _)| (step, 0)).collect();
        in_order.sort_unstable();
        prop_assert_eq!(outcome(&steps), outcome(&in_order));
    }
}
