//! The modules before and after a step, run on the same inputs.

use serde::{Deserialize, Serialize};

use crate::{ByteBuf, Step};

/// What the debugger runs: the module after a step, and perhaps the one before it too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSubject {
    pub step: Step,
    pub is_pair: bool,
    /// Those of an [`Execution`], and the size of its pictures.
    pub inputs: String,
    pub picture_size: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    /// The name and the stage of the one that ran, if the module has several.
    pub entry_point: Option<(String, String)>,
    /// JSON that repeats the runs.
    pub inputs: String,
    /// The inputs by name, as text to edit.
    pub fields: Vec<Field>,
    pub outputs: Vec<Output>,
    /// Whether some of the fields, and some of the outputs, are left out.
    pub is_cut: [bool; 2],
    /// How each run ended: before, and after.
    pub endings: [String; 2],
    /// Only for a fragment shader. The error says why it could not be drawn.
    pub pictures: Option<Result<Pictures, String>>,
    /// Present if the inputs have a scene for the pictures.
    pub scene: Option<SceneChoices>,
    /// The values of the specialization constants, as `set-spec-const-default-value` takes them.
    pub specialization: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// Only the first under a heading has it.
    pub heading: String,
    /// Its name and its type, as in `ubo.lights[2]: vec4`.
    pub label: String,
    /// A matrix has a line for each column.
    pub text: String,
    /// Why there is no text, if there is none.
    pub hint: String,
    /// Tells the engine where an edit goes.
    pub target: String,
    /// A position from 0 to [`SLIDER_END`] for each component, if it is a float or a vector of them.
    pub sliders: Vec<u16>,
}

pub const SLIDER_END: u16 = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// As for a [`Field`].
    pub heading: String,
    pub label: String,
    /// Column by column.
    pub values: Vec<Value>,
    /// How many values a column has.
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub before: String,
    pub after: String,
    pub differs: bool,
}

/// Every output of two fragment shaders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pictures {
    /// The width and the height of each.
    pub size: u32,
    /// At least one. The colour at the lowest location comes first.
    pub layers: Vec<Layer>,
    /// Those that differ in any layer.
    pub differing_pixels: usize,
    /// Whether the two are known to differ in a way that these pixels need not show.
    pub differs_elsewhere: bool,
    /// Absent if no channel has two different numbers. Pixels can still differ, as by a discard.
    pub largest_error: Option<LargestError>,
    /// Says what has no layer, if anything.
    pub note: String,
}

/// The colour of one output or its alpha, as three pictures in RGBA.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub name: String,
    pub before: ByteBuf,
    pub after: ByteBuf,
    pub difference: ByteBuf,
    pub differing_pixels: usize,
    /// Explains any stripes, and any unusual range.
    pub note: String,
}

/// The largest absolute difference of any channel, before it is clamped or rounded for display.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LargestError {
    pub difference: f64,
    pub output: String,
    /// From the top left.
    pub pixel: [u32; 2],
    /// All that as a sentence, with both values.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneChoices {
    pub surface: Choice,
    pub varyings: Vec<Choice>,
    pub textures: Vec<Choice>,
    /// The one that an image is for, unless the visitor says.
    pub main_texture: usize,
}

/// A menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub options: Vec<String>,
    pub current: usize,
    /// Tells the engine where an edit goes.
    pub target: String,
}

/// An image that the browser has decoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureFile {
    pub name: String,
    pub width: u32,
    pub rgba: ByteBuf,
}

/// A change to the inputs of an execution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputEdit {
    /// New text for one of [`Execution::fields`].
    Field {
        target: String,
        text: String,
    },
    /// Moves one of a field's sliders.
    Slide {
        target: String,
        component: usize,
        position: u16,
    },
    /// Takes another option of a [`Choice`].
    Choose {
        target: String,
        option: usize,
    },
    /// `target` is that of one of [`SceneChoices::textures`].
    Image {
        target: String,
        file: TextureFile,
    },
    /// Keeps the inputs that are listed, and has a scene chosen for them.
    AddScene,
    Json(String),
    /// Generates them all afresh, from the next seed.
    Shuffle,
}
