//! Recorded values as text.

use spvlab_eval::{Scalar, float_from_bits};
use spvlab_ir::Inst;

use super::Common;
use crate::compute::{Cell, Definedness};
use crate::fields::Number;
use crate::program::{Content, Element, Spelling};
use crate::world::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digits {
    /// Enough to tell a float from every other.
    All,
    /// Three after the point.
    Few,
}

/// One scalar, with all its digits.
pub fn number_text(scalar: Scalar, is_signed: bool, bits: u64) -> String {
    Number::of(Element::Number(scalar), is_signed).show(bits)
}

impl Common {
    pub(super) fn spell(
        &self,
        (spelling, cells): (&Spelling, &[Cell]),
        digits: Digits,
        name: &dyn Fn(Inst) -> String,
    ) -> String {
        let mut text = String::new();
        for ((before, content), &cell) in spelling.cells.iter().zip(cells) {
            text += before;
            if cell.definedness >= Definedness::Undefined {
                text.push('?');
                continue;
            }
            text += &match *content {
                Content::Number(Number::Float(width)) if digits == Digits::Few => {
                    rounded(float_from_bits(cell.bits, width))
                }
                Content::Number(number) => number.show(cell.bits),
                Content::Variable => self.variable_pointer(cell, name),
                Content::Address => self.address(cell),
                Content::Resource => match self.place_of(cell) {
                    Some(place @ Place::Resource(_)) => short_name(place),
                    _ => "opaque".to_owned(),
                },
            };
            // A device may give anything outside a function's domain.
            text.extend(cell.is_undefined().then_some('?'));
        }
        text + &spelling.end
    }

    fn variable_pointer(&self, cell: Cell, name: &dyn Fn(Inst) -> String) -> String {
        match (self.tapes.variables.get(&cell.region), cell.bits as u32) {
            (None, _) => "null".to_owned(),
            (Some(variable), 0) => format!("→ {}", name(variable.inst)),
            (Some(variable), offset) => format!("→ {}, scalar {offset}", name(variable.inst)),
        }
    }

    fn address(&self, cell: Cell) -> String {
        match self.place_of(cell).filter(|_| cell.region != 0) {
            Some(place) => format!("→ {}, byte {}", short_name(place), cell.bits),
            None => format!("→ {:#x}", cell.bits),
        }
    }
}

fn short_name(place: Place) -> String {
    match place {
        Place::Resource(binding) if !binding.is_declared() => "no binding".to_owned(),
        Place::Resource(_) => place.entry().1.label(),
        Place::Workgroup { .. } => place.describe(0),
        _ => place.name(),
    }
}

fn rounded(value: f64) -> String {
    if value != 0.0 && value.is_finite() && !(0.01..100_000.0).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let mut text = format!("{value:.3}");
    while text.ends_with('0') && !text.ends_with(".0") {
        text.pop();
    }
    text
}
