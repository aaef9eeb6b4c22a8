//! Long data that many owners share, aligned so that compiled code can read it in place.

/// Enough for any element or vector, and what bufferization asks of constants by default.
const ALIGNMENT: usize = 64;

/// Bytes that start at a multiple of [`ALIGNMENT`].
#[derive(Debug)]
pub(crate) struct AlignedBytes {
    buffer: Vec<u8>,
    start: usize,
}

impl From<Vec<u8>> for AlignedBytes {
    fn from(mut buffer: Vec<u8>) -> Self {
        let padding = |buffer: &[u8]| buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        if padding(&buffer) == 0 {
            return Self { buffer, start: 0 };
        }
        let len = buffer.len();
        buffer.reserve_exact(ALIGNMENT - 1);
        let start = padding(&buffer);
        buffer.resize(start + len, 0);
        buffer.copy_within(..len, start);
        Self { buffer, start }
    }
}

impl std::ops::Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
