//! What passes have to say. Each worker fills a report of its own, and they are joined in source order.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::{Body, Diagnostic, Op, Result, Severity};

/// What passes had to say, besides an error.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Warnings, remarks and any errors but the one that is returned, in source order for each step of the pipeline.
    pub diagnostics: Vec<Diagnostic>,
    /// Counts, by the name of the pass and of the statistic.
    pub statistics: BTreeMap<(&'static str, &'static str), usize>,
    /// The IR that [`dumps`](super::PassManager::dumps) asks for, in source order for each step of the pipeline.
    pub dumps: Vec<u8>,
    /// The time in each pass, summed over threads, in the order in which the passes first ran.
    pub times: Vec<(&'static str, Duration)>,
}

impl Report {
    pub(super) fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => self.times.push((pass, time)),
        }
    }

    pub(super) fn count(&mut self, pass: &'static str, statistic: &'static str, amount: usize) {
        *self.statistics.entry((pass, statistic)).or_default() += amount;
    }

    /// Takes out the first error among the diagnostics from `start` on.
    pub(super) fn take_error(&mut self, start: usize) -> Result {
        match self.diagnostics[start..].iter().position(|diagnostic| diagnostic.severity() == Severity::Error) {
            Some(position) => Err(self.diagnostics.remove(start + position)),
            None => Ok(()),
        }
    }

    /// Adds what folds have had to drop in the bodies of `op`.
    pub(super) fn add_fold_diagnostics(&mut self, ir: &mut Body, op: Op) {
        let Some(mut body) = ir.take_child(op) else { return };
        for op in body.owners() {
            crate::recurse(|| self.add_fold_diagnostics(&mut body, op));
        }
        self.diagnostics.extend(body.take_fold_diagnostics());
        ir.put_child(op, body);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.diagnostics.is_empty() && self.statistics.is_empty() && self.dumps.is_empty() && self.times.is_empty()
    }

    pub(super) fn extend(&mut self, later: Report) {
        self.diagnostics.extend(later.diagnostics);
        self.dumps.extend(later.dumps);
        for (pass, time) in later.times {
            self.add_time(pass, time);
        }
        for ((pass, statistic), amount) in later.statistics {
            self.count(pass, statistic, amount);
        }
    }
}
