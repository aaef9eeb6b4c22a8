//! All calls of Vulkan. Work is submitted and awaited in one call, so no object is in use when it is dropped.
#![allow(unsafe_code)]

mod buffer;
mod features;
mod pipeline;

use std::sync::{Arc, Mutex};

use ash::vk;
use tessir_spirv_dialects::spirv::TargetEnv;

pub(crate) use self::buffer::Buffer;
use self::features::Features;
pub(crate) use self::features::FloatMode;
pub(crate) use self::pipeline::Pipeline;
use crate::Error;

/// An open Vulkan device. Clones share it.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    raw: ash::Device,
    queue: Mutex<vk::Queue>,
    family: u32,
    name: String,
    limits: vk::PhysicalDeviceLimits,
    memory: vk::PhysicalDeviceMemoryProperties,
    target: TargetEnv,
    float_modes: Vec<FloatMode>,
    has_extended_subgroup_types: bool,
    _instance: Instance,
}

struct Instance {
    raw: ash::Instance,
    _loader: ash::Entry,
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: Each object of the device holds a `Device`, so none is left.
        unsafe { self.raw.destroy_device(None) };
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: Its device, if there was one, has been destroyed.
        unsafe { self.raw.destroy_instance(None) };
    }
}

impl Instance {
    fn new() -> Result<Self, Error> {
        // SAFETY: The system's loader is trusted, and stays loaded as long as the instance.
        let loader = unsafe { ash::Entry::load() }.map_err(|error| Error::NoLoader(error.to_string()))?;
        let application = vk::ApplicationInfo::default().engine_name(c"Tessir").api_version(vk::API_VERSION_1_2);
        // SAFETY: The description is complete, and outlives the call.
        match unsafe { loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) }
        {
            Ok(raw) => Ok(Self { raw, _loader: loader }),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::NoDevice),
            Err(code) => Err(Error::when("start")(code)),
        }
    }

    /// The best device, with its properties and a family of queues that compute.
    fn choose(&self) -> Option<(vk::PhysicalDevice, vk::PhysicalDeviceProperties, u32)> {
        use vk::PhysicalDeviceType as Kind;
        const PREFERRED: [Kind; 3] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];
        // SAFETY: The instance is live. Some loaders answer with an error when no driver finds a device.
        let usable = unsafe { self.raw.enumerate_physical_devices() }.ok()?.into_iter().filter_map(|physical| {
            // SAFETY: The handle comes from this instance.
            let (properties, families) = unsafe {
                (
                    self.raw.get_physical_device_properties(physical),
                    self.raw.get_physical_device_queue_family_properties(physical),
                )
            };
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
            (properties.api_version >= vk::API_VERSION_1_1).then_some((physical, properties, family as u32))
        });
        usable.min_by_key(|(_, properties, _)| {
            PREFERRED.iter().take_while(|&&kind| kind != properties.device_type).count()
        })
    }
}

impl Device {
    /// Opens the first discrete GPU, or else an integrated one, or else any device.
    ///
    /// # Errors
    /// If there is no loader, or no device with Vulkan 1.1.
    pub fn open() -> Result<Self, Error> {
        let instance = Instance::new()?;
        let (physical, properties, family) = instance.choose().ok_or(Error::NoDevice)?;
        let mut features = Features::of(&instance, physical, &properties);
        let target = features.target(&properties);
        let float_modes = features.float_modes();
        let has_extended_subgroup_types = features.has_extended_subgroup_types();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let description = features.enable(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
        // SAFETY: The device has this family and these features, and the queue is the one that is asked for.
        let (raw, queue, memory) = unsafe {
            let raw =
                instance.raw.create_device(physical, &description, None).map_err(Error::when("open its device"))?;
            let queue = raw.get_device_queue(family, 0);
            (raw, Mutex::new(queue), instance.raw.get_physical_device_memory_properties(physical))
        };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self(Arc::new(Shared {
            raw,
            queue,
            family,
            name,
            limits: properties.limits,
            memory,
            target,
            float_modes,
            has_extended_subgroup_types,
            _instance: instance,
        })))
    }

    /// The driver's name for it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The version, capabilities and limits that its shaders may use.
    pub fn target_env(&self) -> &TargetEnv {
        &self.0.target
    }

    /// Runs `groups` workgroups of a compute shader, and waits for them. `buffers` are the storage buffers of
    /// descriptor set 0, in the order of their bindings, and receive what the shader writes.
    ///
    /// # Errors
    /// If the binary has no such entry point, a limit of the device is exceeded, or the driver fails.
    ///
    /// # Safety
    /// Drivers trust their input: `binary` must be valid for [`Self::target_env`], and use no other resources.
    pub unsafe fn dispatch(
        &self,
        binary: &[u32],
        entry_point: &str,
        groups: [u32; 3],
        buffers: &mut [&mut [u8]],
    ) -> Result<(), Error> {
        // SAFETY: The caller vouches for the binary.
        let pipeline = unsafe { Pipeline::new(self, binary, entry_point, buffers.len()) }?;
        let copies = buffers.iter().map(|bytes| Buffer::with_bytes(self, bytes)).collect::<Result<Vec<_>, _>>()?;
        pipeline.run(groups.map(u64::from), &copies.iter().collect::<Vec<_>>())?;
        buffers.iter_mut().zip(&copies).for_each(|(bytes, copy)| bytes.copy_from_slice(copy.bytes()));
        Ok(())
    }

    pub(crate) fn float_modes(&self) -> &[FloatMode] {
        &self.0.float_modes
    }

    pub(crate) fn has_extended_subgroup_types(&self) -> bool {
        self.0.has_extended_subgroup_types
    }

    pub(crate) fn is_lavapipe(&self) -> bool {
        self.name().starts_with("llvmpipe")
    }

    /// Whether a workgroup can have these sizes.
    pub(crate) fn check_block(&self, sizes: [u64; 3]) -> Result<(), Error> {
        let limits = &self.0.limits;
        let threads = sizes.into_iter().fold(1, u64::saturating_mul);
        Error::check("threads in a block", threads, limits.max_compute_work_group_invocations)?;
        let mut axes = sizes.into_iter().zip(limits.max_compute_work_group_size);
        axes.try_for_each(|(size, most)| Error::check("threads along one axis of a block", size, most))
    }

    /// Whether a shader can have this many storage buffers.
    pub(crate) fn check_bindings(&self, count: usize) -> Result<(), Error> {
        Error::check("buffers", count as u64, self.0.limits.max_per_stage_descriptor_storage_buffers)
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
