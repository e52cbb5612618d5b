//! A remainder and its count, as slots in a run. **Internal:** public only for the tests.
//!
//! The encoding is that of Pandey, Bender, Johnson and Patro (2017). Remainders ascend in a run, so
//! a slot that fails to rise marks a counter, and no metadata is spent on it. docs/format.md has the
//! table. An entry never gets longer when its count falls.

use core::hint::select_unpredictable;
use rsqf_kernel::Lanes;

/// The longest entry: 64 binary digits, with a remainder on each side and a zero.
pub const MAX_LEN: usize = 67;

/// The base of the digits for `remainder`: they avoid the values 0 and `remainder`.
#[inline(always)]
fn base(remainder: u64, bits: u32) -> u64 {
    (1 << bits) - 1 - u64::from(remainder != 0)
}

/// Passes the slots for a `count` above 0 to `put`, in order.
#[inline(always)]
pub fn encode(remainder: u64, count: u64, bits: u32, mut put: impl FnMut(u64)) {
    put(remainder);
    if count == 3 {
        put(0);
    } else if count > 3 {
        let (base, value) = (base(remainder, bits), count - 3 - u64::from(remainder == 0));
        let stored = |digit: u64| digit + 1 + u64::from(remainder != 0 && digit + 1 >= remainder);
        let (mut unit, mut first) = (1, value);
        while first >= base {
            (unit, first) = (unit * base, first / base);
        }
        if remainder != 0 && stored(first) > remainder {
            put(0);
        }
        put(stored(first));
        while unit > 1 {
            unit /= base;
            put(stored(value / unit % base));
        }
        if remainder == 0 {
            put(0);
        }
    }
    if count > 1 {
        put(remainder);
    }
}

/// [`encode`] without a branch on the count: three slots, and how many of them it takes. It is for a
/// count of 1 or 2, or one whose only digit is below the remainder. If remainders are wide, nearly all are.
#[inline(always)]
pub(crate) fn encode_short(remainder: u64, count: u64) -> Option<([u64; 3], usize)> {
    // The digit for 3 is stored as 0, and the digits from 4 on skip the stored value 1.
    let digit = select_unpredictable(count == 3, 0, count.wrapping_sub(2));
    let second = select_unpredictable(count == 2, remainder, digit);
    (count <= remainder.max(2)).then_some(([remainder, second, remainder], count.min(3) as usize))
}

/// The number of slots for `count`, which may be 0.
#[inline(always)]
pub fn encoded_len(remainder: u64, count: u64, bits: u32) -> usize {
    if count <= 3 {
        return count as usize;
    }
    let mut len = 0;
    encode(remainder, count, bits, |_| len += 1);
    len
}

/// The length of the entry that starts at `slot(0)`, in a run with `left` slots from there on.
///
/// Whatever the slots hold, it is at least 1 and at most [`MAX_LEN`] and `left`.
#[inline(always)]
pub fn entry_len(slot: impl Fn(usize) -> u64, left: usize) -> usize {
    let (remainder, left) = (slot(0), left.min(MAX_LEN));
    if left <= 1 || (slot(1) > remainder && remainder != 0) {
        return 1;
    }
    let again = (1..left).find(|&i| slot(i) == remainder);
    if remainder != 0 {
        return again.map_or(left, |i| i + 1);
    }
    match again {
        Some(i) if i + 1 < left && slot(i + 1) == 0 => i + 2,
        Some(1) => 2,
        // A lone zero belongs to a later entry's counter.
        _ => 1,
    }
}

/// The count of the entry of `len` slots that starts at `slot(0)`. It wraps if they are damaged.
#[inline(always)]
pub fn decode(slot: impl Fn(usize) -> u64, len: usize, bits: u32) -> u64 {
    let remainder = slot(0);
    if len <= 2 || (len == 3 && remainder == 0) {
        return len as u64;
    }
    let zero = usize::from(remainder == 0);
    let digit =
        |stored: u64| stored.saturating_sub(1 + u64::from(remainder != 0 && stored > remainder));
    let base = base(remainder, bits);
    let value = (1..len - 1 - zero)
        .fold(0u64, |value, i| value.wrapping_mul(base).wrapping_add(digit(slot(i))));
    value.wrapping_add(3 + zero as u64)
}

/// The longest entry that [`short_count`] decodes.
pub(crate) const SHORT_LEN: u32 = 6;

/// [`entry_len`] without a branch, for an entry at the start of `word` whose remainder is not 0.
/// It is more than the word's lanes if the entry does not end in them.
#[inline(always)]
pub(crate) fn short_len(lanes: Lanes, word: u64, last_in_run: bool) -> u32 {
    let (remainder, rest) = (word & lanes.mask, word >> lanes.bits);
    let again = lanes.first_equal(rest, lanes.splat(remainder));
    let between = lanes.before(again);
    let single = last_in_run | (rest & lanes.mask > remainder);
    select_unpredictable(single, 1, between + 2)
}

/// [`decode`] without a branch, for an entry of at most [`SHORT_LEN`] lanes of at most 15 bits at
/// the start of `word`, whose remainder is not 0.
#[inline(always)]
pub(crate) fn short_count(lanes: Lanes, word: u64, len: u32) -> u64 {
    let (remainder, bits) = (word & lanes.mask, lanes.bits);
    // Four lanes that end with the last digit, and have zeros before the first.
    let four = u64::MAX >> (64 - 4 * bits);
    let stored = (word >> bits << ((SHORT_LEN - len.max(2)) * bits)) & four;
    let skipped =
        [0, remainder].map(|value| lanes.lesser(lanes.splat(value), stored) >> (bits - 1));
    let digits = stored.wrapping_sub(skipped[0]).wrapping_sub(skipped[1]);
    // Joins lanes 0 and 1 and lanes 2 and 3 with one multiplication, and then the two pairs.
    let (base, even) = (lanes.mask - 1, lanes.mask | lanes.mask << (2 * bits));
    let pairs = (digits & even).wrapping_mul(base).wrapping_add(digits >> bits & even);
    let value =
        (pairs & four >> (2 * bits)).wrapping_mul(base * base).wrapping_add(pairs >> (2 * bits));
    value.wrapping_add(len.min(3).into())
}
