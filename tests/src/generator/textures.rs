//! Samples of the texture at binding 2: words, in three levels from 4 by 4, with no filtering.
//!
//! Each coordinate is the centre of a texel, and each level of detail is a whole number.

use super::Generator;
use super::declarations::{Declarations, Id};
use super::random::Random;
use super::stages::VEC4;
use super::types::{Basic, Class, FLOAT, INT, UINT};

const SIZE: u32 = 4;
const LEVELS: u32 = 3;
const VEC2: Basic = FLOAT.with_lanes(2);
pub const TEXEL: Basic = UINT.with_lanes(4);

#[derive(Clone, Copy)]
pub struct Texture {
    image_type: Id,
    sampled_type: Id,
    /// A sampled image, or else an image.
    variable: Id,
    /// The type and the variable of a separate sampler.
    sampler: Option<(Id, Id)>,
}

impl Texture {
    pub fn declare(module: &mut Declarations, random: &mut Random) -> Self {
        let uint = module.type_id(UINT);
        let image_type = module.define(&format!("OpTypeImage {uint} 2D 0 0 0 1 Unknown"));
        let sampled_type = module.define(&format!("OpTypeSampledImage {image_type}"));
        let sampler_type = random.percent(50).then(|| module.define("OpTypeSampler"));
        // Vulkan lets an image and a sampler variable share a combined descriptor.
        let mut declare = |ty| {
            let pointer = module.define(&format!("OpTypePointer UniformConstant {ty}"));
            let variable = module.global(Class::UniformConstant, pointer, None);
            module.bind(variable, 2);
            variable
        };
        let variable = declare(if sampler_type.is_some() { image_type } else { sampled_type });
        Self {
            image_type,
            sampled_type,
            variable,
            sampler: sampler_type.map(|ty| (ty, declare(ty))),
        }
    }
}

impl Generator {
    pub(super) fn sample(&mut self) {
        let sampled = self.sampled_image();
        // A call here parts the sampled image from its use, once it is inlined.
        if self.random.percent(30) && !self.callees.is_empty() {
            self.call();
        }
        let texel = self.read_texel(sampled);
        self.use_a_lane(texel, TEXEL);
    }

    fn texture(&self) -> Texture {
        self.globals.texture.expect("the module has a texture")
    }

    pub(super) fn read_texel(&mut self, sampled: Id) -> Id {
        let level = self.random.below(LEVELS);
        if self.has_whole_quads() && self.random.percent(75) {
            self.sample_implicitly(sampled, level)
        } else if self.random.percent(60) {
            let whole = self.value(VEC2);
            let centre = self.with_float("OpFAdd", VEC2, whole, 0.5);
            let (coordinate, lod) =
                (self.normalized(centre, level), self.module.splat(FLOAT, level));
            self.once_only(
                "OpImageSampleExplicitLod",
                TEXEL,
                format!("{sampled} {coordinate} Lod {lod}"),
            )
        } else {
            let image = self.instruction("OpImage", self.texture().image_type, sampled);
            let any = self.value(INT.with_lanes(2));
            let coordinate = self.mask(INT.with_lanes(2), any, ((SIZE >> level) - 1).into());
            let lod = self.module.integer(INT, level.into());
            self.once_only("OpImageFetch", TEXEL, format!("{image} {coordinate} Lod {lod}"))
        }
    }

    pub(super) fn sampled_image(&mut self) -> Id {
        let texture = self.texture();
        let Some((sampler_type, sampler)) = texture.sampler else {
            return self.instruction("OpLoad", texture.sampled_type, texture.variable);
        };
        let image = self.instruction("OpLoad", texture.image_type, texture.variable);
        let sampler = self.instruction("OpLoad", sampler_type, sampler);
        self.instruction("OpSampledImage", texture.sampled_type, format!("{image} {sampler}"))
    }

    /// Neighbouring pixels are a texel of `level` apart.
    fn sample_implicitly(&mut self, sampled: Id, level: u32) -> Id {
        self.body.demands.quad = true;
        let position = self.temporary("OpLoad", VEC4, self.globals.interface.identity);
        let centre = self.temporary("OpVectorShuffle", VEC2, format!("{position} {position} 0 1"));
        let shift = self.random.below(SIZE) as f32;
        let shifted = self.with_float("OpFAdd", VEC2, centre, shift);
        let coordinate = self.normalized(shifted, level);
        let operands = match self.random.below(4) {
            0 => format!(" Bias {}", self.module.splat(FLOAT, 1)),
            1 => format!(" ConstOffset {}", self.module.integer(INT.with_lanes(2), 1)),
            _ => String::new(),
        };
        self.once_only(
            "OpImageSampleImplicitLod",
            TEXEL,
            format!("{sampled} {coordinate}{operands}"),
        )
    }

    fn normalized(&mut self, texels: Id, level: u32) -> Id {
        self.with_float("OpFMul", VEC2, texels, 1.0 / (SIZE >> level) as f32)
    }
}
