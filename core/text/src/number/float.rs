//! Floating-point literals.
//!
//! A hexadecimal float can spell any bits: the exponent one past the largest finite one gives the
//! infinities and the NaNs, as in `0x1p+128` and `0x1.8p+128`.

use super::{low_bits, split_sign, strip_hex_prefix};

/// The widths of a format's fields, in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    exponent: u32,
    fraction: u32,
}

impl Float {
    pub const DOUBLE: Float = Float { exponent: 11, fraction: 52 };
    pub const SINGLE: Float = Float { exponent: 8, fraction: 23 };
    pub const HALF: Float = Float { exponent: 5, fraction: 10 };
    pub const BFLOAT16: Float = Float { exponent: 8, fraction: 7 };
    pub const E5M2: Float = Float { exponent: 5, fraction: 2 };
    pub const E4M3: Float = Float { exponent: 4, fraction: 3 };

    pub(super) fn width(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    pub(super) fn parse(self, text: &str) -> Result<u64, String> {
        let (negative, digits) = split_sign(text);
        let magnitude = match strip_hex_prefix(digits) {
            Some(digits) => {
                let (significand, exponent) = parse_hex(digits)
                    .ok_or("expected a hexadecimal float with an exponent, such as `0x1.8p+3`")?;
                self.truncate(significand, exponent)
            }
            None => self.parse_decimal(digits)?,
        };
        Ok(u64::from(negative) << (self.width() - 1) | magnitude)
    }

    fn parse_decimal(self, digits: &str) -> Result<u64, String> {
        let malformed = |_| "expected a floating-point number".to_string();
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let infinity = format!("0x1p+{}", self.bias() + 1);
            return Err(format!("expected a floating-point number (infinity is `{infinity}`)"));
        }
        let single = || digits.parse::<f32>().map(|it| it.to_bits().into()).map_err(malformed);
        let bits = match self {
            Float::DOUBLE => digits.parse::<f64>().map_err(malformed)?.to_bits(),
            Float::SINGLE => single()?,
            // `spirv-as` rounds to single precision and then toward zero.
            _ => {
                let (significand, exponent) = Float::SINGLE.split(single()?);
                self.truncate(significand, exponent)
            }
        };
        // E4M3 has no infinity: its top exponent holds numbers up to 448, and one NaN.
        let too_large = match self {
            Float::E4M3 => digits.parse::<f32>().is_ok_and(|value| value > 448.0),
            _ => bits >= self.infinity(),
        };
        if too_large {
            return Err(format!("the number is too large for a float of {} bits", self.width()));
        }
        Ok(bits)
    }

    /// The bits of `significand * 2^exponent`, rounded toward zero.
    fn truncate(self, significand: u64, exponent: i64) -> u64 {
        if significand == 0 {
            return 0;
        }
        let leading_one = significand << significand.leading_zeros();
        let biased = exponent + i64::from(significand.ilog2()) + self.bias();
        let with_hidden_bit = leading_one >> (63 - self.fraction);
        if biased > low_bits(self.exponent) as i64 {
            return self.infinity();
        }
        if biased <= 0 {
            return with_hidden_bit >> (1 - biased).min(63);
        }
        (biased as u64) << self.fraction | with_hidden_bit & low_bits(self.fraction)
    }

    /// The inverse of `truncate`.
    fn split(self, magnitude: u64) -> (u64, i64) {
        let biased = (magnitude >> self.fraction) as i64;
        let hidden_bit = u64::from(biased != 0) << self.fraction;
        let exponent = biased.max(1) - self.bias() - i64::from(self.fraction);
        (hidden_bit | magnitude & low_bits(self.fraction), exponent)
    }

    pub(super) fn write(self, bits: u64, out: &mut String) -> Option<()> {
        if bits > low_bits(self.width()) {
            return None;
        }
        let magnitude = bits & low_bits(self.width() - 1);
        if magnitude != bits {
            out.push('-');
        }
        let is_plain = magnitude == 0 || (1 << self.fraction..self.infinity()).contains(&magnitude);
        match self {
            Float::DOUBLE if is_plain => write_decimal(f64::from_bits(magnitude), 17, out),
            Float::SINGLE if is_plain => {
                write_decimal(f32::from_bits(magnitude as u32).into(), 9, out)
            }
            _ => write_hex(self.split(magnitude), out),
        }
        Some(())
    }

    fn bias(self) -> i64 {
        low_bits(self.exponent - 1) as i64
    }

    fn infinity(self) -> u64 {
        low_bits(self.exponent) << self.fraction
    }
}

/// Reads `1.8p+3` as a significand and a power of two. Digits past the first 60 bits are dropped.
fn parse_hex(text: &str) -> Option<(u64, i64)> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0_u64;
    for character in whole.chars().chain(fraction.chars()) {
        let digit = character.to_digit(16)?;
        match significand.checked_mul(16) {
            Some(shifted) => significand = shifted | u64::from(digit),
            None => exponent += 4,
        }
    }
    Some((significand, exponent))
}

fn write_hex((significand, exponent): (u64, i64), out: &mut String) {
    if significand == 0 {
        return out.push_str("0x0p+0");
    }
    let fraction = significand << significand.leading_zeros() << 1;
    out.push_str(format!("0x1.{fraction:016x}").trim_end_matches('0').trim_end_matches('.'));
    out.push_str(&format!("p{:+}", exponent + i64::from(significand.ilog2())));
}

/// Writes a number that is not negative as C's `%.*g` does.
fn write_decimal(value: f64, precision: usize, out: &mut String) {
    let scientific = format!("{value:.*e}", precision - 1);
    let (digits, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("the exponent is a number");
    if !(-4..precision as i32).contains(&exponent) {
        out.push_str(without_trailing_zeros(digits));
        return out.push_str(&format!("e{exponent:+03}"));
    }
    let decimals = (precision as i32 - 1 - exponent) as usize;
    out.push_str(without_trailing_zeros(&format!("{value:.decimals$}")));
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(format: Float, bits: u64) {
        let mut text = String::new();
        format.write(bits, &mut text).unwrap();
        assert_eq!(format.parse(&text), Ok(bits), "{text}");
    }

    #[test]
    fn every_narrow_float_round_trips() {
        for format in [Float::HALF, Float::BFLOAT16, Float::E5M2, Float::E4M3] {
            (0..1 << format.width()).for_each(|bits| round_trip(format, bits));
        }
    }

    #[test]
    fn wide_floats_round_trip_at_every_exponent() {
        for format in [Float::SINGLE, Float::DOUBLE] {
            let all = low_bits(format.fraction);
            for sign_and_exponent in 0..2 << format.exponent {
                for fraction in [0, 1, all / 3, all / 2 + 1, all] {
                    round_trip(format, sign_and_exponent << format.fraction | fraction);
                }
            }
        }
    }
}
