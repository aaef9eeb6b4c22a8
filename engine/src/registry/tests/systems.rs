//! Extensions that query the world.

use super::*;
use crate::registry::ExtensionError;
use crate::registry::world::{Attachment, DefinedDialect, DefinedOp, Definition, InMut, Promised, Query, With};

fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(" ")
}

/// Gives `Lower` to each op that has a `Cost` of its own.
fn lower_the_costly(InMut(changes): InMut<Changes>, attachments: Query<&Attachment>) -> Result<(), ExtensionError> {
    for attachment in &attachments {
        if let Some(cost) = attachment.get::<Cost>() {
            changes.attach(attachment.subject(), Lower(10 * cost.0));
        }
    }
    Ok(())
}

#[test]
fn a_system_attaches_to_what_its_query_finds() {
    let cx = context([Extension::new("costly").needs(&[&A]).system(lower_the_costly)]);
    cx.load(&A).unwrap();
    let view = cx.base_view();
    assert_eq!([view.interface(&A_ONE), view.interface(&A_TWO)], [None, Some(&Lower(20))]);
    assert!(cx.explain().to_string().contains("attaches Lower to op alpha.two\n"));
}

#[test]
fn a_query_sees_only_what_its_own_dialects_declare() {
    let report = |_: InMut<Changes>,
                  dialects: Query<&Definition, With<DefinedDialect>>,
                  ops: Query<&DefinedOp>,
                  attachments: Query<&Attachment>,
                  promises: Query<&Promised>|
     -> Result<(), ExtensionError> {
        let seen = [
            names(dialects.iter().map(|dialect| dialect.0.name())),
            names(ops.iter().map(|op| op.0.name())),
            names(attachments.iter().map(|attachment| attachment.subject().name())),
            names(promises.iter().map(|promised| promised.0.extension())),
        ];
        Err(seen.join("; ").into())
    };
    let cx = context([extension("cost", &[&A], |changes| _ = changes.attach(&A_ONE, Cost(1)))]);
    cx.load(&B).unwrap();
    cx.load(&A).unwrap();
    let error = cx.append(&Extension::new("report").needs(&[&A]).system(report).into()).unwrap_err();
    assert_eq!(error.to_string(), "the extension `report` failed: alpha; alpha.one alpha.two; alpha.two; lower");
}

#[test]
fn a_system_that_needs_no_dialect_runs_on_each() {
    let count = |InMut(changes): InMut<Changes>, ops: Query<&DefinedOp>| -> Result<(), ExtensionError> {
        let dialect = changes.dialects()[0];
        changes.attach(dialect, Cost(ops.iter().count() as u32));
        Ok(())
    };
    let cx = context([Extension::new("count").system(count)]);
    cx.load(&A).unwrap();
    cx.load(&B).unwrap();
    let view = cx.base_view();
    assert_eq!([view.interface(&A), view.interface(&B)], [Some(&Cost(2)), Some(&Cost(1))]);
}
