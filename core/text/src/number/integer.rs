//! Integer literals: decimal, hexadecimal after `0x` and octal after `0`, as in C.

use std::num::IntErrorKind;

use super::{low_bits, split_sign, strip_hex_prefix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub width: u32,
    pub signed: bool,
}

impl Integer {
    pub const WORD: Integer = Integer { width: 32, signed: false };

    /// The value, extended to 64 bits as its type says.
    pub(super) fn parse(self, text: &str) -> Result<u64, String> {
        let Integer { width, signed } = self;
        if !(1..=64).contains(&width) {
            return Err(format!("write an integer of {width} bits as raw words, such as `!1 !0`"));
        }
        let (negative, digits) = split_sign(text);
        let too_large = || {
            let sign = if signed { "signed" } else { "unsigned" };
            format!("the number does not fit in {width} {sign} bits")
        };
        let magnitude = parse_unsigned(digits).map_err(|kind| match kind {
            IntErrorKind::PosOverflow => too_large(),
            _ => "expected an integer".into(),
        })?;

        // Hexadecimal gives the bits themselves, so it may set the sign bit.
        let is_bits = !signed || strip_hex_prefix(digits).is_some();
        let largest = match negative {
            true if !signed => return Err("an unsigned integer can't be negative".into()),
            true => 1 << (width - 1),
            false if is_bits => low_bits(width),
            false => low_bits(width) >> 1,
        };
        if magnitude > largest {
            return Err(too_large());
        }
        Ok(if negative { magnitude.wrapping_neg() } else { self.extend(magnitude) })
    }

    pub(super) fn write(self, bits: u64, out: &mut String) -> Option<()> {
        let value = self.extend(bits);
        if value & low_bits(self.width.next_multiple_of(32)) != bits {
            return None;
        }
        let mut digits = itoa::Buffer::new();
        out.push_str(if self.signed { digits.format(value as i64) } else { digits.format(value) });
        Some(())
    }

    fn extend(self, bits: u64) -> u64 {
        let unused = 64 - self.width;
        let top = bits << unused;
        if self.signed { (top as i64 >> unused) as u64 } else { top >> unused }
    }
}

pub fn parse_unsigned(text: &str) -> Result<u64, IntErrorKind> {
    let (digits, radix) = match strip_hex_prefix(text) {
        Some(digits) => (digits, 16),
        None => (text, if text.starts_with('0') { 8 } else { 10 }),
    };
    if digits.starts_with('+') {
        return Err(IntErrorKind::InvalidDigit);
    }
    u64::from_str_radix(digits, radix).map_err(|error| *error.kind())
}

pub fn write_unsigned(value: u32, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(value));
}
