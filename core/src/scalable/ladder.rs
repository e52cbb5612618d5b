//! Which tables a scalable filter fills, and how they share its rate.
//!
//! There are five *rungs*, for at least 2^16, 2^22, 2^28, 2^34 and 2^40 keys. Each has a fifth of the
//! rate, and so its own fingerprint length. Steps this long keep the tables few, which lookups pay for.
//!
//! A fingerprint of `b` bits matches 2^(64 - b) hashes, and the promise is a budget of hashes that may
//! match. Tables that a merge brings take theirs from the shares of the earliest rungs. New keys then
//! go to a later rung, whose longer fingerprints cost almost nothing.

use super::Scalable;
use crate::error::invalid;
use crate::sizing::{MAX_CAPACITY, MAX_RATE, RATE};
use crate::{Error, Fingerprinted, Layout, Result};

const RUNGS: u32 = 5;
/// The first rung holds 2^`FIRST` keys, and each later one 2^`STEP` times as many.
const FIRST: u32 = 16;
const STEP: u32 = 6;

/// A merge leaves one part in so many of the rate to later inserts: at 1%, for 5 billion keys.
const SPARED: u128 = 1024;

/// All the hashes that there are.
const HASHES: f64 = (1u128 << 64) as f64;

/// The table with fingerprints of `bits` takes new keys while it has fewer than `quota`.
#[derive(Clone, Copy, Default)]
pub struct Rung<Count = usize> {
    pub bits: u32,
    pub quota: Count,
}

/// The rungs for one rate. Those that 64-bit hashes do not reach have no quota.
#[derive(Clone, Copy)]
pub struct Ladder {
    /// The promise, unless that is a higher one from a file of version 1.
    pub rate: f64,
    /// A part has only the last rung, with all the rate. So its fingerprints can be cut to any rung.
    pub is_part: bool,
    /// The quotas ignore what this machine can address, so that every machine makes the same files.
    rungs: [Rung<u64>; RUNGS as usize],
}

impl Ladder {
    pub fn new(rate: f64, is_part: bool) -> Result<Ladder> {
        if !(1.0 / HASHES..=1.0).contains(&rate) {
            return Err(invalid(
                RATE,
                rate,
                format_args!("at least {:e}, since hashes have 64 bits", 1.0 / HASHES),
            ));
        }
        let (rate, mut rungs) = (rate.min(MAX_RATE), [Rung::default(); RUNGS as usize]);
        let (share, fingerprints) = (rate / f64::from(RUNGS), |bits: u32| (1u128 << bits) as f64);
        for (number, rung) in (0..).zip(&mut rungs) {
            let keys = fingerprints(FIRST + STEP * number);
            let bits = (1..64).find(|&bits| share * fingerprints(bits) >= keys).unwrap_or(64);
            let is_last = bits == 64 || number == RUNGS - 1;
            let own = match is_part {
                true => rate * f64::from(is_last),
                // No later rung could have longer fingerprints, so this one has their shares too.
                false if bits == 64 => rate - share * f64::from(number),
                false => share,
            };
            *rung = Rung { bits, quota: (own * fingerprints(bits)) as u64 };
            if is_last {
                break;
            }
        }
        Ok(Ladder { rate, is_part, rungs })
    }

    fn rungs(&self) -> impl DoubleEndedIterator<Item = Rung<u64>> {
        self.rungs.iter().copied().filter(|rung| rung.quota > 0)
    }
}

/// The hashes that so many fingerprints of `bits` match, at most.
fn matched(len: u64, bits: u32) -> u128 {
    u128::from(len) << (64 - bits)
}

/// The share of all hashes that these are, rounded up.
pub fn as_rate(hashes: u128) -> f64 {
    let near = hashes as f64;
    (if (near as u128) < hashes { near.next_up() } else { near } / HASHES).min(1.0)
}

/// How many hashes may match at this rate. At 1 there is no promise, and no limit.
fn budget(rate: f64) -> u128 {
    if rate < 1.0 { (rate * HASHES) as u128 } else { u128::MAX }
}

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    fn len_at(&self, bits: u32) -> usize {
        self.position(bits).map_or(0, |index| self.tables()[index].len())
    }

    /// The hashes that its fingerprints match, at most.
    pub(super) fn used(&self) -> u128 {
        self.tables()
            .iter()
            .map(|table| matched(table.len() as u64, table.config.fingerprint_bits))
            .sum()
    }

    /// Each rung in turn, and how many more keys it may take. The last rungs have first call on the
    /// budget, since they make the most of it.
    pub(super) fn rooms(&self) -> impl Iterator<Item = (u32, usize)> + use<L> {
        let mut free = budget(self.config.rate).saturating_sub(self.used());
        let mut rooms = [(0, 0); RUNGS as usize];
        for (room, Rung { bits, quota }) in rooms.iter_mut().rev().zip(self.ladder.rungs().rev()) {
            let len = self.len_at(bits);
            let keys = u128::from(quota.saturating_sub(len as u64)).min(free >> (64 - bits));
            free -= keys << (64 - bits);
            *room = (bits, keys.min((MAX_CAPACITY - len) as u128) as usize);
        }
        rooms.into_iter().filter(|&(_, keys)| keys > 0)
    }

    /// The first rung with room, whose quota is as far as that goes.
    pub(super) fn open_rung(&self) -> Result<Rung> {
        let (bits, room) = self.rooms().next().ok_or(Error::Full { capacity: self.len() })?;
        Ok(Rung { bits, quota: self.len_at(bits) + room })
    }

    /// How many keys it may come to by inserts.
    pub(crate) fn max_capacity(&self) -> usize {
        self.rooms().fold(self.len(), |sum, (_, room)| sum.saturating_add(room))
    }

    /// Whether its fingerprints are within the promise.
    pub(super) fn keeps_promise(&self) -> bool {
        self.used() <= budget(self.config.rate)
    }

    /// Refuses what a merge or a lower rate has left, unless inserts still have some room.
    pub(super) fn check_promise(&self) -> Result<()> {
        let (used, limit) = (self.used(), self.config.rate);
        match used + used / (SPARED - 1) {
            needed if needed > budget(limit) => {
                let in_use = self.tables().iter().rfind(|table| table.len() > 0);
                let fingerprint_bits = in_use.map_or(0, |table| table.config.fingerprint_bits);
                Err(Error::RateTooHigh {
                    keys: self.len(),
                    fingerprint_bits,
                    rate: as_rate(needed),
                    limit,
                })
            }
            _ => Ok(()),
        }
    }

    /// The rate that it would have with every rung full, and at least that of the ladder.
    pub(super) fn rate_when_full(&self) -> f64 {
        let unfilled = |Rung { bits, quota }| {
            matched(u64::saturating_sub(quota, self.len_at(bits) as u64), bits)
        };
        as_rate(self.used() + self.ladder.rungs().map(unfilled).sum::<u128>()).max(self.ladder.rate)
    }
}
