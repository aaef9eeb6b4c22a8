//! Small dialects for the registry's tests. The `loom` models replace the other tests under `--cfg tessir_loom`.

#[cfg(not(tessir_loom))]
mod behaviour;
#[cfg(tessir_loom)]
mod models;
#[cfg(not(tessir_loom))]
mod orders;
#[cfg(not(tessir_loom))]
mod systems;
#[cfg(not(tessir_loom))]
mod threads;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::*;

#[derive(Debug, PartialEq)]
struct Cost(u32);
interface!(Cost);

#[derive(Debug, PartialEq)]
struct Lower(u32);
interface!(Lower);

static A: DialectDef =
    DialectDef::new("alpha").ops(&[&[&A_ONE, &A_TWO]]).promises(&[Promise::new::<Lower>(Subject::Op(&A_ONE), "lower")]);
static A_ONE: OpDef = OpDef::new(&A, "alpha.one");
static A_TWO: OpDef = OpDef::new(&A, "alpha.two").implements(&[Implementation::of(&Cost(2))]);
static B: DialectDef = DialectDef::new("beta").ops(&[&[&B_ONE]]);
static B_ONE: OpDef = OpDef::new(&B, "beta.one");

fn context(extensions: impl IntoIterator<Item = Extension>) -> Context {
    let mut registry = Registry::new();
    extensions.into_iter().fold(registry.add_dialect(&A).add_dialect(&B), Registry::add_extension);
    Context::new(&registry)
}

fn extension(
    id: &str,
    needs: &[&'static DialectDef],
    body: impl Fn(&mut Changes) + Send + Sync + 'static,
) -> Extension {
    Extension::new(id).needs(needs).run(move |changes| {
        body(changes);
        Ok(())
    })
}

/// Counts the runs of the extensions that it makes.
#[derive(Clone, Default)]
struct Counter(Arc<AtomicUsize>);

impl Counter {
    /// The extension that keeps alpha's promise. It attaches `Lower` to both of alpha's ops.
    fn lower(&self, needs: &[&'static DialectDef]) -> Extension {
        let counter = self.clone();
        extension("lower", needs, move |changes| {
            counter.bump();
            changes.attach(&A_ONE, Lower(1)).attach(&A_TWO, Lower(2));
        })
    }

    fn bump(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

fn lowers(view: &View) -> bool {
    view.interface(&A_ONE) == Some(&Lower(1))
}
