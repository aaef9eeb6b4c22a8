//! Host memory that kernels can reach.
//!
//! The driver refuses to register a byte twice, but programs register views that overlap, and outlining registers a
//! global that the program may have registered too. So the driver gets only what is new, and keeps it while any request
//! needs it.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use crate::driver::{call, fail};

/// What one call has given the driver. No two overlap.
struct Piece {
    end: usize,
    /// How many requests reach into it.
    users: usize,
}

/// The pieces, by their first addresses.
type Pieces = BTreeMap<usize, Piece>;

static PIECES: Mutex<Pieces> = Mutex::new(BTreeMap::new());

/// The pieces that have a part of `span`, in order.
fn overlapping(pieces: &Pieces, span: &Range<usize>) -> Vec<Range<usize>> {
    let below_end = pieces.range(..span.end).rev().map(|(&start, piece)| start..piece.end);
    let mut found: Vec<_> = below_end.take_while(|piece| piece.end > span.start).collect();
    found.reverse();
    found
}

pub(crate) fn add(span: Range<usize>) {
    let mut pieces = PIECES.lock().unwrap_or_else(PoisonError::into_inner);
    let mut next = span.start;
    for known in overlapping(&pieces, &span) {
        add_piece(&mut pieces, next..known.start);
        pieces.entry(known.start).and_modify(|piece| piece.users += 1);
        next = known.end;
    }
    add_piece(&mut pieces, next..span.end);
}

fn add_piece(pieces: &mut Pieces, span: Range<usize>) {
    if !span.is_empty() {
        let start = ptr::with_exposed_provenance_mut(span.start);
        call!("register host memory", cuMemHostRegister_v2(start, span.len(), 0));
        pieces.insert(span.start, Piece { end: span.end, users: 1 });
    }
}

pub(crate) fn remove(span: Range<usize>) {
    let mut pieces = PIECES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = overlapping(&pieces, &span);
    if known.is_empty() {
        fail("'gpu.host_unregister' needs memory that `gpu.host_register` has registered");
    }
    for Range { start, .. } in known {
        let piece = pieces.get_mut(&start).expect("it has just been found");
        piece.users -= 1;
        if piece.users == 0 {
            pieces.remove(&start);
            call!("unregister host memory", cuMemHostUnregister(ptr::with_exposed_provenance_mut(start)));
        }
    }
}
