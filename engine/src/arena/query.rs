//! Queries: visiting chosen ops of a body and of all those inside it in parallel, with results in source order.

use rayon::prelude::*;

use super::{Body, Component, Op};
use crate::OpKind;

/// A search of fewer ops than this stays on its thread.
const PARALLEL_OPS: usize = 256;

impl Body {
    /// What `visit` gives for each `T` in this body and in those inside it, in source order. It runs in parallel.
    ///
    /// ```
    /// use tessir_engine::{Context, Module, Registry, builtin::ModuleOp};
    ///
    /// let cx = Context::new(&Registry::new());
    /// let module = Module::parse(&cx, "module @a { module @b {} }\nmodule @c {}")?;
    /// let names = module.body().map_ops(|ir, op: ModuleOp| op.symbol_name(ir).unwrap().text(ir).to_string());
    /// assert_eq!(names, ["a", "b", "c"]);
    /// # Ok::<(), tessir_engine::Diagnostic>(())
    /// ```
    pub fn map_ops<'a, T: OpKind, R: Send>(&'a self, visit: impl Fn(&'a Body, T) -> R + Sync) -> Vec<R> {
        let found = self.search(&|ir: &'a Body| Some(move |op: Op| op.is::<T>(ir).then_some((ir, op))));
        self.map_found(found, |(ir, op)| visit(ir, T::wrap(op)))
    }

    /// As [`Self::map_ops`], for the ops that have the component `C`.
    pub fn map_ops_with<'a, C: Component<On = Op>, R: Send>(
        &'a self,
        visit: impl Fn(&'a Body, Op, &'a C) -> R + Sync,
    ) -> Vec<R> {
        let found = self.search(&|ir: &'a Body| {
            let column = ir.existing_column::<C>()?;
            Some(move |op: Op| Some((ir, op, column.get(op)?)))
        });
        self.map_found(found, |(ir, op, component)| visit(ir, op, component))
    }

    fn is_worth_sharing(&self) -> bool {
        self.weight() >= PARALLEL_OPS
    }

    fn map_found<F: Send, R: Send>(&self, found: Vec<F>, visit: impl Fn(F) -> R + Sync + Send) -> Vec<R> {
        if self.is_worth_sharing() || found.len() >= PARALLEL_OPS {
            found.into_par_iter().map(visit).collect()
        } else {
            found.into_iter().map(visit).collect()
        }
    }

    /// What the test of each body finds in its ops. `test_for` gives none for a body that has nothing to find.
    fn search<'a, F: Send, Test: Fn(Op) -> Option<F>>(
        &'a self,
        test_for: &(impl Fn(&'a Body) -> Option<Test> + Sync),
    ) -> Vec<F> {
        let test = test_for(self);
        if !self.has_nested_bodies() {
            return test.map(|test| self.walk().filter_map(test).collect()).unwrap_or_default();
        }
        let children: Vec<&Body> = self.walk().filter_map(|op| self.child(op)).collect();
        let search_child = |child: &'a Body| crate::recurse(|| child.search(test_for));
        let mut inner = self.map_found(children, search_child).into_iter();
        let mut found = Vec::new();
        for op in self.walk() {
            found.extend(test.as_ref().and_then(|test| test(op)));
            if self.child(op).is_some() {
                found.extend(inner.next().unwrap_or_default());
            }
        }
        found
    }
}
