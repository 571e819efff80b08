//! Image instructions.

use spvlab_ir::spirv::Dim;

use crate::prelude::*;
use crate::rules::image_operands;
use crate::rules::requirements::capabilities;

/// An `OpTypeImage`.
pub struct Image {
    pub ty: Inst,
    texel: Inst,
    pub dim: Dim,
    is_arrayed: bool,
    pub is_multisampled: bool,
    sampled: u32,
}

impl Image {
    /// `ty` is an image type or a sampled image type.
    fn of(module: &Subject, ty: Inst) -> Image {
        let ty = if module.op(ty) == Op::TypeSampledImage { module.operand(ty, 0) } else { ty };
        let it = Operation::new(module, ty);
        Image {
            ty,
            texel: it.id(0),
            dim: Dim::from_u32(it.word(1)).unwrap_or(Dim::Dim2D),
            is_arrayed: it.word(3) != 0,
            is_multisampled: it.word(4) != 0,
            sampled: it.word(5),
        }
    }

    /// The coordinates within one layer.
    pub fn axes(&self) -> u8 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// The coordinates of one texel. A cube's third counts faces and layers together.
    fn texel_axes(&self) -> u8 {
        self.axes() + u8::from(self.is_arrayed && self.dim != Dim::DimCube)
    }

    pub fn needs_dim(&self, allowed: &[Dim]) -> Check {
        if allowed.contains(&self.dim) {
            return Ok(());
        }
        let names = Vec::from_iter(allowed.iter().map(|&dim| name_of(Kind::Dim, dim as u32)));
        refuse!("image": "the dimension of {} must be {}", self.ty, &names.join(" or "))
    }

    pub fn needs_one_sample(&self) -> Check {
        require!(!self.is_multisampled, "image": "{} must not be multisampled", self.ty);
        Ok(())
    }

    pub fn needs_levels(&self) -> Check {
        self.needs_dim(&[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::DimCube])
    }
}

/// How an instruction reaches texels. Its sparse form does the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Implicit,
    Explicit,
    Gather,
    Fetch,
    Read,
    Write,
}

pub fn accesses_texels(op: Op) -> bool {
    is_between(op, Op::ImageSampleImplicitLod, Op::ImageWrite) || is_sparse(op)
}

fn is_sparse(op: Op) -> bool {
    is_between(op, Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
        || op == Op::ImageSparseRead
}

fn access_of(op: Op) -> Access {
    use Op::*;
    match op {
        ImageSampleImplicitLod
        | ImageSampleDrefImplicitLod
        | ImageSampleProjImplicitLod
        | ImageSampleProjDrefImplicitLod
        | ImageSparseSampleImplicitLod
        | ImageSparseSampleDrefImplicitLod => Access::Implicit,
        ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather => Access::Gather,
        ImageFetch | ImageSparseFetch => Access::Fetch,
        ImageRead | ImageSparseRead => Access::Read,
        ImageWrite => Access::Write,
        _ => Access::Explicit,
    }
}

fn compares_depth(op: Op) -> bool {
    use Op::*;
    matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather)
        || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod)
        || matches!(op, ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod)
        || op == ImageSparseDrefGather
}

pub fn access(module: &Subject, it: &Operation) -> Check {
    let access = access_of(it.op);
    let has_sampler = matches!(access, Access::Implicit | Access::Explicit | Access::Gather);
    module.expect(
        it,
        0,
        declared(if has_sampler { Op::TypeSampledImage } else { Op::TypeImage }),
    )?;
    let image = Image::of(module, module.ty(it.id(0)));
    texel(module, it, access, &image)?;
    match access {
        _ if has_sampler => sample(module, it, access, &image)?,
        Access::Fetch => {
            require!(
                image.dim != Dim::DimCube, "image": "a cube can be sampled but not fetched from"
            );
            require!(
                image.sampled == 1, "image": "{} must have Sampled 1: use OpImageRead", image.ty
            );
        }
        _ => storage(module, it, &image)?,
    }
    if !has_sampler {
        coordinate(
            module,
            it,
            if access == Access::Fetch { INTS } else { NUMBERS }.bits(32),
            image.texel_axes(),
        )?;
    }
    image_operands::check(module, it, access, &image)
}

fn texel(module: &Subject, it: &Operation, access: Access, image: &Image) -> Check {
    let mut ty = if access == Access::Write { module.ty(it.id(2)) } else { it.ty };
    if is_sparse(it.op) {
        let pair = Operation::new(module, ty);
        let is_pair =
            pair.op == Op::TypeStruct && pair.words.len() == 2 && module.fits(it, pair.id(0), &INT);
        require!(
            is_pair,
            "result-type": "the result type {} must be a struct of an integer and a texel", ty
        );
        ty = pair.id(1);
    }
    let (shape, words) = match access {
        Access::Read | Access::Write => (NUMBERS, "a numeric scalar or vector"),
        Access::Implicit | Access::Explicit if compares_depth(it.op) => {
            (NUMBER, "a numeric scalar")
        }
        _ => (NUMBER.lanes(4), "a numeric vector of 4"),
    };
    require!(
        module.fits(it, ty, &shape), "texel-type": "the texel's type must be {}, not {}", words, ty
    );
    let agrees =
        module.facts(ty).component == image.texel || module.op(image.texel) == Op::TypeVoid;
    require!(
        agrees,
        "texel-type": "the components of {} must be {}, the sampled type of {}",
        ty, image.texel, image.ty
    );
    Ok(())
}

fn sample(module: &Subject, it: &Operation, access: Access, image: &Image) -> Check {
    image.needs_one_sample()?;
    let is_projective =
        is_between(it.op, Op::ImageSampleProjImplicitLod, Op::ImageSampleProjDrefExplicitLod);
    if is_projective {
        image.needs_dim(&[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::DimRect])?;
        require!(
            !image.is_arrayed,
            "image": "projection needs an image that is not arrayed, unlike {}", image.ty
        );
    }
    let takes_ints = matches!(it.op, Op::ImageSampleExplicitLod | Op::ImageSparseSampleExplicitLod);
    let count = image.axes() + u8::from(image.is_arrayed || is_projective);
    coordinate(module, it, if takes_ints { NUMBERS } else { FLOATS }.bits(32), count)?;
    if compares_depth(it.op) {
        module.expect(it, 2, FLOAT32)?;
    } else if access == Access::Gather {
        module.expect(it, 2, INT32)?;
    }
    match access {
        Access::Gather => image.needs_dim(&[Dim::Dim2D, Dim::DimCube, Dim::DimRect]),
        Access::Implicit => module.needs_derivatives(it),
        _ => Ok(()),
    }
}

fn coordinate(module: &Subject, it: &Operation, kind: Expect, least: u8) -> Check {
    module.expect(it, 1, kind)?;
    let lanes = module.facts_of(it.id(1)).lanes;
    require!(
        lanes >= least.into() || lanes == 0,
        "image-coordinate": "the coordinate {} must have at least {} components, not {}",
        it.id(1), u32::from(least), lanes
    );
    Ok(())
}

fn storage(module: &Subject, it: &Operation, image: &Image) -> Check {
    require!(
        image.sampled != 1, "image": "{} must have Sampled 0 or 2 to be read or written", image.ty
    );
    if image.dim == Dim::DimSubpassData {
        require!(it.op == Op::ImageRead, "image": "an input attachment takes only OpImageRead");
        module.only_in(it, Stages::FRAGMENT)?;
    }
    let needs = match image.dim {
        _ if image.sampled != 2 => return Ok(()),
        Dim::Dim1D => Capability::Image1D,
        Dim::DimRect => Capability::ImageRect,
        Dim::DimBuffer => Capability::ImageBuffer,
        Dim::DimCube if image.is_arrayed => Capability::ImageCubeArray,
        _ if image.is_arrayed && image.is_multisampled => Capability::ImageMSArray,
        _ => return Ok(()),
    };
    capabilities(module, "this storage image", &[needs])
}

pub fn query(module: &Subject, it: &Operation) -> Check {
    let image = Image::of(module, module.ty(it.id(0)));
    match it.op {
        Op::ImageQuerySamples => {
            require!(image.is_multisampled, "image": "{} must be multisampled", image.ty);
            return image.needs_dim(&[Dim::Dim2D]);
        }
        Op::ImageQueryLevels => return image.needs_levels(),
        Op::ImageQueryLod => {
            module.needs_derivatives(it)?;
            let kind = if module.has(Capability::Kernel) { NUMBERS } else { FLOATS };
            coordinate(module, it, kind.bits(32), image.axes())?;
            return image.needs_levels();
        }
        Op::ImageQuerySizeLod => image.needs_levels().and_then(|()| image.needs_one_sample())?,
        _ if matches!(image.dim, Dim::DimBuffer | Dim::DimRect) => {}
        _ => {
            image.needs_levels()?;
            require!(
                image.is_multisampled || image.sampled != 1,
                "image": "{} has levels: use OpImageQuerySizeLod", image.ty
            );
        }
    }
    let sides = image.axes() - u8::from(image.dim == Dim::DimCube);
    module.expect_result(it, INT.lanes(sides + u8::from(image.is_arrayed)))
}

/// Joining an image with a sampler, and taking it back out.
pub fn conversion(module: &Subject, it: &Operation) -> Check {
    let given = module.ty(it.id(0));
    if it.op == Op::Image {
        return module.expect_result_type(
            it,
            module.operand(given, 0),
            "the image type of the operand",
        );
    }
    let wanted = module.operand(it.ty, 0);
    // Only the Depth may differ.
    let parts = |ty| module.words(ty).split_at(2);
    if parts(given).0 != parts(wanted).0 || parts(given).1[1..] != parts(wanted).1[1..] {
        module.expect_type(it.id(0), wanted, "the image type of the result")?;
    }
    Ok(())
}

/// Drivers need to see which image and sampler each instruction reads.
pub fn sampled_image_use(module: &Subject, it: &Operation, def: Inst) -> Check {
    let is_beside = module.block_of(def) == module.block_of(it.inst);
    require!(
        is_beside || def > it.inst,
        "sampled-image": "{} is an OpSampledImage of another block: repeat it in this one", def
    );
    let takes_it = accesses_texels(it.op)
        || matches!(it.op, Op::Image | Op::ImageQueryLod | Op::CopyObject)
        || is_extension(it.op)
        || def > it.inst
        || module.has(Capability::BindlessTextureNV)
        || module.options.before_hlsl_legalization;
    require!(
        takes_it,
        "sampled-image": "{} is an OpSampledImage, which only image instructions can use", def
    );
    Ok(())
}

pub fn texel_pointer(module: &Subject, it: &Operation) -> Check {
    require!(
        module.class_of(it.ty) == Some(StorageClass::Image),
        "storage-class": "the result type {} must point into the Image storage class", it.ty
    );
    let Some(ty) = module.pointee(it.id(0)).some() else { return Ok(()) };
    let (image, pointee) = (Image::of(module, ty), module.pointee_of(it.ty));
    let is_packed =
        module.has(Capability::AtomicFloat16VectorNV) && module.facts(pointee).form == Form::VECTOR;
    require!(
        pointee == image.texel || pointee == Inst::NONE || is_packed,
        "texel-type": "the result type must point to {}, the sampled type of {}", image.texel, ty
    );
    require!(
        image.dim != Dim::DimSubpassData, "image": "an input attachment takes only OpImageRead"
    );
    module.expect(it, 1, INT.lanes(image.texel_axes()))?;
    require!(
        image.is_multisampled || module.int_value(it.id(2)) == Some(0),
        "image": "{} is not multisampled, so the sample {} must be a constant 0", ty, it.id(2)
    );
    Ok(())
}
