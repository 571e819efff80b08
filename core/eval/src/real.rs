//! Float arithmetic at any of the three widths, which remembers whether a step rounded.
//!
//! Steps run in `f64` and round to the width. For `+ - * /` and square roots, rounding twice like
//! this gives the correctly rounded result, since `f64` has over twice the precision of `f32`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use half::f16;

use crate::value::{Lane, Value};

/// Reads a float of 16, 32 or 64 bits.
pub fn float_from_bits(bits: u64, width: u8) -> f64 {
    match width {
        32 => f32::from_bits(bits as u32).into(),
        16 => f16::from_bits(bits as u16).to_f64(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to a float of 16, 32 or 64 bits. Every NaN becomes the same one, as platforms differ.
pub fn float_to_bits(value: f64, width: u8) -> u64 {
    match (width, value.is_nan()) {
        (32, false) => (value as f32).to_bits().into(),
        (32, true) => 0x7fc0_0000,
        (16, false) => f16::from_f32(round_to_odd(value)).to_bits().into(),
        (16, true) => 0x7e00,
        (_, false) => value.to_bits(),
        (_, true) => 0x7ff8 << 48,
    }
}

/// Narrows so that a second rounding is right. `f16::from_f64` can round twice.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

/// Whether the value has no NaN, whose bits vary, and no subnormal, which devices may flush.
pub(crate) fn is_ordinary(value: &Value) -> bool {
    let scalar = value.shape().scalar;
    let is_special = |&bits: &u64| {
        let real = Real::from_bits(bits, scalar.width());
        real.value.is_nan() || real.is_subnormal()
    };
    !scalar.is_float() || !value.lanes().iter().any(is_special)
}

#[derive(Clone, Copy)]
pub(crate) struct Real {
    pub value: f64,
    width: u8,
    /// No step so far rounded, overflowed or gave a subnormal.
    exact: bool,
}

impl Real {
    pub fn from_bits(bits: u64, width: u8) -> Real {
        Real { value: float_from_bits(bits, width), width, exact: true }
    }

    pub fn rounded(value: f64, width: u8) -> Real {
        let real = match width {
            32 => Real { value: f64::from(value as f32), width, exact: true },
            _ => Real::from_bits(float_to_bits(value, width), width),
        };
        real.exact_if(real.value == value && value.is_finite() && !real.is_subnormal())
    }

    /// A number of the same width.
    pub fn constant(self, value: f64) -> Real {
        Real::rounded(value, self.width)
    }

    /// Applies a function that makes no error of its own.
    pub fn map(self, function: fn(f64) -> f64) -> Real {
        self.constant(function(self.value)).exact_if(self.exact)
    }

    pub fn exact_if(self, condition: bool) -> Real {
        Real { exact: self.exact && condition, ..self }
    }

    pub fn is_exact(self) -> bool {
        self.exact
    }

    pub fn is_subnormal(self) -> bool {
        let least_normal = match self.width {
            32 => f32::MIN_POSITIVE.into(),
            16 => f16::MIN_POSITIVE.to_f64(),
            _ => f64::MIN_POSITIVE,
        };
        self.value != 0.0 && self.value.abs() < least_normal
    }

    pub fn sqrt(self) -> Real {
        let root = self.constant(libm::sqrt(self.value));
        root.exact_if(self.exact && (root * root).is_exactly(self.value))
    }

    /// Adds from left to right. The sum is exact only if it would be in any order.
    pub fn sum(mut terms: impl Iterator<Item = Real>, width: u8) -> Real {
        let first = terms.next().unwrap_or(Real::from_bits(0, width));
        let (mut sum, mut magnitude, mut grain) = (first, first.value.abs(), first.grain());
        for term in terms {
            sum = sum + term;
            magnitude += term.value.abs();
            grain = grain.min(term.grain());
        }
        let precision = match width {
            16 => f16::MANTISSA_DIGITS,
            32 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        };
        let fits = magnitude < grain * (1u64 << precision) as f64;
        // A device that starts from +0 loses the sign of a zero.
        let is_negative_zero = sum.value == 0.0 && sum.value.is_sign_negative();
        sum.exact_if(fits && sum.constant(magnitude).exact && !is_negative_zero)
    }

    /// The largest power of two that this is a multiple of.
    fn grain(self) -> f64 {
        let (bits, magnitude) = (self.value.abs().to_bits(), self.value.abs());
        match (bits, bits << 12) {
            (0, _) => f64::INFINITY,
            (_, 0) => magnitude,
            _ => magnitude - f64::from_bits(bits & (bits - 1)),
        }
    }

    /// The result of an operation that devices compute in steps of their own choice.
    pub fn lane(self) -> Lane {
        self.correctly_rounded().approximate_if(!self.exact)
    }

    /// The result of an operation that devices must round as we do.
    pub fn correctly_rounded(self) -> Lane {
        Lane::new(float_to_bits(self.value, self.width))
    }

    fn is_exactly(self, value: f64) -> bool {
        self.exact && self.value == value
    }
}

impl Add for Real {
    type Output = Real;

    fn add(self, other: Real) -> Real {
        let sum = self.value + other.value;
        let lossless = sum - self.value == other.value && sum - other.value == self.value;
        self.constant(sum).exact_if(self.exact && other.exact && lossless)
    }
}

impl Sub for Real {
    type Output = Real;

    fn sub(self, other: Real) -> Real {
        self.add(-other)
    }
}

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        Real { value: -self.value, ..self }
    }
}

impl Mul for Real {
    type Output = Real;

    fn mul(self, other: Real) -> Real {
        let product = self.value * other.value;
        // Narrower products always fit an `f64`. Scaling keeps the error from underflowing.
        let lossless = self.width < 64 || {
            let (left, right) = (libm::frexp(self.value).0, libm::frexp(other.value).0);
            let scaled = left * right;
            libm::fma(left, right, -scaled) == 0.0 && (scaled == 0.0) == (product == 0.0)
        };
        self.constant(product).exact_if(self.exact && other.exact && lossless)
    }
}

impl Div for Real {
    type Output = Real;

    fn div(self, other: Real) -> Real {
        let quotient = self.constant(self.value / other.value);
        quotient.exact_if(self.exact && (quotient * other).is_exactly(self.value))
    }
}
