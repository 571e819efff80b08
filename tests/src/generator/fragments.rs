//! Derivatives, and the ways to discard a fragment.

use super::Generator;
use super::declarations::{Id, spaced};
use super::features::Discard;
use super::stages::VEC4;
use super::textures::TEXEL;
use super::types::{BOOL, FLOAT, UINT};
use crate::Stage;

const FINE: &[&str] = &["OpDPdxFine", "OpDPdyFine", "OpFwidthFine"];
/// These may use any pixels of the quad, so they have one answer only where the slope is constant.
const INEXACT: &[&str] = &["OpDPdx", "OpDPdy", "OpFwidth", "OpDPdxCoarse", "OpDPdyCoarse"];

impl Generator {
    /// Whether all four fragments of each quad are certain to be here.
    pub(super) fn has_whole_quads(&self) -> bool {
        self.features.stage == Stage::Fragment
            && self.body.context.is_uniform
            && !self.body.may_have_left
    }

    pub(super) fn derivative(&mut self) {
        self.body.demands.quad = true;
        let demotes = self.features.discard == Some(Discard::Demote);
        let (opcode, ty, operand) = if self.random.percent(40) {
            let opcode = self.random.pick(&[FINE, INEXACT].concat());
            (opcode, VEC4, self.temporary("OpLoad", VEC4, self.globals.interface.slope))
        } else {
            // What a helper invocation loads after its own store is not defined.
            let operand = if demotes { self.helper_flag() } else { self.operand(FLOAT) };
            (self.random.pick(FINE), FLOAT, operand)
        };
        let slope = self.temporary(opcode, ty, operand);
        let whole = self.nearest_whole(ty, slope);
        if ty == VEC4 {
            self.use_a_lane(whole, ty);
        }
    }

    /// Only a neighbour's derivative can show that an invocation has become a helper.
    fn helper_flag(&mut self) -> Id {
        let is_helper = self.temporary("OpIsHelperInvocationEXT", BOOL, "");
        let choices = spaced([1, 0].map(|literal| self.module.splat(FLOAT, literal)));
        self.temporary("OpSelect", FLOAT, format!("{is_helper}{choices}"))
    }

    /// A continue construct must reach its end, and so must a loop that holds derivatives.
    pub(super) fn may_discard(&self) -> bool {
        let context = &self.body.context;
        let may_end = !context.is_continuing && !context.is_in_uniform_loop;
        self.features.discard.is_some_and(|discard| may_end || !discard.ends_invocation())
    }

    /// Lavapipe 26.2 leaves a loop at once when all its fragments are killed, and may then follow a
    /// null pointer to a descriptor that it first looked up in that loop. So `main` begins by using
    /// them all.
    pub(super) fn touch_each_descriptor(&mut self) {
        let mut values = vec![(self.uniform_word(), UINT.into())];
        if self.features.writes_buffers {
            let pointer = self.checksum_in_buffer(self.invocation());
            values.push((self.temporary("OpLoad", UINT, pointer), UINT.into()));
        }
        if self.features.texture {
            let sampled = self.sampled_image();
            values.push((self.read_texel(sampled), TEXEL.into()));
        }
        self.observe(values);
    }

    pub(super) fn conditional_discard(&mut self) {
        self.when_one_in(8, |generator| {
            let terminator = match generator.features.discard.expect("the module discards") {
                Discard::Demote => return generator.emit("OpDemoteToHelperInvocation".to_owned()),
                Discard::Kill => "OpKill",
                Discard::Terminate => "OpTerminateInvocation",
            };
            (generator.body.demands.kill, generator.body.may_have_left) = (true, true);
            generator.terminate(terminator.to_owned(), &[]);
        });
    }
}
