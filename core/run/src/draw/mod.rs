//! Pictures of fragment shaders.
//!
//! A `Painter` runs quads into a `Frame` of numbers. `display` turns one output of a frame into
//! pixels, `comparison` does so for all outputs of two, and `plausible` chooses the inputs.

mod comparison;
mod display;
mod frame;
mod painter;
mod parameters;
mod plausible;

pub use comparison::{LargestError, Layer, Pictures, pictures};
pub use plausible::{SceneParts, carry_inputs, plausible_inputs, scene_parts};

use spvlab_eval::{Scalar, float_from_bits};
use spvlab_ir::spirv::ExecutionModel;
use spvlab_ir::{Module, Section};
use spvlab_text::Names;

use crate::machine::{Canvas, Outcome};
use crate::program::{Element, Port, Program};
use crate::world::{PortName, World};
use crate::{Data, Error, MAX_SCALARS, Pixel};
use painter::{Limits, Painter};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, row by row from the top.
    pub rgba: Vec<u8>,
}

/// Whether the module has a fragment shader.
pub fn can_draw(module: &Module) -> bool {
    let mut entries = module.section(Section::EntryPoints);
    entries.any(|entry| module.words(entry).first() == Some(&(ExecutionModel::Fragment as u32)))
}

/// Draws the output at the lowest location of a fragment shader. [`pictures`] draws them all.
///
/// Without a [scene](Data::scene), interpolated inputs that are not given run from 0 to 1: the first
/// component rightward and the second downward. Textures are then checkerboards. Pixels are opaque,
/// and clear where discarded or beside the surface.
pub fn draw(module: &Module, inputs: &Data, width: u32, height: u32) -> Result<Image, Error> {
    let pixels =
        (width as usize).checked_mul(height as usize).filter(|&count| count <= MAX_SCALARS);
    let mut image = Image { width, height, rgba: vec![0; 4 * pixels.ok_or(Error::Memory)?] };
    let painter = Painter::new(module, inputs, &Names::default())?;
    let outputs = painter.entry().outputs.iter();
    let colors = outputs.filter(|port| matches!(port.name, PortName::Location { .. }));
    let color = colors.min_by_key(|port| port.name);
    let color = color
        .ok_or_else(|| Error::Unsupported("drawing a shader that has no colour output".into()))?;
    let quads = frame::quads([width, height]);
    let put = |Canvas { corner: [left, top], .. }, index: u32, fragment: painter::Fragment| {
        let (x, y) = (left + index % 2, top + index / 2);
        if let (painter::Fragment::Kept(cell), true) = (fragment, x < width && y < height) {
            let bits = |lane: usize| color.cells.get(lane).map_or(0, |it| cell(it.0).bits);
            image.rgba[4 * (y * width + x) as usize..][..4]
                .copy_from_slice(&pixel(color, [0, 1, 2].map(bits)));
        }
    };
    painter.shade(inputs, &World::from_data(inputs)?, quads, Limits::of(inputs), put).result?;
    Ok(image)
}

/// Runs the quad of one pixel as [`pictures`] would, and hands the program back.
pub(crate) fn shade_quad(
    module: Module,
    program: Program,
    inputs: &Data,
    Pixel { at, size }: Pixel,
) -> Result<(Program, Outcome, Result<(), Error>), Error> {
    if at.iter().any(|&it| it >= size) {
        return Err(Error::Inputs(format!("the picture has only {size} pixels along a side")));
    }
    let painter = Painter::with(module, program, inputs, &Names::default())?;
    let quad = std::iter::once(Canvas { size: [size; 2], corner: at.map(|it| it & !1) });
    let words = painter.words_of(inputs)?;
    let shaded = painter.shade(inputs, &words, quad, Limits::of(inputs), |_, _, _| {});
    Ok((painter.program, shaded.outcome, shaded.result))
}

fn pixel(color: &Port, lanes: [u64; 3]) -> [u8; 4] {
    let channel = |lane: usize| match color.cells.get(lane) {
        Some(&(.., Element::Number(Scalar::Float(width)))) => {
            (float_from_bits(lanes[lane], width) * 255.0 + 0.5) as u8
        }
        _ => lanes[lane] as u8,
    };
    // A single component shows as grey.
    let [red, green, blue] =
        [0, 1, 2].map(|lane| channel(if color.cells.len() == 1 { 0 } else { lane }));
    [red, green, blue, u8::MAX]
}

impl Image {
    /// Black where two pictures of one size agree. Even the least difference is plain to see.
    #[must_use]
    pub fn difference(&self, other: &Image) -> Image {
        let pairs = self.rgba.chunks_exact(4).zip(other.rgba.chunks_exact(4));
        let rgba = pairs.flat_map(|(one, other)| {
            match one.iter().zip(other).map(|(&one, &other)| one.abs_diff(other)).max() {
                None | Some(0) => [0, 0, 0, u8::MAX],
                Some(distance) => [u8::MAX, 64 + distance / 2, distance / 2, u8::MAX],
            }
        });
        Image { rgba: rgba.collect(), ..*self }
    }
}
