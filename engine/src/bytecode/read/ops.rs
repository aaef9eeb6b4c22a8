//! Ops, blocks and regions.
//!
//! A value is named by its position on a stack. Each region reserves room for all the values directly in it, and a
//! region that the file marks as isolated counts from its own start.

use smallvec::SmallVec;

use super::properties::{Cache, Indices};
use super::tables::File;
use super::use_order::UseOrders;
use super::{Cursor, Reader};
use crate::arena::{OpState, Scratch};
use crate::bytecode::format::{Parts, Section, since};
use crate::support::batches;
use crate::{Block, Body, Location, MAX_NESTING, Op, Region, Result, Traits, Type, Value};

/// A symbol table longer than this is entered rather than skipped, so that what it holds can be shared out.
const LONGEST_SKIPPED_TABLE: usize = 16 << 10;
/// About how many bytes of text a byte of bytecode stands for.
const DENSITY: usize = 4;

/// The body of an isolated op that has been skipped.
struct Job<'s> {
    op: Op,
    regions: usize,
    depth: usize,
    input: Cursor<'s>,
}

struct OpReader<'s> {
    r: Reader<'s>,
    cache: Cache,
    /// Each value, or the stand-in for one that is used before its definition.
    values: Vec<Option<Value>>,
    /// The position that the file numbers 0.
    base: usize,
    /// The blocks of the open regions.
    blocks: Vec<Block>,
    depth: usize,
    /// No more values or blocks than this can be open at once, since each takes a byte.
    most_open: usize,
    in_parallel: bool,
    spares: Vec<Scratch>,
}

/// A body that is being filled.
struct Open<'s> {
    ir: Box<Body>,
    /// The position of its first value.
    floor: usize,
    jobs: Vec<Job<'s>>,
    orders: UseOrders<'s>,
}

/// A region that is being filled.
struct Place {
    /// The positions of the values that it has yet to define.
    undefined: std::ops::Range<usize>,
    first_block: usize,
}

/// Reads the IR section into a body with one block.
pub(super) fn read_top_level<'s>(file: &'s File<'s>, input: Cursor<'s>, in_parallel: bool) -> Result<Box<Body>> {
    let mut reader = OpReader::new(file, input, in_parallel);
    let (top, block) = Body::holder(file.cx, file.view.clone());
    let mut open = Open { ir: Box::new(top), floor: 0, jobs: Vec::new(), orders: UseOrders::default() };
    reader.block(&mut open, &mut Place { undefined: 0..0, first_block: 0 }, block)?;
    reader.r.input.expect_end("the IR")?;
    let mut top = reader.close(open)?;
    if !reader.r.view.is_same(&file.view) {
        top.set_view(&reader.r.view);
    }
    Ok(top)
}

impl<'s> OpReader<'s> {
    fn new(file: &'s File<'s>, input: Cursor<'s>, in_parallel: bool) -> Self {
        let r = Reader::new(file, input);
        let most_open = input.rest().len();
        let (values, blocks, spares) = Default::default();
        Self { r, cache: Cache::new(), values, base: 0, blocks, depth: 0, most_open, in_parallel, spares }
    }

    fn close(&mut self, open: Open<'s>) -> Result<Box<Body>> {
        let Open { mut ir, jobs, orders, .. } = open;
        orders.apply(&mut ir)?;
        let file = self.r.file;
        let input = self.r.input;
        let most_open = self.most_open;
        let read_batch = |batch: &[Job<'s>]| {
            let mut reader = Self { most_open, ..Self::new(file, input, false) };
            let read = |job: &Job<'s>| {
                reader.depth = job.depth;
                let body = reader.within(Some(job.input), |reader| reader.body(job.regions))?;
                Ok((job.op, body.weight(), body))
            };
            Ok::<_, crate::Diagnostic>((batch.iter().map(read).collect::<Result<Vec<_>>>()?, reader.r.view))
        };
        for read in batches::map(batches::split(&jobs, |job| DENSITY * job.input.len()), read_batch) {
            let (bodies, view) = read?;
            for (op, weight, body) in bodies {
                ir.put_weighed_child(op, body, weight);
            }
            self.r.view.merge(file.cx, &view).map_err(|error| input.refusal(error))?;
        }
        Ok(ir)
    }

    /// Runs `read` on all of `section` or, without one, where the input is.
    fn within<T>(&mut self, section: Option<Cursor<'s>>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(section) = section else { return read(self) };
        let outer = std::mem::replace(&mut self.r.input, section);
        let value = read(self)?;
        std::mem::replace(&mut self.r.input, outer).expect_end("an op's regions").map(|()| value)
    }

    fn body(&mut self, regions: usize) -> Result<Box<Body>> {
        let mut ir = Box::new(Body::new(self.r.cx(), self.r.file.view.clone()));
        let mut scratch = self.spares.pop().unwrap_or_default();
        scratch.lend_to(&mut ir);
        let mut open = Open { ir, floor: self.values.len(), jobs: Vec::new(), orders: UseOrders::default() };
        for _ in 0..regions {
            let region = open.ir.add_root();
            self.region(&mut open, region)?;
        }
        let mut ir = self.close(open)?;
        scratch.take_back_from(&mut ir);
        self.spares.push(scratch);
        Ok(ir)
    }

    fn region(&mut self, open: &mut Open<'s>, region: Region) -> Result {
        let blocks = self.r.input.count()?;
        if blocks == 0 {
            return Ok(());
        }
        let values = self.r.input.count()?;
        let first_value = self.values.len();
        let first_block = self.blocks.len();
        if first_value + values + first_block + blocks > self.most_open {
            return Err(self.r.error("a region has more values and blocks than the file has room for"));
        }
        if self.depth >= MAX_NESTING {
            return Err(self.r.input.refusal(format_args!("regions nest more than {MAX_NESTING} levels deep")));
        }
        self.values.resize(first_value + values, None);
        self.blocks.extend((0..blocks).map(|_| open.ir.append_block(region, &[])));
        let mut place = Place { undefined: first_value..first_value + values, first_block };
        self.depth += 1;
        crate::recurse(|| {
            (first_block..first_block + blocks).try_for_each(|at| self.block(open, &mut place, self.blocks[at]))
        })?;
        self.depth -= 1;
        self.values.truncate(first_value);
        self.blocks.truncate(first_block);
        if place.undefined.is_empty() {
            Ok(())
        } else {
            Err(self.r.error("a region has fewer values than it declares"))
        }
    }

    fn block(&mut self, open: &mut Open<'s>, place: &mut Place, block: Block) -> Result {
        let version = self.r.file.header.version;
        let (ops, has_args) = self.r.input.flagged()?;
        if has_args {
            for _ in 0..self.r.input.count()? {
                let (ty, has_location) = if version >= since::OPTIONAL_ARG_LOCATION {
                    self.r.input.flagged()?
                } else {
                    (self.r.number()?, true)
                };
                let ty = self.r.type_at(ty)?;
                let location = if has_location { self.r.location()? } else { Location::UNKNOWN };
                let arg = open.ir.add_arg(block, ty, location);
                self.define(open, place, arg)?;
            }
            if version >= since::USE_ORDER && self.r.bool()? {
                open.orders.read(&mut self.r.input, &block.args(&open.ir).to_list())?;
            }
        }
        (0..self.r.input.fitting(ops)?).try_for_each(|_| self.op(open, place, block))
    }

    #[inline]
    fn define(&mut self, open: &mut Open<'s>, place: &mut Place, value: Value) -> Result {
        let at = place.undefined.next().ok_or_else(|| self.r.error("a region has more values than it declares"))?;
        if let Some(stand_in) = self.values[at].replace(value) {
            open.ir.replace_uses(stand_in, value);
            open.ir.erase_stand_in(stand_in);
            open.orders.disturb(value);
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, open: &mut Open<'s>) -> Result<Value> {
        let number = self.r.number()?;
        let at = self.base.saturating_add(number.try_into().unwrap_or(usize::MAX));
        match self.values.get_mut(at).filter(|_| at >= open.floor) {
            Some(value) => Ok(*value.get_or_insert_with(|| open.ir.create_stand_in(Type::NONE))),
            None => Err(self.r.input.missing("visible value", number)),
        }
    }

    /// The length of a list that is there only if `parts` says so.
    #[inline]
    fn count(&mut self, parts: Parts, part: Parts) -> Result<usize> {
        if parts.contains(part) { self.r.input.count() } else { Ok(0) }
    }

    #[inline]
    fn op(&mut self, open: &mut Open<'s>, place: &mut Place, block: Block) -> Result {
        let index = self.r.number()?;
        let byte = self.r.input.byte()?;
        let name = *self.r.input.lookup(&self.r.file.op_names, index, "name of an op")?;
        let parts = Parts::from_bits(byte).ok_or_else(|| self.r.error("an op has a part of an unknown kind"))?;
        let location = self.r.location()?;
        let mut optional = |part| parts.contains(part).then(|| self.r.number()).transpose();
        let indices = Indices { name: index, dict: optional(Parts::ATTRS)?, properties: optional(Parts::PROPERTIES)? };
        let mut results = SmallVec::<[Type; 4]>::new();
        let mut operands = SmallVec::<[Value; 8]>::new();
        let mut successors = SmallVec::<[Block; 2]>::new();
        for _ in 0..self.count(parts, Parts::RESULTS)? {
            results.push(self.r.ty()?);
        }
        for _ in 0..self.count(parts, Parts::OPERANDS)? {
            operands.push(self.operand(open)?);
        }
        for _ in 0..self.count(parts, Parts::SUCCESSORS)? {
            successors.push(*self.r.input.item(&self.blocks[place.first_block..], "block")?);
        }
        let decoded = self.cache.get(&mut self.r, name, indices)?;
        let props = &*decoded.props;
        let attrs = decoded.attrs;
        let state = OpState {
            def: name.def,
            operands: &operands,
            result_types: &results,
            props,
            attrs,
            successors: &successors,
            regions: 0,
        };
        let op = open.ir.append_op(block, &state, location);
        for position in 0..results.len() {
            self.define(open, place, op.result_at(&open.ir, position))?;
        }
        if parts.contains(Parts::USE_ORDER) {
            open.orders.read(&mut self.r.input, &op.results(&open.ir).to_list())?;
        }
        if parts.contains(Parts::REGIONS) || name.def.traits.contains(Traits::ISOLATED) {
            self.regions(open, op, parts)?;
        }
        Ok(())
    }

    fn regions(&mut self, open: &mut Open<'s>, op: Op, parts: Parts) -> Result {
        let (count, counts_anew) = if parts.contains(Parts::REGIONS) { self.r.input.flagged()? } else { (0, false) };
        let regions = self.r.input.fitting(count)?;
        let traits = op.def(&open.ir).traits;
        let has_section = counts_anew && self.r.file.header.version >= since::REGION_SECTIONS;
        let section = has_section.then(|| self.r.input.expect_section(Section::Ir)).transpose()?;
        if let Some(input) = section.filter(|_| self.in_parallel && traits.contains(Traits::ISOLATED))
            && (input.rest().len() <= LONGEST_SKIPPED_TABLE || !traits.contains(Traits::SYMBOL_TABLE))
        {
            open.ir.attach_body(op, None);
            open.jobs.push(Job { op, regions, depth: self.depth, input });
            return Ok(());
        }
        let outer = self.base;
        if counts_anew {
            self.base = self.values.len();
        }
        self.within(section, |reader| {
            if traits.contains(Traits::ISOLATED) {
                return reader.body(regions).map(|body| open.ir.attach_body(op, Some(body)));
            }
            (0..regions).try_for_each(|_| {
                let region = open.ir.create_region();
                open.ir.attach_region(op, region);
                reader.region(open, region)
            })
        })?;
        self.base = outer;
        Ok(())
    }
}
