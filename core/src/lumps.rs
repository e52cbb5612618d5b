//! The short range filter: from keys to fingerprints that keep neighbours in order, and from a
//! range to spans of those.
//!
//! A *lump* is the 2^m keys that share all but their low m bits. Its high part is hashed, and the low
//! bits are added to that fingerprint, wrapping round. So a lump's keys stay in order and never
//! collide, and any other key falls in a span of `n` fingerprints with a chance of `n` in all of them.
//! Appending the low bits instead would put keys that are multiples of 2^m in a few fingerprints.

use crate::error::require;
use crate::file::Fields;
use crate::ranges::{Ends, RangeSearch};
use crate::{Compact, Config, Key, Result, Store};
use rsqf_kernel::arch::{Portable, dispatch};
use rsqf_kernel::{AnyWidth, Place, Table, Tuned, Tuning};

/// The longest range that a rate may be promised for.
pub const MAX_RANGE_LEN: u32 = 1 << 16;
/// Ranges up to this many times as long as promised are still searched.
const STRETCH: u64 = 16;
/// How many spans start loading their slots before the first is looked at.
const STAGE: usize = 32;
/// A CPU overlaps the misses of this many spans by itself.
const FEW: u64 = 3;
/// It bounds the time of a query, whatever a file says.
const MAX_LUMPS_IN_RANGE: u32 = 1024;

/// How long a range may be, and how it is cut up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lumps {
    pub max_range_len: u32,
    /// The low bits in which the keys of one lump differ.
    pub bits: u32,
}

impl Lumps {
    /// Those of every other filter, which is asked about one key at a time.
    pub const NONE: Lumps = Lumps { max_range_len: 1, bits: 0 };

    /// A query takes a probe for each lump that it touches, but consecutive keys lengthen every
    /// shift in proportion to a lump's size.
    pub fn new(max_range_len: u32) -> Lumps {
        let bits = max_range_len.next_power_of_two().ilog2();
        Lumps { max_range_len, bits: bits.min(5).max(bits.saturating_sub(3)).min(7) }
    }

    pub fn fields(self) -> [u8; 8] {
        (u64::from(self.max_range_len) | u64::from(self.bits) << 32).to_le_bytes()
    }

    pub fn load(fields: &mut Fields<'_>, fingerprint_bits: u32) -> Result<Lumps> {
        let (max_range_len, bits) = (fields.number(4) as u32, fields.number(1) as u32);
        let possible = (1..=MAX_RANGE_LEN).contains(&max_range_len)
            && bits <= max_range_len.next_power_of_two().ilog2()
            && bits + 2 <= fingerprint_bits
            && max_range_len >> bits <= MAX_LUMPS_IN_RANGE;
        require(possible, "the longest range or the size of a lump is impossible")?;
        fields.reserved(3).map(|()| Lumps { max_range_len, bits })
    }
}

/// The map from keys to hashes, whose top bits are their fingerprints.
#[derive(Clone, Copy)]
pub struct Hasher {
    seed: u64,
    lump_bits: u32,
    /// The bits of a hash below its fingerprint.
    unit_bits: u32,
}

impl Hasher {
    #[inline(always)]
    pub fn of(config: &Config) -> Hasher {
        Hasher {
            seed: config.seed,
            lump_bits: config.lumps.bits,
            unit_bits: 64 - config.fingerprint_bits,
        }
    }

    #[inline(always)]
    pub fn hash(self, key: u64) -> u64 {
        let lump = key >> self.lump_bits;
        lump.hash_key(self.seed).wrapping_add((key - (lump << self.lump_bits)) << self.unit_bits)
    }

    /// The hashes of the first and last key of the range in each lump. They may wrap round.
    #[inline(always)]
    fn spans(self, (first, last): Ends) -> impl Iterator<Item = Ends> {
        let (mut next, low_bits) = (Some(first), (1 << self.lump_bits) - 1);
        core::iter::from_fn(
            #[inline(always)]
            move || {
                let (from, to) = next.map(|from| (from, last.min(from | low_bits)))?;
                next = (to < last).then(|| to + 1);
                let hash = self.hash(from);
                Some((hash, hash.wrapping_add((to - from) << self.unit_bits)))
            },
        )
    }
}

#[inline(always)]
fn is_too_long(lumps: Lumps, (first, last): Ends) -> bool {
    last - first >= STRETCH * u64::from(lumps.max_range_len)
}

/// As in the kernel, a release build compiles these only where they are called.
impl RangeSearch for Store<Compact<'_>> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn may_hold(&self, (first, last): Ends) -> bool {
        if (last - first) >> self.config.lumps.bits >= FEW {
            let mut found = [false];
            self.may_hold_each(&[(first, last)], &mut found);
            return found[0];
        }
        let table = self.contents.table();
        dispatch!(table.token(), |cpu| {
            for span in Hasher::of(&self.config).spans((first, last)) {
                if holds(table, Tuned(cpu, AnyWidth), places(table, span)) {
                    return true;
                }
            }
            false
        })
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn may_hold_each(&self, ranges: &[Ends], found: &mut [bool]) {
        let table = self.contents.table();
        dispatch!(table.token(), |cpu| {
            let (on, hasher) = (Tuned(cpu, AnyWidth), Hasher::of(&self.config));
            // Each waiting span, and the number of its range.
            let (mut stage, mut len) = ([([Place::default(); 2], 0); STAGE], 0);
            for (number, &ends) in ranges.iter().enumerate() {
                let is_empty = ends.0 > ends.1;
                found[number] =
                    !is_empty && is_too_long(self.config.lumps, ends) && self.contents.len() > 0;
                if is_empty || is_too_long(self.config.lumps, ends) {
                    continue;
                }
                for span in hasher.spans(ends) {
                    let span = places(table, span);
                    table.prefetch_lookup(on, span[0].quotient);
                    (stage[len], len) = ((span, number), len + 1);
                    if len == STAGE {
                        answer(table, on, &stage, found);
                        len = 0;
                        if found[number] {
                            break;
                        }
                    }
                }
            }
            answer(table, on, &stage[..len], found);
        })
    }
}

#[inline(always)]
fn places(table: &Table<'_>, (first, last): Ends) -> [Place; 2] {
    [table.geometry().place(AnyWidth, first), table.geometry().place(AnyWidth, last)]
}

#[inline(always)]
fn answer(table: &Table<'_>, on: impl Tuning, spans: &[([Place; 2], usize)], found: &mut [bool]) {
    for &(span, number) in spans {
        found[number] |= holds(table, on, span);
    }
}

#[inline(always)]
fn holds(table: &Table<'_>, on: impl Tuning, [first, last]: [Place; 2]) -> bool {
    // A lump spans at most a quarter of the table, so one that wraps ends at an earlier home.
    if last.quotient < first.quotient {
        return holds_wrapped(table, [first, last]);
    }
    table.any_close_between(on, first, last)
}

#[cold]
#[inline]
fn holds_wrapped(table: &Table<'_>, [first, last]: [Place; 2]) -> bool {
    let (on, [start, end]) = (Tuned(Portable, AnyWidth), places(table, (0, u64::MAX)));
    table.any_between(on, first, end) || table.any_between(on, start, last)
}
