//! Tells the user what the analysis has decided.

use tessir_engine::{Attr, Body, Diagnostic};

use super::analysis::{Plan, Reason};
use super::program::{Program, Role, Step};

/// A remark for each operand whose elements are copied.
pub(super) fn remarks(ir: &Body, program: &Program, plan: &Plan) -> Vec<Diagnostic> {
    let copies = program.accesses.iter().zip(&plan.copies);
    let copies = copies.filter_map(|(access, copy)| Some((access, copy.filter(|copy| copy.is_filled)?)));
    copies
        .map(|(access, copy)| {
            let ty = program.tensors[access.tensor].value.ty(ir).display(ir);
            let remark = access.op.remark(ir, format_args!("copies operand #{}, a '{ty}'", access.operand));
            add_cause(ir, program, remark, copy.reason)
        })
        .collect()
}

/// Adds a note that says why a buffer could not be used in place.
pub(super) fn add_cause(ir: &Body, program: &Program, diagnostic: Diagnostic, reason: Reason) -> Diagnostic {
    let here = diagnostic.location();
    let (location, note) = match reason {
        Reason::Read(read) => {
            let read = &program.accesses[read];
            let verb = if read.role == Role::Escapes { "holds on to" } else { "still needs" };
            let note = format!("'{}' {verb} the old elements, as operand #{}", read.op.name(ir), read.operand);
            (read.op.location(ir), note)
        }
        Reason::Update(update) => {
            let op = program.accesses[update].op;
            (op.location(ir), format!("'{}' overwrites these elements while they are needed", op.name(ir)))
        }
        Reason::ReadOnly(tensor) => {
            (program.tensors[tensor].value.location(ir), "it may be this tensor, which is read-only".into())
        }
        Reason::Shared => (here, "each run of the parallel region around it needs a buffer of its own".into()),
        Reason::Carried => (here, "the next iteration needs a buffer that nothing else uses".into()),
        Reason::Asked => (here, "the options ask for a copy before each write".into()),
    };
    diagnostic.with_note(location, note)
}

/// Marks each op with whether it uses its operands in place, as MLIR's `test-analysis-only` does.
pub(super) fn annotate(ir: &mut Body, program: &Program, plan: &Plan) {
    let [none, copied, in_place] = ["none", "false", "true"].map(|word| Attr::string(ir, word));
    for step in &program.steps {
        if let Step::Start { op, model, accesses } = step
            && !accesses.is_empty()
        {
            let mut marks = vec![none; op.operands(ir).len()];
            for access in accesses.clone() {
                let is_in_place = model.is_some() && plan.copies[access].is_none();
                marks[program.accesses[access].operand] = if is_in_place { in_place } else { copied };
            }
            let marks = Attr::array(ir, &marks);
            ir.set_attr(*op, "__inplace_operands_attr__", Some(marks));
        }
    }
}
