//! Sharing a budget between the model and the table, and filling the table.

use super::fit::{Criteria, segment_starts};
use super::model::{Model, Record, Stretch, Widths};
use super::search::{MAX_REMAINDER_BITS, Ordered, place};
use crate::Result;
use alloc::vec::Vec;
use rsqf_kernel::arch::{Plane, Token};
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, CHUNK, Geometry, MIN_REMAINDER_BITS, Place};
use rsqf_kernel::{Table, Writer};

/// What the records and the table may take beyond the budget. With it, the loosest fit of any keys
/// has room at 5 bits a key: 14 bytes for each 256 keys, and 33 for each 64 slots. The header and the
/// checksum make it up to 256.
const ALLOWANCE: u64 = 176;
/// At this tolerance nearly every run ends within a window of its home slot.
const TIGHT: usize = 32;
const LOOSEST: usize = 256;

/// The sizes of a filter that fits its budget.
struct Sizes {
    starts: Vec<u32>,
    geometry: Geometry,
    /// The slots that the model maps to. The rest take what the last runs spill.
    homes: u64,
}

/// A filter of strictly ascending `keys`, with a budget of at least 5 bits for each.
pub fn build(keys: &[u64], budget: u64) -> Result<Ordered<'static>> {
    let (len, smallest) = (keys.len(), keys.first().copied().unwrap_or(0));
    let span = keys.last().map_or(0, |largest| largest - smallest);
    let widths = Widths::holding(most_slots(len), span);
    let Sizes { starts, geometry, homes } = sizes(keys, widths, budget + ALLOWANCE)?;
    let rank = |segment: usize| starts.get(segment).map_or(len, |&start| start as usize);
    let model = Model::new(starts.len(), widths, |i| {
        let slot = rank(i) as u64 * homes / len.max(1) as u64;
        match keys[rank(i)..rank(i + 1)] {
            [] => Record { slot, stretch: Stretch::NONE, offset: span },
            ref own @ [first, ..] => {
                let stretch = Stretch::of(own[own.len() - 1] - first);
                Record { slot, stretch, offset: first - smallest }
            }
        }
    })?;

    let bits = geometry.remainder_bits();
    let mut writer = Writer::new(geometry, Token::fastest())?;
    let (mut places, mut previous) = ([Place::default(); CHUNK], u64::MAX);
    for i in 0..model.segments {
        let segment = model.segment(i);
        for chunk in keys[rank(i)..rank(i + 1)].chunks(CHUNK) {
            let mut count = 0;
            for key in chunk {
                let position = segment.position(key - smallest, bits).0;
                places[count] = place(position, bits);
                // Keys with one position share a slot.
                count += usize::from(position != previous);
                previous = position;
            }
            writer.push_places(&places[..count])?;
        }
    }
    // It never changes, so it needs no spare tail.
    let [metadata, remainders] = writer.finish()?.stored_planes().map(Plane::owned);
    let table = Table::from_planes(geometry, Token::fastest(), [metadata?, remainders?]);
    Ok(Ordered { table, model, smallest, largest: smallest + span, len })
}

/// A table emptier than this would spend a larger budget to little effect.
fn most_slots(len: usize) -> u64 {
    (2 * len as u64 + 1).next_multiple_of(BLOCK_SLOTS as u64)
}

/// The finest fit that leaves room for a table.
fn sizes(keys: &[u64], widths: Widths, bytes: u64) -> Result<Sizes> {
    let (len, record) = (keys.len() as u64, widths.record() as u64);
    let exact_bits = (8 * bytes / len.max(1)).saturating_sub(4).min(MAX_REMAINDER_BITS.into());
    let priced = |halves: u64, tolerance| Criteria {
        price: Some(4 * record * halves),
        exact_bits,
        tolerance,
    };
    let attempts = [
        priced(2, TIGHT),
        priced(3, TIGHT),
        priced(5, 2 * TIGHT),
        priced(10, 2 * TIGHT),
        priced(40, 4 * TIGHT),
        priced(160, LOOSEST),
        Criteria { price: None, exact_bits, tolerance: LOOSEST },
    ];
    for criteria in attempts {
        let starts = segment_starts(keys, criteria)?;
        // Each segment has a slot for each of its keys, so only one's error can spill past them all.
        let spill = (criteria.tolerance as u64 + 1).min(len);
        let table_bytes = bytes.saturating_sub((starts.len() as u64 + 1) * record);
        // Wider remainders resolve more than extra slots do, but runs need some slack to drain.
        let wanted = |bits| len + spill + if bits > MIN_REMAINDER_BITS { len / 48 } else { 0 };
        let geometry = (MIN_REMAINDER_BITS..=MAX_REMAINDER_BITS).rev().find_map(|bits| {
            let blocks = table_bytes / (BLOCK_BYTES as u64 + 8 * u64::from(bits));
            let slots = (blocks * BLOCK_SLOTS as u64).min(most_slots(keys.len()));
            Geometry::of_places(slots as usize, bits).filter(|_| slots >= wanted(bits))
        });
        if let Some(geometry) = geometry {
            return Ok(Sizes { starts, geometry, homes: geometry.slots() as u64 - spill });
        }
    }
    unreachable!("the allowance makes room for the loosest fit")
}
