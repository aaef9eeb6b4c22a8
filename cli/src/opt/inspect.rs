//! The flags of `tessir-opt` that show what the passes did.

use std::fmt::Write;
use std::time::Duration;

use clap::Args;
use tessir::pass::{Dumps, PassSelection, Report};
use tessir::text::PrintOptions;

#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "Inspecting passes (on standard error)")]
pub(super) struct InspectFlags {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Print the IR before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Print the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the IR after a pass only if that has changed it
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// Print the IR after a pass only if that has failed
    #[arg(long)]
    mlir_print_ir_after_failure: bool,
    /// Print the whole module rather than the op that the pass ran on; passes then run on one thread
    #[arg(long)]
    mlir_print_ir_module_scope: bool,
    /// Print how long reading, each pass and writing took
    #[arg(long)]
    pub(super) mlir_timing: bool,
    /// Print what the passes have counted
    #[arg(long)]
    pub(super) mlir_pass_statistics: bool,
}

impl InspectFlags {
    /// The passes that the flags name.
    pub(super) fn named_passes(&self) -> impl Iterator<Item = &String> {
        self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after)
    }

    pub(super) fn dumps(&self, options: &PrintOptions) -> Dumps {
        let select = |all: bool, names: &[String]| match names {
            _ if all => PassSelection::All,
            [] => PassSelection::None,
            _ => PassSelection::Named(names.into()),
        };
        let mut dumps = Dumps::default();
        dumps.before = select(self.mlir_print_ir_before_all, &self.mlir_print_ir_before);
        let after_all =
            self.mlir_print_ir_after_all || self.mlir_print_ir_after_change && self.mlir_print_ir_after.is_empty();
        dumps.after = select(after_all, &self.mlir_print_ir_after);
        dumps.only_after_change = self.mlir_print_ir_after_change;
        dumps.only_after_failure = self.mlir_print_ir_after_failure;
        dumps.module_scope = self.mlir_print_ir_module_scope;
        dumps.options = options.clone();
        dumps
    }
}

fn heading(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{:25}... {title} ...\n{rule}\n", "")
}

pub(super) fn statistics(report: &Report) -> String {
    let mut text = heading("Pass statistics report");
    let mut last = None;
    for (&(pass, statistic), count) in &report.statistics {
        if last.replace(pass) != Some(pass) {
            _ = writeln!(text, "{pass}");
        }
        _ = writeln!(text, "  (S) {count} {statistic}");
    }
    text
}

/// The wall time of reading, of the pipeline and of writing, with each pass's own time under the pipeline.
pub(super) fn timing([reading, pipeline, writing]: [Duration; 3], report: &Report) -> String {
    let total = (reading + pipeline + writing).as_secs_f64();
    let mut text = heading("Execution time report") + &format!("  Total Execution Time: {total:.4} seconds\n\n");
    text += "  ----Wall Time----  ----Name----\n";
    let mut row = |time: Duration, name: &str| {
        _ = writeln!(text, "  {:8.4} ({:5.1}%)  {name}", time.as_secs_f64(), 100.0 * time.as_secs_f64() / total)
    };
    row(reading, "Parser");
    row(pipeline, "Pipeline (a pass that runs on several threads has the sum of their times)");
    report.times.iter().for_each(|&(pass, time)| row(time, &format!("  {pass}")));
    row(writing, "Output");
    row(reading + pipeline + writing, "Total");
    text
}
