//! Decimals as keys: one key at any scale, and the same as the integer or the float of that number.

use crate::keys::Value;
use crate::kinds::Kinds;

/// A double tells apart all decimals of so many digits. Libraries turn decimal columns into doubles
/// unasked, so such a decimal is the key of the nearest one.
const EXACT_DIGITS: usize = 15;
/// The first byte of any other decimal's key.
const TAG: u8 = 0xfb;

/// The key of `units` times ten to the power of `exponent`.
#[inline]
pub fn of_units(units: i128, exponent: i64, scratch: &mut Vec<u8>) -> Value<'_> {
    // A double holds both numbers exactly, so their quotient is the nearest one.
    if units.unsigned_abs() < 10u128.pow(EXACT_DIGITS as u32) && (-18..=0).contains(&exponent) {
        return Value::Float(units as i64 as f64 / 10u64.pow(-exponent as u32) as f64);
    }
    of_digits(&units.to_string(), exponent, scratch)
}

/// The same for the `digits` of a whole number, after a minus sign if it has one.
pub fn of_digits<'s>(digits: &str, exponent: i64, scratch: &'s mut Vec<u8>) -> Value<'s> {
    let (sign, all) = digits.split_at(digits.starts_with('-').into());
    let significant = all.trim_matches('0');
    let exponent = exponent + (all.len() - all.trim_end_matches('0').len()) as i64;
    if significant.is_empty() {
        return Value::Int(0);
    } else if (0..40).contains(&exponent) {
        let whole = format!("{sign}{significant}{}", "0".repeat(exponent as usize));
        if let Ok(int) = whole.parse().map(Value::Int).or_else(|_| whole.parse().map(Value::Huge)) {
            return int;
        }
    }
    let text = format!("{sign}{significant}e{exponent}");
    match text.parse::<f64>() {
        Ok(float) if significant.len() <= EXACT_DIGITS && float.is_normal() => Value::Float(float),
        _ => {
            scratch.clear();
            scratch.push(TAG);
            scratch.extend_from_slice(text.as_bytes());
            Value::Bytes(Kinds::NUMBERS, scratch)
        }
    }
}
