//! Printing a whole op with its aliases and resources, and sharing the work out.

use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;

use super::names::{Inherited, Names};
use super::{Frame, Printer};
use crate::support::batches::Pool;
use crate::text::{Aliases, AttrPrinter, PrintOptions, Resources, Uses};
use crate::{Body, Op};

/// About how many ops one worker prints at a time.
const BATCH_OPS: usize = 2048;
/// An op that holds more than this is entered by the lead, so that what it holds is shared out.
const LARGEST_SHARED_OP: usize = 8 * BATCH_OPS;
/// How many batches for each thread are in memory at once.
const BATCHES_PER_THREAD: usize = 8;
/// Enough for most batches.
const BATCH_BYTES: usize = 96 * BATCH_OPS;
const FLUSH_BYTES: usize = 64 << 10;

/// Where the printer that shares work out puts the results, in order.
pub(super) enum Lead<'a> {
    Collect(Uses),
    Write { aliases: &'a Aliases, sink: &'a mut (dyn Write + Send), status: io::Result<()> },
}

/// About how many ops printing `op` takes.
#[inline]
fn weight(ir: &Body, op: Op) -> usize {
    const DATA_BYTES_PER_OP: usize = 64;
    let constants = op.props(ir).iter().filter_map(|prop| Some((*prop)?.as_dense(ir)?.data.len())).sum::<usize>();
    1 + ir.weight_of(op) + 8 * op.local_regions(ir).len() + (constants / DATA_BYTES_PER_OP).min(BATCH_OPS)
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        text: AttrPrinter<'a>,
        options: &'a PrintOptions,
        frame: Frame<'a>,
        lead: Option<Lead<'a>>,
    ) -> Self {
        let (repeats, spare_names) = Default::default();
        Self {
            text,
            options,
            frame,
            inner: None,
            indent: 0,
            default_dialect: "builtin",
            in_alias_order: false,
            lead,
            repeats,
            spare_names,
        }
    }

    /// Prints the lines of `ops`, in parallel if they are many.
    pub(super) fn share_out(&mut self, ops: &[Op]) {
        let ir = self.ir();
        let mut batches = Vec::new();
        let mut start = 0;
        let mut total = 0;
        for (index, &op) in ops.iter().enumerate() {
            let weight = weight(ir, op);
            if weight > LARGEST_SHARED_OP {
                batches.push(&ops[start..index]);
                self.print_batches(&std::mem::take(&mut batches));
                self.line(op);
                start = index + 1;
                total = 0;
            } else if total + weight >= BATCH_OPS {
                batches.push(&ops[start..=index]);
                start = index + 1;
                total = 0;
            } else {
                total += weight;
            }
        }
        batches.push(&ops[start..]);
        self.print_batches(&batches);
    }

    fn print_batches(&mut self, batches: &[&[Op]]) {
        if let [only] = batches {
            for &op in *only {
                self.line(op);
                if self.text.out.len() > FLUSH_BYTES {
                    self.flush();
                }
            }
            return;
        }
        self.flush();
        let Self { options, indent, default_dialect, in_alias_order, .. } = *self;
        let frame = &self.frame;
        let new = |text| {
            Box::new(Printer {
                indent,
                default_dialect,
                in_alias_order,
                ..Printer::new(text, options, frame.clone(), None)
            })
        };
        let print = |mut worker: Box<Self>, batch: &[Op]| {
            for &op in batch {
                worker.line(op);
            }
            worker
        };
        match &mut self.lead {
            Some(Lead::Collect(uses)) => {
                let collect = |batch: &&[Op]| print(new(AttrPrinter::collector(frame.ir, options)), batch).take_uses();
                for later in batches.par_iter().map(collect).collect::<Vec<_>>() {
                    uses.extend(later);
                }
            }
            Some(Lead::Write { aliases, sink, status }) => {
                let aliases = *aliases;
                let workers = Pool::default();
                let mut ready: Vec<Vec<u8>> = Vec::new();
                // Each wave is written while the next is printed; the empty one at the end writes the last.
                for wave in batches.chunks(BATCHES_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
                    if status.is_err() {
                        break;
                    }
                    let text = |batch: &&[Op]| {
                        let mut worker =
                            workers.take().unwrap_or_else(|| new(AttrPrinter::new(frame.ir, aliases, options)));
                        worker.text.out.reserve(BATCH_BYTES);
                        let mut worker = print(worker, batch);
                        let text = std::mem::take(&mut worker.text.out);
                        workers.put(worker);
                        text
                    };
                    (*status, ready) = rayon::join(
                        || ready.iter().try_for_each(|text| sink.write_all(text)),
                        || wave.par_iter().with_max_len(1).map(text).collect(),
                    );
                }
            }
            None => {}
        }
    }

    /// Hands on what the lead itself has printed or collected.
    fn flush(&mut self) {
        match &mut self.lead {
            Some(Lead::Collect(uses)) => uses.extend(self.text.take_uses()),
            Some(Lead::Write { sink, status: status @ Ok(()), .. }) => *status = sink.write_all(&self.text.out),
            _ => {}
        }
        self.text.out.clear();
    }
}

impl Body {
    /// The text of each of `ops`, verified ops of this body, for messages: on one line, without aliases, and without
    /// regions or large constants. Naming the values takes a walk of the body.
    pub fn op_texts(&self, ops: &[Op]) -> Vec<String> {
        if ops.is_empty() {
            return Vec::new();
        }
        let options = PrintOptions { local_scope: true, elide_elements_above: Some(16), ..PrintOptions::default() };
        let aliases = Aliases::default();
        let frame = Frame { ir: self, names: Some(Arc::new(Names::new(self, Inherited::default(), &options))) };
        let mut p = Printer::new(AttrPrinter::new(self, &aliases, &options), &options, frame, None);
        let text = |&op: &Op| {
            p.text.out.clear();
            p.op(op);
            let text = String::from_utf8_lossy(&p.text.out);
            let after_regions = text.rsplit_once('\n').map(|(_, last)| last);
            text.split_once('\n')
                .zip(after_regions)
                .map_or_else(|| text.to_string(), |((head, _), tail)| format!("{head}...{tail}"))
        };
        ops.iter().map(text).collect()
    }
}

/// Writes `op`, which has been verified unless the options ask for the generic form.
pub(crate) fn write_op(
    ir: &Body,
    op: Op,
    resources: &Resources,
    options: &PrintOptions,
    sink: &mut (dyn Write + Send),
) -> io::Result<()> {
    let collect = |in_alias_order| {
        let frame = Frame { ir, names: None };
        let lead = Lead::Collect(Uses::default());
        let mut p =
            Printer { in_alias_order, ..Printer::new(AttrPrinter::collector(ir, options), options, frame, Some(lead)) };
        p.op(op);
        p.flush();
        if let Some(Lead::Collect(uses)) = p.lead { uses } else { Uses::default() }
    };
    let mut aliases = Aliases::build(ir, options, collect(true));
    if Aliases::need_print_order(ir, resources) {
        aliases.follow_print_order(ir, options, collect(false));
    }

    let frame = Frame { ir, names: Some(Arc::new(Names::new(ir, Inherited::default(), options))) };
    let lead = Lead::Write { aliases: &aliases, sink, status: Ok(()) };
    let mut p = Printer::new(AttrPrinter::new(ir, &aliases, options), options, frame, Some(lead));
    p.print_leading_aliases();
    if options.local_scope {
        p.op(op);
        p.print_trailing_aliases();
    } else {
        p.line(op);
        p.print_trailing_aliases();
        if let Some(Lead::Write { sink, status, .. }) = &mut p.lead {
            p.text.print_resources(resources, &mut |text| {
                if text.len() > FLUSH_BYTES {
                    *status = std::mem::replace(status, Ok(())).and_then(|()| sink.write_all(text));
                    text.clear();
                }
            });
        }
    }
    p.flush();
    if let Some(Lead::Write { status, .. }) = p.lead { status } else { Ok(()) }
}
