//! Reading bytecode.
//!
//! The tables are indexed first. Types and attributes are decoded when they are first used, by any thread. One serial
//! pass reads the outline of the IR and skips the bodies of isolated ops, which are then read in parallel. If anything
//! fails, the IR is read again serially, so an error never depends on the split.

mod builtin;
mod cursor;
mod entries;
mod ops;
mod properties;
mod resources;
mod tables;
mod use_order;

pub use entries::Reader;

use super::foreign;
use super::format::{MAGIC, PRODUCER, Section, since};
use crate::text::ParseOptions;
use crate::text::ops::SHORTEST_PARALLEL;
use crate::{Context, Ident, Location, Module, Result};
use cursor::Cursor;

/// The sections of a file, by their id.
struct Sections<'s> {
    found: [Option<Cursor<'s>>; Section::Properties as usize + 1],
    end: Cursor<'s>,
}

impl<'s> Sections<'s> {
    fn read(mut input: Cursor<'s>) -> Result<Self> {
        let mut found = [None; _];
        while !input.rest().is_empty() {
            let (section, data) = input.section()?;
            if found[section as usize].replace(data).is_some() {
                return Err(data.corrupt(format_args!("the section {section:?} is there twice")));
            }
        }
        Ok(Self { found, end: input })
    }

    fn optional(&self, section: Section) -> Option<Cursor<'s>> {
        self.found[section as usize]
    }

    fn required(&self, section: Section) -> Result<Cursor<'s>> {
        self.optional(section).ok_or_else(|| self.end.corrupt(format_args!("the section {section:?} is missing")))
    }
}

/// What the start of a file says.
#[derive(Clone, Copy)]
struct Header {
    version: u64,
    is_from_tessir: bool,
    /// Whether the last entry of the properties is that of [`foreign`].
    has_property_names: bool,
}

/// Reads `bytes`, which start with the magic number, without verifying the IR.
pub(crate) fn read_file(cx: &Context, bytes: &[u8], options: &ParseOptions) -> Result<Module> {
    let location = Location::file(cx, Ident::new(cx, &options.file_name), 0, 0);
    let mut input = Cursor::new(bytes, location);
    input.part(MAGIC.len() as u64)?;
    let start = input;
    let version = input.number()?;
    let producer = input.terminated()?;
    if version > super::NEWEST_VERSION {
        return Err(start.refusal(format_args!(
            "the version is {version}, and the newest that Tessir reads is {0}; \
             write it with --emit-bytecode-version={0}",
            super::NEWEST_VERSION
        )));
    }
    let has_property_names = producer == foreign::PRODUCER;
    let header = Header { version, is_from_tessir: producer == PRODUCER || has_property_names, has_property_names };
    let sections = Sections::read(input)?;
    let read = |in_parallel| {
        let (file, resources) = tables::File::read(cx, header, &sections)?;
        let top = ops::read_top_level(&file, sections.required(Section::Ir)?, in_parallel)
            .inspect_err(|_| file.state.retract_type_bodies(cx))?;
        Module::from_top_level(top, resources, options, location)
    };
    let is_split = bytes.len() >= SHORTEST_PARALLEL && version >= since::REGION_SECTIONS;
    read(is_split).or_else(|error| if is_split { read(false) } else { Err(error) })
}
