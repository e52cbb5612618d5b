//! Hashes aimed at where a table is hardest: full, crowded, at a block's edge, and at its end.

use arbitrary::Arbitrary;

/// SplitMix64: the same well-mixed numbers on every platform.
#[derive(Clone)]
pub struct Random(pub u64);

impl Random {
    /// The next number.
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// The next `len` numbers.
    pub fn words(&mut self, len: usize) -> Vec<u64> {
        (0..len).map(|_| self.word()).collect()
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|i| items.swap(i, self.below(i + 1)));
    }
}

/// A recipe for hashes, which depends on the filter that it meets.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Keys {
    pub source: Source,
    pub len: Len,
    pub seed: u16,
}

/// Where the hashes fall.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Source {
    /// Anywhere.
    Anywhere,
    /// Anywhere, with the remainders 0, 1, 2 and the largest, which counters treat apart.
    Extremes,
    /// In up to 512 home slots around a spot, and perhaps with those remainders.
    Crowd(Spot, u8, bool),
    /// On fingerprints that the filter holds.
    Present,
    /// Just beside those.
    Neighbours,
    /// The very keys that it was given.
    Added,
    /// All on one fingerprint.
    Copies,
}

/// The middle of a crowd.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Spot {
    Start,
    End,
    BlockEdge(u8),
    Slot(u16),
}

/// How many hashes there are.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Len {
    /// Up to 7.
    Few(u8),
    /// Up to 63.
    Some(u8),
    /// Up to 1,275: past the prefetch distance, a chunk of hashes and the limit on copies.
    Many(u8),
    /// Half of the room that is left.
    HalfFill,
    /// All of it.
    Fill,
}

/// What [`Keys`] needs to know of a table.
#[allow(missing_docs)]
pub struct Target<'a> {
    pub present: &'a [u64],
    pub added: &'a [u64],
    pub bits: u32,
    pub slots: usize,
    pub width: u32,
    pub room: usize,
}

impl Target<'_> {
    /// The first hash with this home and remainder, or else the next one that has a fingerprint.
    fn hash_at(&self, home: usize, remainder: u64) -> u64 {
        let product = (home as u128) << 64 | u128::from(remainder << (64 - self.width));
        let hash = product.div_ceil(self.slots as u128);
        hash.next_multiple_of(1 << (64 - self.bits)).try_into().unwrap_or(u64::MAX)
    }
}

impl Keys {
    /// The hashes for `target`.
    pub fn hashes(self, target: &Target<'_>) -> Vec<u64> {
        let len = match self.len {
            Len::Few(n) => usize::from(n % 8),
            Len::Some(n) => usize::from(n % 64),
            Len::Many(n) => 5 * usize::from(n),
            Len::HalfFill => target.room / 2,
            Len::Fill => target.room,
        };
        let mut random = Random(self.seed.into());
        let (slots, first) = (target.slots, random.word());
        let any_of = |hashes: &[u64], random: &mut Random| match hashes.len() {
            0 => random.word(),
            len => hashes[random.below(len)],
        };
        let held = |random: &mut Random| any_of(target.present, random);
        let remainder = |random: &mut Random, extreme| match extreme {
            true => [0, 1, 2, u64::MAX][random.below(4)],
            false => random.word(),
        };
        let step = 1u64 << (64 - target.bits);
        let mut next = || match self.source {
            Source::Anywhere => random.word(),
            Source::Extremes => target.hash_at(random.below(slots), remainder(&mut random, true)),
            Source::Crowd(spot, spread, extreme) => {
                let middle = match spot {
                    Spot::Start => 0,
                    Spot::End => slots,
                    Spot::BlockEdge(block) => 64 * usize::from(block) % slots,
                    Spot::Slot(slot) => usize::from(slot) % slots,
                };
                let homes = slots.min(1 << (spread % 10));
                let start = middle.saturating_sub(homes.div_ceil(2)).min(slots - homes);
                target.hash_at(start + random.below(homes), remainder(&mut random, extreme))
            }
            Source::Present => held(&mut random) | random.word() & (step - 1),
            Source::Neighbours => {
                held(&mut random).wrapping_add([step, step.wrapping_neg()][random.below(2)])
            }
            Source::Added => any_of(target.added, &mut random),
            Source::Copies => first,
        };
        (0..len).map(|_| next()).collect()
    }
}
