//! A compiled compute shader, with all that a dispatch of it needs.

use std::cell::Cell;
use std::ffi::CString;
use std::marker::PhantomData;
use std::sync::PoisonError;

use ash::vk;
use tessir_spirv_dialects::spirv::spec;

use super::{Buffer, Device};
use crate::Error;

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

pub(crate) struct Pipeline {
    device: Device,
    binding_count: usize,
    handles: Handles,
    /// Dispatches share the descriptors and the command buffer, so only one thread may run them.
    _not_sync: PhantomData<Cell<()>>,
}

#[derive(Default)]
struct Handles {
    shader: vk::ShaderModule,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    descriptor_pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    command_pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl Pipeline {
    /// Compiles an entry point.
    ///
    /// # Safety
    /// `binary` is valid for the device, and its only resources are `binding_count` storage buffers in set 0.
    pub(crate) unsafe fn new(
        device: &Device,
        binary: &[u32],
        entry_point: &str,
        binding_count: usize,
    ) -> Result<Self, Error> {
        let name = CString::new(entry_point).ok().filter(|name| has_entry_point(binary, name.as_bytes_with_nul()));
        let name = name.ok_or_else(|| Error::NoEntryPoint(entry_point.into()))?;
        device.check_bindings(binding_count)?;
        let mut pipeline =
            Self { device: device.clone(), binding_count, handles: Handles::default(), _not_sync: PhantomData };
        let raw = &device.0.raw;
        let h = &mut pipeline.handles;
        let stage = vk::ShaderStageFlags::COMPUTE;
        let binding = |index| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(STORAGE)
                .descriptor_count(1)
                .stage_flags(stage)
        };
        let bindings: Vec<_> = (0..binding_count as u32).map(binding).collect();
        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: binding_count.max(1) as u32 }];
        // SAFETY: The caller vouches for the binary. Each handle is this device's, and `drop` frees those that are
        // made.
        let mut create = || unsafe {
            h.shader = raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(binary), None)?;
            h.set_layout = raw.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?;
            let layouts = [h.set_layout];
            h.layout =
                raw.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(h.shader).name(&name);
            let description = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(h.layout)];
            h.pipeline = raw
                .create_compute_pipelines(vk::PipelineCache::null(), &description, None)
                .map_err(|(_, code)| code)?[0];
            h.descriptor_pool = raw.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            h.set = raw.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(h.descriptor_pool).set_layouts(&layouts),
            )?[0];
            h.command_pool = raw
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(device.0.family), None)?;
            h.commands = raw.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(h.command_pool).command_buffer_count(1),
            )?[0];
            Ok(())
        };
        create().map_err(Error::when("compile the shader"))?;
        Ok(pipeline)
    }

    /// Runs `groups` workgroups on one buffer for each binding, and waits until the host sees what they wrote.
    pub(crate) fn run(&self, groups: [u64; 3], buffers: &[&Buffer]) -> Result<(), Error> {
        assert_eq!(buffers.len(), self.binding_count);
        let device = &*self.device.0;
        let h = &self.handles;
        let mut axes = groups.into_iter().zip(device.limits.max_compute_work_group_count);
        axes.try_for_each(|(count, most)| Error::check("blocks along one axis of the grid", count, most))?;
        buffers.iter().try_for_each(|buffer| {
            Error::check("bytes in one buffer", buffer.size(), device.limits.max_storage_buffer_range)
        })?;
        let ranges: Vec<_> = buffers
            .iter()
            .map(|buffer| [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range: buffer.size() }])
            .collect();
        let write = |(index, range)| {
            vk::WriteDescriptorSet::default()
                .dst_set(h.set)
                .dst_binding(index)
                .descriptor_type(STORAGE)
                .buffer_info(range)
        };
        let writes: Vec<_> = (0..).zip(ranges.iter().map(|range| &range[..])).map(write).collect();
        let readers = vk::AccessFlags::HOST_READ
            | vk::AccessFlags::HOST_WRITE
            | vk::AccessFlags::SHADER_READ
            | vk::AccessFlags::SHADER_WRITE;
        let barrier =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE).dst_access_mask(readers)];
        let raw = &device.raw;
        let compute = vk::PipelineStageFlags::COMPUTE_SHADER;
        let [x, y, z] = groups.map(|count| count as u32);
        // SAFETY: The last dispatch has ended, the buffers outlive this one, and the lock keeps others from the queue.
        let submit = || unsafe {
            raw.reset_command_pool(h.command_pool, vk::CommandPoolResetFlags::empty())?;
            raw.update_descriptor_sets(&writes, &[]);
            raw.begin_command_buffer(h.commands, &vk::CommandBufferBeginInfo::default())?;
            raw.cmd_bind_pipeline(h.commands, vk::PipelineBindPoint::COMPUTE, h.pipeline);
            raw.cmd_bind_descriptor_sets(h.commands, vk::PipelineBindPoint::COMPUTE, h.layout, 0, &[h.set], &[]);
            raw.cmd_dispatch(h.commands, x, y, z);
            raw.cmd_pipeline_barrier(
                h.commands,
                compute,
                compute | vk::PipelineStageFlags::HOST,
                vk::DependencyFlags::empty(),
                &barrier,
                &[],
                &[],
            );
            raw.end_command_buffer(h.commands)?;
            let queue = device.queue.lock().unwrap_or_else(PoisonError::into_inner);
            raw.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&[h.commands])], vk::Fence::null())?;
            raw.queue_wait_idle(*queue)
        };
        submit().map_err(Error::when("run the shader"))
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = &self.device.0.raw;
        let h = &self.handles;
        // SAFETY: No work is pending, and Vulkan ignores null handles.
        unsafe {
            raw.destroy_command_pool(h.command_pool, None);
            raw.destroy_descriptor_pool(h.descriptor_pool, None);
            raw.destroy_pipeline(h.pipeline, None);
            raw.destroy_pipeline_layout(h.layout, None);
            raw.destroy_descriptor_set_layout(h.set_layout, None);
            raw.destroy_shader_module(h.shader, None);
        }
    }
}

/// Drivers crash on a name that the binary lacks. `name` ends with a zero.
fn has_entry_point(binary: &[u32], name: &[u8]) -> bool {
    let [spec::MAGIC_NUMBER, _, _, _, _, rest @ ..] = binary else { return false };
    let mut rest = rest;
    let mut instructions = std::iter::from_fn(|| rest.split_off(..(rest.first()? >> 16).max(1) as usize));
    instructions.any(|instruction| {
        let [head, model, _, text @ ..] = instruction else { return false };
        let is_compute =
            head & 0xffff == spec::Op::EntryPoint as u32 && *model == spec::ExecutionModel::GLCompute as u32;
        is_compute && text.iter().flat_map(|word| word.to_le_bytes()).take(name.len()).eq(name.iter().copied())
    })
}
