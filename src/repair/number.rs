//! What an `f64` would make of a number literal, worked out from its digits alone.

/// 2^53 - 1. Up to here, an `f64` holds every integer.
const MAX_SAFE_INTEGER: &[u8] = b"9007199254740991";

/// 2^1024 - 2^970, the least number that rounds to infinity.
const LEAST_INFINITE: &[u8] = b"\
    17976931348623158079372897140530341507993413271003782693617377898044496829276475\
    09466490179775872070963302864166928879109465555478519404026306574886715058206819\
    08902000708383676273854845817711531764475730270069855571366959622842914819860834\
    936475292719074168444365510704342711559699508093042880177904174497792";

/// The significant bits of an `f64`.
const MANTISSA_BITS: u32 = 53;

/// 10^22 is the last power of ten whose odd part, 5^22, fits in those bits.
const MAX_EXACT_POWER_OF_TEN: i64 = 22;

/// How a number fares as an `f64`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Within ±(2^53 - 1).
    Safe,
    /// Beyond that, and held exactly.
    Exact,
    /// Beyond that, and rounded.
    Rounded,
    Infinite,
}

/// The number `0.digits × 10^point`. `digits` neither starts nor ends with a zero, so equal numbers
/// have equal fields.
#[derive(PartialEq, Eq)]
pub struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    /// Reads a literal that the parser has accepted.
    pub fn new(literal: &str) -> Self {
        let mut bytes = literal.bytes();
        let (mut digits, mut point, mut in_fraction) = (Vec::new(), 0, false);
        for byte in bytes.by_ref().take_while(|byte| !matches!(byte, b'e' | b'E')) {
            match byte {
                b'-' => {}
                b'.' => in_fraction = true,
                b'0' if digits.is_empty() => point -= i64::from(in_fraction),
                digit => {
                    digits.push(digit);
                    point += i64::from(!in_fraction);
                }
            }
        }
        while digits.last() == Some(&b'0') {
            digits.pop();
        }
        if digits.is_empty() {
            return Self { negative: false, digits, point: 0 };
        }
        Self { negative: literal.starts_with('-'), digits, point: point + exponent(bytes) }
    }

    pub fn is_integer(&self) -> bool {
        self.trailing_zeros() >= 0
    }

    pub fn size(&self) -> Size {
        if self.magnitude() <= magnitude(MAX_SAFE_INTEGER) {
            Size::Safe
        } else if self.magnitude() >= magnitude(LEAST_INFINITE) {
            Size::Infinite
        } else if self.fits_mantissa() {
            Size::Exact
        } else {
            Size::Rounded
        }
    }

    /// A pair that orders numbers of at least 1 by their absolute value.
    fn magnitude(&self) -> (i64, &[u8]) {
        (self.point, &self.digits)
    }

    /// How many zeros follow `digits` in an integer. Negative for a fraction.
    fn trailing_zeros(&self) -> i64 {
        self.point - self.digits.len() as i64
    }

    /// Whether this finite number is an integer whose binary ones lie within 53 bits.
    fn fits_mantissa(&self) -> bool {
        let zeros @ 0..=MAX_EXACT_POWER_OF_TEN = self.trailing_zeros() else { return false };
        let mut words: Vec<u32> = Vec::new();
        for digit in self.digits.iter().copied().chain((0..zeros).map(|_| b'0')) {
            let mut carry = u64::from(digit - b'0');
            for word in &mut words {
                carry += u64::from(*word) * 10;
                *word = carry as u32;
                carry >>= 32;
            }
            if carry > 0 {
                words.push(carry as u32);
            }
        }
        let mut from_lowest_one = words.iter().skip_while(|word| **word == 0);
        let Some(lowest) = from_lowest_one.next() else { return true };
        let highest = words.last().unwrap_or(lowest);
        let bits = 32 * (1 + from_lowest_one.count() as u32);
        bits - lowest.trailing_zeros() - highest.leading_zeros() <= MANTISSA_BITS
    }
}

fn magnitude(integer: &[u8]) -> (i64, &[u8]) {
    (integer.len() as i64, integer)
}

/// Reads what follows the `e`, stopping at a value that no count of digits can offset.
fn exponent(bytes: impl Iterator<Item = u8>) -> i64 {
    let (mut sign, mut value) = (1, 0);
    for byte in bytes {
        match byte {
            b'+' => {}
            b'-' => sign = -1,
            digit => value = (value * 10 + i64::from(digit - b'0')).min(1 << 48),
        }
    }
    sign * value
}
