//! The environments that `--target-env` names.

use crate::Version;

/// Where a module is meant to run. The default takes every version and adds no rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    pub name: &'static str,
    pub api: Api,
    /// The latest SPIR-V version that it takes.
    pub version: Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Universal,
    Vulkan { minor: u8 },
    OpenCl,
    OpenGl,
}

impl TargetEnv {
    pub const ALL: &[TargetEnv] = &[
        TargetEnv::new("spv1.0", Api::Universal, 0),
        TargetEnv::new("spv1.1", Api::Universal, 1),
        TargetEnv::new("spv1.2", Api::Universal, 2),
        TargetEnv::new("spv1.3", Api::Universal, 3),
        TargetEnv::new("spv1.4", Api::Universal, 4),
        TargetEnv::new("spv1.5", Api::Universal, 5),
        TargetEnv::UNIVERSAL,
        TargetEnv::new("vulkan1.0", Api::Vulkan { minor: 0 }, 0),
        TargetEnv::new("vulkan1.1", Api::Vulkan { minor: 1 }, 3),
        TargetEnv::new("vulkan1.1spv1.4", Api::Vulkan { minor: 1 }, 4),
        TargetEnv::new("vulkan1.2", Api::Vulkan { minor: 2 }, 5),
        TargetEnv::new("vulkan1.3", Api::Vulkan { minor: 3 }, 6),
        TargetEnv::new("vulkan1.4", Api::Vulkan { minor: 4 }, 6),
        TargetEnv::new("opencl1.2", Api::OpenCl, 0),
        TargetEnv::new("opencl1.2embedded", Api::OpenCl, 0),
        TargetEnv::new("opencl2.0", Api::OpenCl, 0),
        TargetEnv::new("opencl2.0embedded", Api::OpenCl, 0),
        TargetEnv::new("opencl2.1", Api::OpenCl, 0),
        TargetEnv::new("opencl2.1embedded", Api::OpenCl, 0),
        TargetEnv::new("opencl2.2", Api::OpenCl, 2),
        TargetEnv::new("opencl2.2embedded", Api::OpenCl, 2),
        TargetEnv::new("opengl4.0", Api::OpenGl, 0),
        TargetEnv::new("opengl4.1", Api::OpenGl, 0),
        TargetEnv::new("opengl4.2", Api::OpenGl, 0),
        TargetEnv::new("opengl4.3", Api::OpenGl, 0),
        TargetEnv::new("opengl4.5", Api::OpenGl, 0),
    ];

    const UNIVERSAL: TargetEnv = TargetEnv::new("spv1.6", Api::Universal, 6);

    const fn new(name: &'static str, api: Api, minor: u8) -> TargetEnv {
        TargetEnv { name, api, version: Version::new(1, minor) }
    }

    pub fn named(name: &str) -> Option<TargetEnv> {
        TargetEnv::ALL.iter().copied().find(|target| target.name == name)
    }
}

impl Default for TargetEnv {
    fn default() -> TargetEnv {
        TargetEnv::UNIVERSAL
    }
}
