//! Moves along a recording of either kind.

use crate::Motion;

/// A row of positions, from 0 to the last.
pub trait Track {
    fn last(&self) -> usize;
    /// Whether a single step ends here.
    fn is_stop(&self, position: usize) -> bool;
    fn is_breakpoint(&self, position: usize) -> bool;
    /// Whether a stop is within a call that was made since `from`.
    fn is_deeper(&self, position: usize, from: usize) -> bool;
    /// Whether a stop is past the call or the phase that `from` is in.
    fn is_outside(&self, position: usize, from: usize) -> bool;

    /// Every motion along the track ends at a breakpoint. Any other stays where it is.
    fn travel(&self, from: usize, motion: Motion) -> usize {
        let (from, last) = (from.min(self.last()), self.last());
        let ends = |&position: &usize| {
            let is_wanted = match motion {
                Motion::Forward | Motion::Back => self.is_stop(position),
                Motion::Over => self.is_stop(position) && !self.is_deeper(position, from),
                Motion::Out => self.is_stop(position) && self.is_outside(position, from),
                _ => false,
            };
            is_wanted || self.is_breakpoint(position)
        };
        match motion {
            Motion::To(position) => position.min(last),
            Motion::Back | Motion::Rewind => (0..from).rfind(ends).unwrap_or(0),
            Motion::Forward | Motion::Over | Motion::Out | Motion::Continue => {
                (from + 1..last).find(ends).unwrap_or(last)
            }
            _ => from,
        }
    }
}
