//! Real threads and nested rayon work, which `loom` cannot model.

use std::sync::{Barrier, mpsc};
use std::time::Duration;

use rayon::prelude::*;

use super::*;
use crate::registry::LoadReason;

/// Runs `work` on a pool, and fails instead of hanging.
fn on_pool<R: Send + 'static>(threads: usize, work: impl FnOnce() -> R + Send + 'static) -> R {
    let (sender, receiver) = mpsc::channel();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    std::thread::spawn(move || _ = sender.send(pool.install(work)));
    receiver.recv_timeout(Duration::from_secs(300)).expect("the work neither deadlocks nor panics")
}

fn counted(id: &str, runs: &Counter) -> Extension {
    let runs = runs.clone();
    extension(id, &[&A], move |_| {
        runs.bump();
        std::thread::yield_now();
    })
}

#[test]
fn ready_extensions_run_in_parallel() {
    let barrier = Arc::new(Barrier::new(2));
    let meeting = ["left", "right"].map(|id| {
        let barrier = barrier.clone();
        extension(id, &[&A], move |_| _ = barrier.wait())
    });
    assert_eq!(on_pool(2, || context(meeting).load(&A)), Ok(()));
}

#[test]
fn nested_rayon_work_appends_and_loads_without_deadlock() {
    on_pool(8, || {
        for _ in 0..20 {
            let cx = context([]);
            let runs = Counter::default();
            let batch = |first: usize| {
                let mut registry = Registry::new();
                for id in first..first + 4 {
                    registry.add_extension(counted(&(id % 16).to_string(), &runs));
                }
                registry
            };
            (0..16).into_par_iter().for_each(|outer| {
                cx.append(&batch(outer)).unwrap();
                (0..4).into_par_iter().for_each(|inner| {
                    let mut view = cx.base_view();
                    view.append(&cx, &batch(outer + inner)).unwrap();
                    view.require(&cx, &A, LoadReason::Built).unwrap();
                });
                cx.load([&A, &B][outer % 2]).unwrap();
            });
            assert_eq!((runs.get(), cx.base_view().registry().extensions().len()), (16, 16));
        }
    });
}

/// What 1,000 workers see before and after their own appends, then the joined view and the explanation.
fn parallel_pipeline() -> String {
    let cx = context([]);
    let runs = Counter::default();
    let mut parent = cx.base_view();
    parent.require(&cx, &A, LoadReason::Parsed).unwrap();
    let registries = [
        runs.lower(&[&A]),
        extension("cost", &[&A, &B], |changes| _ = changes.attach(&A_ONE, Cost(1))),
        extension("loads", &[&A], |changes| _ = changes.load(&B)),
    ]
    .map(Registry::from);
    let sight = |view: &View| {
        char::from(
            b'0' + u8::from(lowers(view))
                + 2 * u8::from(view.has(&B))
                + 4 * u8::from(view.interface::<Cost>(&A_ONE).is_some()),
        )
    };
    let work = |function: usize| {
        let mut view = parent.clone();
        let before = sight(&view);
        view.append(&cx, &registries[function % 3]).unwrap();
        view.append(&cx, &registries[function / 3 % 3]).unwrap();
        ([before, sight(&view)], view)
    };
    let (sights, views): (Vec<_>, Vec<_>) = (0..1000).into_par_iter().map(work).unzip();
    views.iter().for_each(|view| parent.merge(&cx, view).unwrap());
    format!("{} {} {}\n{}", String::from_iter(sights.concat()), sight(&parent), runs.get(), cx.explain())
}

#[test]
fn workers_that_append_give_one_output() {
    let expected = on_pool(1, parallel_pipeline);
    assert!(expected.starts_with("010103010006030602") && expected.contains(" 7 1\n"), "{expected}");
    on_pool(8, move || (0..100).for_each(|_| assert_eq!(parallel_pipeline(), expected)));
}
