//! The data in a file's `{-# ... #-}` section, and its text.

use std::sync::Arc;

use super::{AttrPrinter, hex};
use crate::HashMap;
use crate::interned::bytes::AlignedBytes;

/// The blobs that a module's `dense_resource` attributes name, and the resources that other tools left in its file.
/// Cloning it shares the blobs.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    blobs: HashMap<Box<[u8]>, Blob>,
    /// Groups and their entries, in the order of the file.
    external: Vec<(Box<str>, Vec<Entry>)>,
    /// Each group's position in `external`.
    groups: HashMap<Box<str>, usize>,
}

type Entry = (Box<[u8]>, External);

/// Data, and the alignment that its file asks for.
#[derive(Clone, Debug)]
pub(crate) struct Blob {
    alignment: u32,
    data: Arc<AlignedBytes>,
}

#[derive(Clone, Debug)]
pub(crate) enum External {
    Bool(bool),
    String(Box<[u8]>),
    Blob(Blob),
}

impl Blob {
    /// `None` unless `alignment` is zero or a power of two.
    pub(crate) fn new(alignment: u32, data: Vec<u8>) -> Option<Self> {
        if alignment.count_ones() > 1 {
            return None;
        }
        // No data has no alignment.
        let alignment = if data.is_empty() { 0 } else { alignment };
        Some(Self { alignment, data: Arc::new(data.into()) })
    }

    pub(crate) fn alignment(&self) -> usize {
        self.alignment as usize
    }

    pub(crate) fn data(&self) -> &[u8] {
        &self.data
    }
}

impl Resources {
    /// The data of the blob that `dense_resource<name>` stands for.
    pub fn blob(&self, name: &[u8]) -> Option<&[u8]> {
        self.blobs.get(name).map(Blob::data)
    }

    pub(crate) fn aligned_blob(&self, name: &[u8]) -> Option<&Blob> {
        self.blobs.get(name)
    }

    pub(crate) fn external_groups(&self) -> &[(Box<str>, Vec<Entry>)] {
        &self.external
    }

    pub(super) fn has_blobs(&self) -> bool {
        !self.blobs.is_empty()
    }

    pub(crate) fn add_blob(&mut self, name: &[u8], blob: Blob) {
        self.blobs.insert(name.into(), blob);
    }

    pub(crate) fn external(&self, group: &str, key: &[u8]) -> Option<&External> {
        self.external[*self.groups.get(group)?].1.iter().find(|entry| *entry.0 == *key).map(|entry| &entry.1)
    }

    pub(crate) fn clear_external(&mut self, group: &str) {
        self.external.retain(|entries| *entries.0 != *group);
        self.groups =
            self.external.iter().enumerate().map(|(position, entries)| (entries.0.clone(), position)).collect();
    }

    pub(crate) fn add_external(&mut self, group: &str, key: &[u8], value: External) {
        let position = *self.groups.entry(group.into()).or_insert_with(|| {
            self.external.push((group.into(), Vec::new()));
            self.external.len() - 1
        });
        self.external[position].1.push((key.into(), value));
    }
}

impl AttrPrinter<'_> {
    /// Prints a blank line and the `{-# ... #-}` section, if there is anything to put in it: the blobs that the printed
    /// text names, and all external resources. `flush` may take the text so far, so that no blob's is held whole.
    pub(crate) fn print_resources(&mut self, resources: &Resources, flush: &mut dyn FnMut(&mut Vec<u8>)) {
        let names = self.aliases().resources().iter().map(|name| name.bytes(self.cx()));
        let blobs = names.filter_map(|name| Some((name.into(), External::Blob(resources.blobs.get(name)?.clone()))));
        let blobs: Vec<Entry> = blobs.collect();
        let builtin = Vec::from_iter((!blobs.is_empty()).then(|| ("builtin".into(), blobs)));
        let mut before = "\n{-#\n";
        for (section, groups) in [("dialect", &builtin), ("external", &resources.external)] {
            if !groups.is_empty() {
                for text in [before, "  ", section, "_resources: {\n"] {
                    self.str(text);
                }
                self.separated(groups, ",\n", |printer, (name, entries)| printer.resource_group(name, entries, flush));
                self.str("\n  }");
                before = ",\n";
            }
        }
        if !(builtin.is_empty() && resources.external.is_empty()) {
            self.str("\n#-}\n");
        }
    }

    fn resource_group(&mut self, name: &str, entries: &[Entry], flush: &mut dyn FnMut(&mut Vec<u8>)) {
        const CHUNK_BYTES: usize = 128 << 10;
        for text in ["    ", name, ": {\n"] {
            self.str(text);
        }
        self.separated(entries, ",\n", |printer, (key, value)| {
            printer.str("      ");
            printer.keyword_or_string(key);
            printer.str(": ");
            match value {
                External::Bool(value) => printer.bool(*value),
                External::String(text) => printer.string(text),
                External::Blob(blob) => {
                    printer.str("\"0x");
                    hex::encode(&blob.alignment.to_le_bytes(), &mut printer.out);
                    for chunk in blob.data.chunks(CHUNK_BYTES) {
                        hex::encode(chunk, &mut printer.out);
                        flush(&mut printer.out);
                    }
                    printer.char(b'"');
                }
            }
        });
        self.str("\n    }");
    }

    pub(super) fn hex_string(&mut self, bytes: &[u8]) {
        self.str("\"0x");
        hex::encode(bytes, &mut self.out);
        self.char(b'"');
    }
}
