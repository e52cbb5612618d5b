//! Sets of samples as bytes.
//!
//! A set is its stretches of consecutive samples: for each, the samples skipped before it and then
//! its length, in LEB128. So a set is short if it has few samples, or lacks few.

use std::ops::Range;

/// Appends the set of these ascending samples.
pub fn encode(samples: &[u32], bytes: &mut Vec<u8>) {
    let mut end = 0;
    for stretch in samples.chunk_by(|a, b| a + 1 == *b) {
        for mut number in [stretch[0] - end, stretch.len() as u32] {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
        end = stretch[0] + stretch.len() as u32;
    }
}

/// Passes on each stretch of a set. `None` if the bytes are no set of so many samples.
#[inline]
pub fn decode(mut bytes: &[u8], samples: usize, mut visit: impl FnMut(Range<usize>)) -> Option<()> {
    let mut end = 0usize;
    while !bytes.is_empty() {
        let start = end.checked_add(take_number(&mut bytes)?)?;
        end = start.checked_add(take_number(&mut bytes)?).filter(|&end| end <= samples)?;
        visit(start..end);
    }
    Some(())
}

#[inline]
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0u64;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number.try_into().ok();
        }
    }
    None
}
