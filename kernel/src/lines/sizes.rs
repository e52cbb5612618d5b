//! Choosing the lines and the spill for a number of keys.
//!
//! Fuller lines take less memory, but send more keys to the spill, which is slow. So lines are left
//! as empty as the promised memory allows:
//!
//! - Lines of 8-bit remainders are filled to 87%, which keeps them under 12 bits a key.
//! - Wider lines may take 2.5 bits a key more than a two-plane table of the same keys. An empty slot
//!   costs its whole width, so the wider they are the fuller they must be: from 83% at 9 bits to 95%
//!   at 20.
//!
//! Files state their sizes, so none of this is part of the format.

use super::shape::{Layout, NARROWEST, Shape};
use crate::{BLOCK_SLOTS, Geometry, MAX_REMAINDER_BITS};

/// Lines of bytes are fastest, and are chosen even if there must be this many times as many.
const BYTE_BONUS: f64 = 1.1;

/// The sizes of a table of lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizes {
    /// The keys that they were chosen for.
    pub keys: usize,
    /// The lines.
    pub layout: Layout,
    /// The slots of the spill, unless it holds too much for them.
    pub spill_slots: usize,
}

fn round_up(value: f64) -> usize {
    value as usize + 1
}

impl Sizes {
    /// The cheapest sizes for `keys` random fingerprints, unless they are too large for this platform.
    pub fn new(keys: usize, fingerprint_bits: u32) -> Option<Sizes> {
        // A home tells about log2(keys) bits of a fingerprint, and the remainder must hold the rest.
        // Every shape within a bit or two of that width is priced.
        let spare_bits = fingerprint_bits.saturating_sub(keys.checked_ilog2()?);
        let narrowest = spare_bits.saturating_sub(2).clamp(NARROWEST, MAX_REMAINDER_BITS);
        let widths = narrowest..=MAX_REMAINDER_BITS.min(narrowest + 3);
        let shapes = widths.flat_map(|bits| {
            let most = 512 / (bits + 1);
            (most.saturating_sub(9)..=most).filter_map(move |slots| Shape::new(bits, slots))
        });
        // With fewer homes, runs would often be longer than a word.
        let offers = shapes.filter(|shape| 4 * shape.homes >= 3 * shape.slots).map(|shape| {
            let (bits, homes) = (shape.remainder_bits(), u128::from(shape.homes));
            // The straight line through the loads that the top of this file gives.
            let load = if bits == 8 { 0.87 } else { (0.726 + 0.0113 * f64::from(bits)).min(1.0) };
            // There must also be lines enough to give each fingerprint a place of its own.
            let for_places = (1u128 << fingerprint_bits).div_ceil(homes << bits);
            let lines = round_up(keys as f64 / (load * f64::from(shape.slots)))
                .max(for_places.try_into().unwrap_or(usize::MAX));
            // What fuller lines save, the spill takes back in part.
            let cost = lines as f64 * (1.0 + load) / if bits == 8 { BYTE_BONUS } else { 1.0 };
            (cost, lines, shape)
        });
        let (_, lines, shape) = offers.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let [mean, square] =
            overflow(keys as f64 / lines as f64, shape.slots).map(|each| each * lines as f64);
        // The spill is at most 75% full on average. It also has room for seven standard deviations
        // above that mean, so that chance never makes it grow.
        let most = mean + 7.0 * (square as u64).isqrt() as f64;
        let spill_slots = round_up((mean / 0.75).max(most / 0.875)).next_multiple_of(BLOCK_SLOTS);
        Some(Sizes { keys, layout: Layout::new(lines, shape, fingerprint_bits)?, spill_slots })
    }

    /// The spill that a file has for `len` fingerprints: the usual one, doubled until they fit.
    #[inline]
    pub fn spill_for(&self, len: usize) -> Option<Geometry> {
        let mut slots = self.spill_slots.max(1);
        while spill_room(slots) < len {
            slots = slots.checked_mul(2)?;
        }
        Geometry::new(slots, self.layout.geometry.fingerprint_bits())
    }
}

/// How many fingerprints a spill takes. They come in lumps, so it is less than for other tables.
#[inline]
pub(super) fn spill_room(slots: usize) -> usize {
    slots - slots / 8
}

/// How many keys a line of `slots` spills on average, and the average of that number's square. The
/// keys that fall in a line have a Poisson distribution with this `mean`.
fn overflow(mean: f64, slots: u32) -> [f64; 2] {
    // Each term is its chance times e^mean, which their sum divides out.
    let (mut term, mut sum, mut moments) = (1.0, 1.0, [0.0; 2]);
    for keys in 1..slots + 48 {
        term *= mean / f64::from(keys);
        let over = f64::from(keys.saturating_sub(slots));
        (sum, moments) = (sum + term, [moments[0] + term * over, moments[1] + term * over * over]);
    }
    moments.map(|moment| moment / sum)
}
