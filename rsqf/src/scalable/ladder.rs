//! Which tables a scalable filter fills, and how far.
//!
//! There are five *rungs*, for at least 2^16, 2^22, 2^28, 2^34 and 2^40 keys. Each has a fifth of the
//! rate, and so its own fingerprint length. Steps this long keep the tables few, which lookups pay for.

use crate::Error;
use rsqf_core::sizing::{self, MAX_CAPACITY, MAX_RATE};

const RUNGS: u32 = 5;
/// The first rung holds 2^`FIRST` keys, and each later one 2^`STEP` times as many.
const FIRST: u32 = 16;
const STEP: u32 = 6;

/// The table with fingerprints of `bits` takes new keys while it has fewer than `quota`.
#[derive(Clone, Copy, Default)]
pub struct Rung {
    pub bits: u32,
    pub quota: usize,
}

/// The rungs for one rate. Those that 64-bit hashes do not reach have no quota.
#[derive(Clone, Copy)]
pub struct Ladder {
    pub rate: f64,
    pub rungs: [Rung; RUNGS as usize],
}

impl Ladder {
    pub fn new(rate: f64) -> Result<Ladder, Error> {
        // The rate must allow one key at least.
        sizing::bits_for(1, rate)?;
        let rate = rate.min(MAX_RATE);
        let (share, mut rungs) = (rate / f64::from(RUNGS), [Rung::default(); RUNGS as usize]);
        for (number, rung) in (0..).zip(&mut rungs) {
            let fingerprints = |bits: u32| (1u128 << bits) as f64;
            let keys = fingerprints(FIRST + STEP * number);
            let bits = (1..64).find(|&bits| share * fingerprints(bits) >= keys).unwrap_or(64);
            // No later rung could have longer fingerprints, so this one has their shares too.
            let own = if bits == 64 { rate - share * f64::from(number) } else { share };
            *rung = Rung { bits, quota: ((own * fingerprints(bits)) as usize).min(MAX_CAPACITY) };
            if bits == 64 {
                break;
            }
        }
        Ok(Ladder { rate, rungs })
    }

    /// How many keys the rungs take in all.
    pub fn capacity(&self) -> usize {
        self.rungs.iter().map(|rung| rung.quota).sum()
    }
}
