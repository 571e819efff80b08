//! The inputs and outputs of each stage, as [`crate::Lavapipe`] draws them.
//!
//! A vertex or a fragment stands for one pixel, and takes that pixel's index as its own.

use super::Generator;
use super::declarations::{Declarations, Id, spaced};
use super::features::Features;
use super::memory::Place;
use super::types::{Basic, Class, FLOAT, INT, Type, UINT};
use crate::Stage;
use crate::lavapipe::{HEIGHT, WIDTH};

pub const VEC4: Basic = FLOAT.with_lanes(4);
const UVEC4: Basic = UINT.with_lanes(4);

#[derive(Clone, Default)]
pub struct Interface {
    /// The built-in that tells invocations apart.
    pub identity: Id,
    /// The vertex attribute, or the flat input.
    pub words: Id,
    /// The interpolated input: whole numbers, which are linear over the image.
    pub slope: Id,
    /// The outputs that any statement may read and write. The first also gets the checksum.
    pub integer_outputs: Vec<Place>,
    pub float_output: Id,
    /// Position or FragDepth.
    pub depth: Option<Id>,
    pub point_size: Option<Id>,
}

impl Interface {
    pub fn declare(module: &mut Declarations, features: &Features) -> Self {
        let mut variable = |class, ty: Basic, decorations: &[&str]| {
            let id = module.variable(class, &ty.into(), None);
            decorations.iter().for_each(|decoration| module.decorate(id, decoration));
            id
        };
        let (input, output) = (Class::Input, Class::Output);
        let mut own = Self::default();
        match features.stage {
            Stage::Compute => {
                own.identity = variable(input, UINT, &["BuiltIn LocalInvocationIndex"]);
                return own;
            }
            Stage::Vertex => {
                own.identity = variable(input, UINT, &["BuiltIn VertexIndex"]);
                own.words = variable(input, UVEC4, &["Location 0"]);
                own.depth = Some(variable(output, VEC4, &["BuiltIn Position"]));
                own.point_size = Some(variable(output, FLOAT, &["BuiltIn PointSize"]));
            }
            Stage::Fragment => {
                own.identity = variable(input, VEC4, &["BuiltIn FragCoord"]);
                own.words = variable(input, UVEC4, &["Location 0", "Flat"]);
                own.slope = variable(input, VEC4, &["Location 1"]);
                own.depth =
                    features.writes_depth.then(|| variable(output, FLOAT, &["BuiltIn FragDepth"]));
            }
        }
        for (ty, location) in [(UVEC4, "Location 0"), (INT.with_lanes(4), "Location 1")] {
            own.integer_outputs.push(Place::whole(
                variable(output, ty, &[location]),
                output,
                ty.into(),
            ));
        }
        own.float_output = variable(output, VEC4, &["Location 2"]);
        own
    }
}

impl Generator {
    pub(super) fn invocation(&self) -> Id {
        self.body.invocation.expect("the function is not pure")
    }

    /// The masks change nothing on lavapipe. They keep the program defined on any input.
    pub(super) fn load_invocation(&mut self) -> Id {
        let identity = self.globals.interface.identity;
        let index = match self.features.stage {
            Stage::Compute => return self.temporary("OpLoad", UINT, identity),
            Stage::Vertex => self.temporary("OpLoad", UINT, identity),
            Stage::Fragment => {
                let position = self.temporary("OpLoad", VEC4, identity);
                let [x, y] = [0, 1].map(|axis| {
                    let centre =
                        self.temporary("OpCompositeExtract", FLOAT, format!("{position} {axis}"));
                    self.temporary("OpConvertFToU", UINT, centre)
                });
                let row = self.with_uint("OpIMul", y, WIDTH);
                self.temporary("OpIAdd", UINT, format!("{row} {x}"))
            }
        };
        self.with_uint("OpBitwiseAnd", index, WIDTH * HEIGHT - 1)
    }

    fn with_uint(&mut self, opcode: &str, word: Id, constant: u32) -> Id {
        let constant = self.module.uint(constant);
        self.temporary(opcode, UINT, format!("{word} {constant}"))
    }

    pub(super) fn with_float(&mut self, opcode: &str, ty: Basic, value: Id, constant: f32) -> Id {
        let constant = self.module.splat(ty, constant);
        self.temporary(opcode, ty, format!("{value} {constant}"))
    }

    pub(super) fn read_stage_input(&mut self) {
        if self.features.stage == Stage::Fragment && self.random.percent(50) {
            let slope = self.temporary("OpLoad", VEC4, self.globals.interface.slope);
            let whole = self.nearest_whole(VEC4, slope);
            self.use_a_lane(whole, VEC4);
        } else {
            let words = self.op("OpLoad", UVEC4, self.globals.interface.words.to_string());
            self.use_a_lane(words, UVEC4);
        }
    }

    /// Few modules have vectors of four in their palette, so later code gets a lane as well.
    pub(super) fn use_a_lane(&mut self, vector: Id, ty: Basic) {
        let lane = self.random.below(ty.lanes);
        self.op("OpCompositeExtract", ty.with_lanes(1), format!("{vector} {lane}"));
    }

    /// Gives a value to each output that is not a place.
    pub(super) fn initialize_outputs(&mut self) {
        self.write_float_output();
        self.write_depth();
        if let Some(size) = self.globals.interface.point_size {
            let one = self.module.splat(FLOAT, 1);
            self.emit(format!("OpStore {size} {one}"));
        }
    }

    pub(super) fn write_output(&mut self) {
        match self.random.below(4) {
            0 => self.write_float_output(),
            1 if self.globals.interface.depth.is_some() => self.write_depth(),
            _ => {
                let output = self.random.pick(&self.globals.interface.integer_outputs);
                let place = self.part_of(output);
                self.store_to(&place);
            }
        }
    }

    fn write_float_output(&mut self) {
        // Adding a half hides the sign of zero.
        let value = self.operand(VEC4);
        let shifted = self.with_float("OpFAdd", VEC4, value, 0.5);
        self.emit(format!("OpStore {} {shifted}", self.globals.interface.float_output));
    }

    fn write_depth(&mut self) {
        let Some(output) = self.globals.interface.depth else { return };
        let step = self.bounded(256);
        let mut value = self.centre_of(step, 256, 1.0);
        if self.features.stage == Stage::Vertex {
            let invocation = self.invocation();
            let [x, y] = [("OpUMod", WIDTH), ("OpUDiv", HEIGHT)].map(|(opcode, pixels)| {
                let pixel = self.with_uint(opcode, invocation, WIDTH);
                let centre = self.centre_of(pixel, pixels, 2.0);
                self.with_float("OpFSub", FLOAT, centre, 1.0)
            });
            let lanes = spaced([x, y, value, self.module.splat(FLOAT, 1)]);
            value = self.temporary("OpCompositeConstruct", VEC4, lanes);
        }
        self.emit(format!("OpStore {output} {value}"));
    }

    /// The middle of one of `count` equal parts of the range from 0 to `extent`.
    fn centre_of(&mut self, index: Id, count: u32, extent: f32) -> Id {
        let start = self.temporary("OpConvertUToF", FLOAT, index);
        let centre = self.with_float("OpFAdd", FLOAT, start, 0.5);
        self.with_float("OpFMul", FLOAT, centre, extent / count as f32)
    }

    /// The word of the first attachment to which the checksum is added.
    pub(super) fn checksum_in_output(&mut self) -> Option<Id> {
        let output = self.globals.interface.integer_outputs.first()?.clone();
        let indices = vec![self.module.uint(0)];
        Some(self.hidden_pointer(&Place { indices, ty: Type::from(UINT), ..output }))
    }
}
