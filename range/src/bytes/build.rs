//! Sharing a budget among the stem, the coder, the groups, the codes and any hashed prefixes.
//!
//! Where the keys' shared prefixes do not fit, keys below one prefix get one position, and more bits
//! for the codes buy nothing. Those bits then do more in a Bloom filter. Each share is tried, and
//! judged by the keys themselves: a key stands for an empty scan among all the others.

use super::coder::Coder;
use super::groups::Groups;
use super::hashed::{Hashed, MAX_LEN};
use super::search::{Coded, Strings};
use super::{shared_len, train};
use crate::budget::{Budget, MIN_ORDERED_BITS};
use crate::prefix::bloom;
use crate::{Result, ordered, vectors};
use alloc::vec::Vec;
use rsqf_core::vectors::try_collect;
use rsqf_kernel::arch::Plane;

/// What the stem, coder and groups may take beyond the budget, so that tiny filters have them.
const ALLOWANCE: u64 = 56;
const SHORT_STEM: usize = ALLOWANCE as usize / 4;
/// Hashing is tried if keys share positions this much more often than the budget explains.
const TROUBLE: f64 = 0.02;
/// What each code gets, at least, beside hashed prefixes.
const COARSE_BITS: u64 = 7;
/// What a wasted scan of a range counts for, beside a wasted scan for a prefix.
const RANGE_WEIGHT: f64 = 1.0 / 3.0;

/// A filter of strictly ascending `keys`.
pub fn build(mut keys: Vec<&[u8]>, budget: Budget) -> Result<Strings<'static>> {
    let len = keys.len();
    let total = budget.bytes(len)? + ALLOWANCE;
    let spare = total - Budget::new(MIN_ORDERED_BITS)?.bytes(len)?;
    let room = spare.min(ALLOWANCE + total / 2).min(u32::MAX.into());

    let (first, last) = (keys.first().copied(), keys.last().copied());
    let stem_len = shared_len(first.unwrap_or(&[]), last.unwrap_or(&[]));
    // Of a stem that does not fit, the first few bytes do most of the good.
    let stored = if stem_len as u64 <= room / 2 { stem_len } else { SHORT_STEM };
    let stem = Plane::owned(&first.unwrap_or(&[])[..stored])?;
    keys.iter_mut().for_each(|key| *key = &key[stem_len..]);
    let (total, room) = (total - stored as u64, room - stored as u64);

    let mut learnt = Learnt::new(&keys, room)?;
    let plain = Trial::new(&learnt, total, 0)?;
    let blurred = plain.share(plain.blurred(&keys).count());
    let mut best = (blurred + RANGE_WEIGHT * blurred, plain.coded, None);
    // Even well-spread keys have only so many positions between them.
    let positions = 1u64 << (8 * total / len.max(1) as u64).clamp(5, 32) >> 3;
    if blurred > 2.0 / positions as f64 + TROUBLE {
        for bytes in [1, 2, 3].map(|quarters| total.min(3 * len as u64) * quarters / 4) {
            let rest = total - bytes;
            if learnt.memory_bytes() > rest / 2 {
                learnt = Learnt::new(&keys, rest / 2)?;
            }
            let trial = Trial::new(&learnt, rest, COARSE_BITS)?;
            // Ranges get no help from the hashes, and it must stay a filter of ranges.
            let ranges = trial.share(trial.blurred(&keys).count());
            if ranges > 2.0 * blurred + TROUBLE {
                break;
            }
            let Some((hashed, cleared)) = trial.hash(&keys, bytes)? else { continue };
            let cost = ranges - cleared + RANGE_WEIGHT * ranges;
            if cost < best.0 {
                best = (cost, trial.coded, Some(hashed));
            }
        }
    }
    Ok(Strings { stem, stem_len: stem_len as u64, hashed: best.2, coded: best.1, len })
}

/// A coder and groups, and the code of each key.
struct Learnt {
    coder: Coder<'static>,
    groups: Groups<'static>,
    codes: Vec<u64>,
}

impl Learnt {
    fn new(keys: &[&[u8]], room: u64) -> Result<Learnt> {
        let coder = train::train(keys, room * 2 / 3)?;
        let groups = Groups::fit(keys, &coder, room - coder.memory_bytes() as u64)?;
        let codes = try_collect(keys.iter().map(|key| groups.encode(&coder, key).own))?;
        Ok(Learnt { coder, groups, codes })
    }

    fn memory_bytes(&self) -> u64 {
        (self.coder.memory_bytes() + self.groups.memory_bytes()) as u64
    }
}

/// One filter of the codes, and where it puts each key.
struct Trial {
    coded: Coded<'static>,
    shift: u8,
    positions: Vec<u64>,
}

impl Trial {
    /// It takes `total` bytes in all. Codes lose low bits until each that is left has `code_bits`.
    fn new(learnt: &Learnt, total: u64, code_bits: u64) -> Result<Trial> {
        let bytes = total - learnt.memory_bytes();
        let most = (8 * bytes).checked_div(code_bits);
        let shift = most.map_or(0, |most| shift_for(&learnt.codes, most));
        let mut positions = try_collect(learnt.codes.iter().map(|code| code >> shift))?;
        let codes = ordered::build(&crate::keys::distinct(&positions)?, bytes)?;
        positions.iter_mut().for_each(|code| *code = codes.position(*code));
        let (coder, groups) =
            (learnt.coder.copy(Plane::withhold)?, learnt.groups.copy(Plane::withhold)?);
        Ok(Trial { coded: Coded { coder, groups, codes }, shift, positions })
    }

    fn share(&self, keys: usize) -> f64 {
        keys as f64 / self.positions.len().max(1) as f64
    }

    /// Each key whose scan a neighbour would wrongly allow: how many bytes it shares with its
    /// neighbours, and its length.
    fn blurred(&self, keys: &[&[u8]]) -> impl Iterator<Item = (usize, usize)> {
        (0..keys.len()).filter_map(move |i| {
            let sides = [i.wrapping_sub(1), i + 1].into_iter().filter(|&side| side < keys.len());
            sides.clone().find(|&side| self.positions[side] == self.positions[i])?;
            let shared = sides.map(|side| shared_len(keys[i], keys[side])).max()?;
            // Otherwise the scan is not empty.
            (shared < keys[i].len()).then_some((shared, keys[i].len()))
        })
    }

    /// The prefixes that best tell blurred keys apart, and the share of scans that they clear.
    fn hash(&self, keys: &[&[u8]], bytes: u64) -> Result<Option<(Hashed<'static>, f64)>> {
        // A length tells a key apart if it is above what the key shares, and at most its own.
        let longest = self.blurred(keys).map(|(_, len)| len.min(MAX_LEN)).max().unwrap_or(0);
        let mut told = vectors::filled(0i32, longest + 2)?;
        for (shared, len) in self.blurred(keys) {
            told[shared.min(longest) + 1] += 1;
            told[len.min(longest) + 1] -= 1;
        }
        (1..told.len()).for_each(|len| told[len] += told[len - 1]);
        let most = told.iter().copied().max().unwrap_or(0);
        // Among lengths that do about as well, the shortest serves the most scans.
        let Some(len) = told.iter().position(|&told| told > 0 && told >= most - most / 512) else {
            return Ok(None);
        };
        let (hashed, bits) = Hashed::new(keys, len as u16, self.shift, bytes)?;
        Ok(Some((hashed, self.share(told[len] as usize) * (1.0 - bloom::rate(bits)))))
    }
}

/// The fewest low bits that ascending `codes` must lose to be at most `most` different ones, or two.
fn shift_for(codes: &[u64], most: u64) -> u8 {
    // Neighbours become one when their highest differing bit goes.
    let mut by_bit = [0; 64];
    let differences = codes.windows(2).filter_map(|pair| (pair[0] ^ pair[1]).checked_ilog2());
    differences.for_each(|bit| by_bit[bit as usize] += 1);
    (0..63).find(|&shift| by_bit[shift..].iter().sum::<u64>() < most).unwrap_or(63) as u8
}
