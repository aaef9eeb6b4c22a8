//! One launch. A memref in the device's memory is bound with its whole allocation. Any other is copied to a buffer and
//! back, and those that overlap share one.
#![allow(unsafe_code)]

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::{ptr, slice};

use super::faults::{self, KernelFault};
use super::session::{Fault, State};
use super::signature::Parameter;
use crate::driver::{Buffer, Pipeline};

/// A memref among the slots.
struct Argument {
    /// The slot that has its address.
    slot: usize,
    element_bytes: usize,
    /// The addresses of all its elements.
    span: Range<usize>,
}

impl State {
    /// `sizes` are those of the grid and of a block.
    ///
    /// # Safety
    /// Each memref in `slots` describes memory that is there.
    pub(super) unsafe fn launch(
        &mut self,
        number: usize,
        sizes: [[i64; 3]; 2],
        mut slots: Vec<i64>,
    ) -> Result<(), Fault> {
        let kernel = &self.kernels[number];
        if let Some(size) = sizes.as_flattened().iter().find(|&&size| size < 0) {
            return Err(format!("its grid or its blocks have the negative size {size}").into());
        } else if sizes.as_flattened().contains(&0) {
            return Ok(());
        }
        let [grid, block] = sizes.map(|sizes| sizes.map(|size| size as u64));
        self.device.check_block(block)?;
        let block = block.map(|size| size as u32);
        let arguments = memrefs(&kernel.parameters, &slots)?;
        let pipeline = match self.pipelines.entry((number, block)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let binary = kernel.binary(&self.device, block).map_err(|error| error.message().to_owned())?;
                // SAFETY: The kernel has been compiled for this device and these bindings.
                entry.insert(unsafe { Pipeline::new(&self.device, &binary, &kernel.entry_point, 1 + arguments.len()) }?)
            }
        };

        let allocation = |span: &Range<usize>| {
            self.allocations
                .range(..=span.start)
                .next_back()
                .filter(|(start, buffer)| span.start < **start + buffer.len())
        };
        let spans =
            merged(arguments.iter().map(|argument| argument.span.clone()).filter(|span| allocation(span).is_none()));
        // SAFETY: The span starts and ends with elements of one allocation, and nothing else runs until the copy is
        // made.
        let host = |span: &Range<usize>| unsafe {
            slice::from_raw_parts(ptr::with_exposed_provenance::<u8>(span.start), span.len())
        };
        let copies =
            spans.iter().map(|span| Buffer::with_bytes(&self.device, host(span))).collect::<Result<Vec<_>, _>>()?;
        let mut buffers = Vec::new();
        for Argument { slot, element_bytes, span } in &arguments {
            let copy =
                || spans.iter().map(|copied| &copied.start).zip(&copies).rfind(|(start, _)| **start <= span.start);
            let Some((&start, buffer)) = allocation(span).or_else(copy).filter(|_| !span.is_empty()) else {
                buffers.push(None);
                continue;
            };
            let distance = slots[*slot].wrapping_sub(start as i64);
            if span.end > start + buffer.len() {
                return Err("a memref reaches beyond the memory that 'gpu.alloc' gave it".into());
            } else if distance % *element_bytes as i64 != 0 {
                return Err("a memref is not aligned to its elements within its buffer".into());
            }
            slots[*slot] = distance / *element_bytes as i64;
            buffers.push(Some(buffer));
        }
        slots.push(faults::INITIAL_SLOT);
        let words = slots.iter().flat_map(|&slot| [slot as u32, (slot >> 32) as u32]);
        let slots = Buffer::with_bytes(&self.device, &words.flat_map(u32::to_ne_bytes).collect::<Vec<_>>())?;
        // A memref with no elements needs some buffer too.
        let buffers: Vec<_> = [None].into_iter().chain(buffers).map(|buffer| buffer.unwrap_or(&slots)).collect();
        pipeline.run(grid, &buffers)?;
        if let Some(fault) = KernelFault::found_in(slots.bytes()) {
            return Err(fault.message().into());
        }

        // Memory that the kernel has not changed may be a constant that cannot be written.
        for (span, copy) in spans.iter().zip(&copies).filter(|(span, copy)| host(span) != copy.bytes()) {
            // SAFETY: The kernel has written to this memory's copy, so the program may write to the memory.
            unsafe { ptr::copy_nonoverlapping(copy.start(), ptr::with_exposed_provenance_mut(span.start), span.len()) };
        }
        Ok(())
    }
}

/// Finds the memrefs.
fn memrefs(parameters: &[Parameter], slots: &[i64]) -> Result<Vec<Argument>, Fault> {
    let mut arguments = Vec::new();
    let mut slot = 0;
    for &parameter in parameters {
        let own = &slots[slot..slot + parameter.slot_count()];
        match parameter {
            Parameter::Scalar => {}
            Parameter::Memref { rank, element_bytes } => {
                let (sizes, strides) = own[2..].split_at(rank);
                let reaches =
                    sizes.iter().zip(strides).map(|(&size, &stride)| (i128::from(size) - 1) * i128::from(stride));
                let address =
                    |elements: i128| i128::from(own[0]) + (i128::from(own[1]) + elements) * element_bytes as i128;
                let first = address(reaches.clone().filter(|&reach| reach < 0).sum());
                let end = address(reaches.filter(|&reach| reach > 0).sum::<i128>() + 1);
                let span =
                    if sizes.iter().any(|&size| size <= 0) { 0..0 } else { first.try_into()?..end.try_into()? };
                arguments.push(Argument { slot, element_bytes, span });
            }
        }
        slot += own.len();
    }
    Ok(arguments)
}

/// The fewest spans that cover `spans`, in order. Those that only touch stay apart: one may be read-only.
fn merged(spans: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    spans
}
