//! Storage buffers that the host has mapped.

use std::ptr::{self, NonNull};

use ash::vk;

use super::Device;
use crate::Error;

/// Memory that both sides can reach, and that is the device's own where that is possible.
pub(crate) struct Buffer {
    device: Device,
    pub(super) raw: vk::Buffer,
    memory: vk::DeviceMemory,
    start: NonNull<u8>,
    len: usize,
}

// SAFETY: The buffer owns its mapping, which any thread may use.
unsafe impl Send for Buffer {}

impl Buffer {
    /// A buffer whose bytes have no particular values.
    pub(crate) fn new(device: &Device, len: usize) -> Result<Self, Error> {
        let raw = &device.0.raw;
        let types = device.0.memory.memory_types_as_slice();
        let heap = device.0.memory.memory_heaps_as_slice().iter().map(|heap| heap.size).max().unwrap_or(0);
        if len as u64 > heap {
            return Err(Error::Limit { what: "bytes of memory", needed: len as u64, most: heap });
        }
        let mut buffer = Self {
            device: device.clone(),
            raw: vk::Buffer::null(),
            memory: vk::DeviceMemory::null(),
            start: NonNull::dangling(),
            len,
        };
        let description =
            vk::BufferCreateInfo::default().size(buffer.size()).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let failed = Error::when("allocate a buffer");
        let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: Each handle is this device's, and `drop` frees those that have been made. The memory has the type and
        // the size that the buffer asks for.
        unsafe {
            buffer.raw = raw.create_buffer(&description, None).map_err(&failed)?;
            let needs = raw.get_buffer_memory_requirements(buffer.raw);
            let mut usable: Vec<_> = (0..)
                .zip(types)
                .filter(|(index, ty)| needs.memory_type_bits >> index & 1 == 1 && ty.property_flags.contains(mapped))
                .collect();
            usable.sort_by_key(|(_, ty)| !ty.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL));
            let allocate = |&(index, _): &(u32, _)| {
                raw.allocate_memory(
                    &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index),
                    None,
                )
                .ok()
            };
            buffer.memory =
                usable.iter().find_map(allocate).ok_or_else(|| failed(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY))?;
            raw.bind_buffer_memory(buffer.raw, buffer.memory, 0).map_err(&failed)?;
            let start =
                raw.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()).map_err(&failed)?;
            buffer.start = NonNull::new(start.cast()).ok_or_else(|| failed(vk::Result::ERROR_MEMORY_MAP_FAILED))?;
        }
        Ok(buffer)
    }

    pub(crate) fn with_bytes(device: &Device, bytes: &[u8]) -> Result<Self, Error> {
        let buffer = Self::new(device, bytes.len())?;
        // SAFETY: The new mapping has at least this many bytes.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), buffer.start(), bytes.len()) };
        Ok(buffer)
    }

    /// What the device sees: whole words, and at least one.
    pub(super) fn size(&self) -> u64 {
        (self.len as u64).max(1).next_multiple_of(4)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: The memory is mapped as long as the buffer lives, and the device is idle between dispatches.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: No work is pending, and Vulkan ignores null handles.
        unsafe {
            self.device.0.raw.destroy_buffer(self.raw, None);
            self.device.0.raw.free_memory(self.memory, None);
        }
    }
}
