//! Checking that every stored place is one that some fingerprint gives.
//!
//! That takes each slot's home. Nearly always it lies in the last four blocks, so its low byte tells
//! it, and a block's homes come from a few byte shuffles. Other tables are decoded in full.

use crate::arch::Cpu;
use crate::geometry::Narrow;
use crate::validate::flags;
use crate::{BLOCK_SLOTS, Block};

/// How many earlier blocks a byte reaches.
const BEHIND: usize = 3;
/// The queue moves back to the start of its buffer once it ends past here.
const QUEUE: usize = 1024;

/// For each byte, the positions of its set bits, one to a byte.
const POSITIONS: [u64; 256] = tables().0;
/// For each byte, how many set bits lie below each of its bits, one count to a byte.
const RANKS: [u64; 256] = tables().1;

const fn tables() -> ([u64; 256], [u64; 256]) {
    let (mut positions, mut ranks, mut i) = ([0; 256], [0; 256], 0);
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i as u64 % 8);
        let rank = (byte as u64 & ((1 << bit) - 1)).count_ones() as u64;
        positions[byte] |= (bit * (byte as u64 >> bit & 1)) << (8 * rank);
        ranks[byte] |= rank << (8 * bit);
        i += 1;
    }
    (positions, ranks)
}

/// Follows a table block by block. It can vouch for the places, but not say which one is wrong.
pub(crate) struct NearPlaces {
    narrow: Narrow,
    /// The low bytes of the latest homes, up to `tail`.
    homes: [u8; QUEUE + 2 * BLOCK_SLOTS],
    tail: usize,
    /// The number of homes in each of the last blocks, one to a byte.
    recent: u32,
    /// Whether every place so far is sure to be some fingerprint's.
    pub sound: bool,
}

impl NearPlaces {
    pub fn new(narrow: Narrow) -> Self {
        NearPlaces { narrow, homes: [0; QUEUE + 2 * BLOCK_SLOTS], tail: 0, recent: 0, sound: true }
    }

    /// Takes the next block, whose metadata is valid, with its used slots and their remainders.
    #[inline(always)]
    pub fn pass(
        &mut self,
        cpu: impl Cpu,
        (number, block): (usize, Block),
        used: u64,
        remainders: &[u16; BLOCK_SLOTS],
    ) {
        let near = self.recent.to_le_bytes()[..BEHIND].iter().map(|&n| usize::from(n)).sum();
        self.sound &= usize::from(block.open) <= near;
        if !self.sound {
            return;
        }
        self.recent = self.recent << 8 | block.occupieds.count_ones();
        if self.tail > QUEUE {
            self.homes.copy_within(self.tail - BEHIND * BLOCK_SLOTS..self.tail, 0);
            self.tail = BEHIND * BLOCK_SLOTS;
        }
        let (first, mut head) = (number * BLOCK_SLOTS, self.tail - usize::from(block.open));
        for (i, byte) in block.occupieds.to_le_bytes().into_iter().enumerate() {
            let start = u64::from((first + 8 * i) as u8) * 0x0101_0101_0101_0101;
            let homes = POSITIONS[usize::from(byte)] | start;
            self.homes[self.tail..][..8].copy_from_slice(&homes.to_le_bytes());
            self.tail += byte.count_ones() as usize;
        }
        let mut homes = [0; BLOCK_SLOTS];
        for (homes, byte) in homes.as_chunks_mut().0.iter_mut().zip(block.runends.to_le_bytes()) {
            let queued = u64::from_le_bytes(self.homes[head..][..8].as_chunks().0[0]);
            *homes = cpu.pick_bytes(queued, RANKS[usize::from(byte)]).to_le_bytes();
            head += byte.count_ones() as usize;
        }
        let base = (first as u64).wrapping_sub((BEHIND * BLOCK_SLOTS) as u64);
        let unused = self.narrow.unused_near(base);
        let unused = flags(cpu, |i| unused(homes[i].wrapping_sub(base as u8), remainders[i]));
        self.sound = unused & used == 0;
    }
}

#[cfg(test)]
mod tests {
    use crate::arch::Isa;
    use crate::{AnyWidth, Geometry, Place, Writer};
    use alloc::vec::Vec;

    #[test]
    fn a_place_without_a_fingerprint_is_found_at_any_distance_from_home() {
        for (token, bits) in Isa::ALL
            .into_iter()
            .filter_map(Isa::detect)
            .flat_map(|token| [3, 8, 11, 15, 16, 17, 50].map(|bits| (token, bits)))
        {
            let geometry = Geometry::new(47 * 64, 11 + bits).unwrap();
            let is_used = |place| geometry.place(AnyWidth, geometry.hash(place)) == place;
            let first = |quotient: usize, used| {
                let mut places = (0..).map(|i| Place { quotient, remainder: i ^ (1 << bits) - 1 });
                places.find(|&place| is_used(place) == used).unwrap()
            };
            for (home, distance) in (0..40).map(|i| (i * 67, i * i / 4)) {
                let validate = |used| {
                    let mut places: Vec<_> = (0..home).step_by(2).map(|q| first(q, true)).collect();
                    places.extend((0..distance).map(|_| first(home, true)));
                    places.extend([first(home + 1, used), first(home + 2, true)]);
                    let mut writer = Writer::new(geometry, token).unwrap();
                    writer.push_places(&places).unwrap();
                    writer.finish().unwrap().validate_multiset().map(|len| len == places.len())
                };
                assert_eq!(validate(true), Ok(true), "{token:?} {bits} {home}");
                let fault = validate(false).unwrap_err();
                assert_eq!(fault.slot, (home + distance.max(1)) / 64 * 64, "{token:?} {bits}");
            }
        }
    }
}
