//! Interleavings of two threads in the shipped code. `./x loom` runs all with up to five preemptions.

use super::*;
use crate::registry::LoadReason;

/// The default stack of a `loom` thread is too small for a debug build.
fn spawn(work: impl FnOnce() + Send + 'static) -> loom::thread::JoinHandle<()> {
    loom::thread::Builder::new().stack_size(1 << 18).spawn(work).unwrap()
}

type Step = fn(&Context, &Counter);

/// Runs `left` and `right` at once after `before`. Then `lower` must have run once and be in the base view.
fn race(before: Step, left: Step, right: Step, after: Step) {
    loom::model(move || {
        let model = spawn(move || {
            let cx = context([]);
            let runs = Counter::default();
            before(&cx, &runs);
            let shared = (cx.clone(), runs.clone());
            let other = spawn(move || left(&shared.0, &shared.1));
            right(&cx, &runs);
            other.join().unwrap();
            assert!(lowers(&cx.base_view()));
            assert_eq!(runs.get(), 1);
            after(&cx, &runs);
        });
        model.join().unwrap();
    });
}

fn nothing(_: &Context, _: &Counter) {}

fn load_alpha(cx: &Context, _: &Counter) {
    cx.load(&A).unwrap();
}

fn append_lower(cx: &Context, runs: &Counter) {
    cx.append(&runs.lower(&[&A]).into()).unwrap();
}

#[test]
fn loom_two_threads_append_one_id() {
    let append_and_use: Step = |cx, runs| {
        append_lower(cx, runs);
        assert!(lowers(&cx.base_view()));
    };
    race(load_alpha, append_and_use, append_and_use, nothing);
}

#[test]
fn loom_append_races_with_the_load_of_its_dialect() {
    race(nothing, append_lower, load_alpha, nothing);
}

#[test]
fn loom_two_needed_dialects_load_on_two_threads() {
    let needs_both: Step = |cx, runs| cx.append(&runs.lower(&[&A, &B]).into()).unwrap();
    race(needs_both, load_alpha, |cx, _| cx.load(&B).unwrap(), nothing);
}

#[test]
fn loom_an_extension_adds_one_during_another_append() {
    let outer: Step = |cx, runs| {
        let inner = runs.lower(&[&A]);
        cx.append(&extension("outer", &[&A], move |changes| _ = changes.add_extension(inner.clone())).into()).unwrap();
    };
    let other: Step = |cx, _| {
        cx.append(&extension("cost", &[&A], |changes| _ = changes.attach(&A_ONE, Cost(1))).into()).unwrap();
    };
    race(load_alpha, outer, other, |cx, _| assert_eq!(cx.base_view().interface(&A_ONE), Some(&Cost(1))));
}

#[test]
fn loom_a_reader_sees_all_of_a_commit_or_none() {
    let read: Step = |cx, _| {
        let view = cx.base_view();
        let parts =
            [lowers(&view), view.interface::<Lower>(&A_TWO).is_some(), view.registry().extension("lower").is_ok()];
        assert!(parts == [true; 3] || parts == [false; 3], "{parts:?}");
    };
    race(load_alpha, append_lower, read, nothing);
}

#[test]
fn loom_a_promise_is_kept_while_it_is_queried() {
    let query: Step = |cx, _| {
        let view = cx.base_view();
        assert!(view.promises_or_implements::<Lower>(&A_ONE));
        match view.promised_interface::<Lower>(&A_ONE) {
            Ok(found) => assert_eq!(found, Some(&Lower(1))),
            Err(unkept) => assert!(unkept.to_string().contains("is not registered"), "{unkept}"),
        }
    };
    race(load_alpha, append_lower, query, nothing);
}

/// A translation holds a module's view, loads what it needs and looks up an interface for each op.
#[test]
fn loom_append_races_with_a_translation() {
    let translate: Step = |cx, _| {
        let mut view = cx.base_view();
        let first = lowers(&view);
        view.require(cx, &B, LoadReason::Pass("translate")).unwrap();
        assert_eq!([lowers(&view), view.interface::<Lower>(&A_TWO).is_some()], [first; 2]);
    };
    race(load_alpha, append_lower, translate, |cx, _| assert!(!cx.base_view().has(&B)));
}

#[test]
fn loom_a_worker_and_the_context_share_one_run() {
    let in_worker: Step = |cx, runs| {
        let mut view = cx.base_view();
        view.append(cx, &runs.lower(&[&A]).into()).unwrap();
        assert!(lowers(&view));
    };
    race(load_alpha, append_lower, in_worker, nothing);
}

/// Two workers start from one view, so both look for the change in its memo, and both may make and remember it.
#[test]
fn loom_two_workers_share_one_step_of_the_memo() {
    loom::model(|| {
        let model = spawn(|| {
            let runs = Counter::default();
            let cx = context([runs.lower(&[&A])]);
            let parent = cx.base_view();
            let work = |cx: &Context, parent: &View| {
                let mut view = parent.clone();
                view.require(cx, &A, LoadReason::Parsed).unwrap();
                assert!(lowers(&view));
            };
            let shared = (cx.clone(), parent.clone());
            let other = spawn(move || work(&shared.0, &shared.1));
            work(&cx, &parent);
            other.join().unwrap();
            assert_eq!((runs.get(), parent.memo().len()), (1, 1));
            assert!(!parent.has(&A));
        });
        model.join().unwrap();
    });
}

/// Two workers make different changes to one view. Neither gets the other's, and neither is forgotten.
#[test]
fn loom_the_memo_keeps_two_changes_apart() {
    loom::model(|| {
        let model = spawn(|| {
            let cx = context([]);
            let parent = cx.base_view();
            let work = |cx: &Context, parent: &View, wanted: &'static DialectDef, unwanted: &'static DialectDef| {
                let mut view = parent.clone();
                view.require(cx, wanted, LoadReason::Parsed).unwrap();
                assert!(view.has(wanted) && !view.has(unwanted));
            };
            let shared = (cx.clone(), parent.clone());
            let other = spawn(move || work(&shared.0, &shared.1, &A, &B));
            work(&cx, &parent, &B, &A);
            other.join().unwrap();
            assert_eq!(parent.memo().len(), 2);
        });
        model.join().unwrap();
    });
}
