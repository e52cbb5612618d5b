//! Finding the runs of many hashes at once, in stages.
//!
//! One hash's lookup is a long chain of steps that wait for each other. Here each step is a short
//! loop over many hashes, and rank and select run across them in [`Words`]. Meanwhile the cache
//! lines of the next hashes are on their way.

use crate::arch::{Cpu, Words};
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Table, Tuning, Width};

/// How many hashes go through the stages together: enough work to cover a miss to memory.
const STAGE: usize = 64;
/// Up to this many bytes of remainders there are few misses to hide, so only vectors repay stages.
const CACHED: usize = 1 << 20;
/// Stands for the lanes of a run that one word does not show.
const UNSEEN: u64 = u64::MAX;

/// A hash's remainder, and the run that would hold it.
#[derive(Clone, Copy)]
pub struct Gathered {
    /// The remainder, in every lane.
    pub wanted: u64,
    /// The remainders from the start of the run on.
    pub word: u64,
    /// The top bits of the run's lanes: none, if the home slot has no run.
    pub lanes: u64,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Places {
    homes: [u64; STAGE],
    remainders: [u64; STAGE],
}

#[repr(align(64))]
struct Runs {
    /// The home block's run ends and occupied bits.
    blocks: [[u64; 2]; STAGE],
    /// A word with its open runs in the top byte, and the next block's run ends.
    borders: [[u64; 2]; STAGE],
    /// The first bit of the run in the plane, and later the word there.
    words: [u64; STAGE],
    lanes: [u64; STAGE],
}

#[inline(always)]
fn one_at_a_time<V: Words>(_: V) -> bool {
    V::LEN == 1
}

impl Table<'_> {
    /// Answers each hash by `quickly`, which must not branch. If that says that it is not sure, or
    /// the run does not fit a word, `slowly` answers.
    #[inline(always)]
    pub fn answer_each<On: Tuning, T>(
        &self,
        on: On,
        (hashes, answers): (&[u64], &mut [T]),
        quickly: impl Fn(Gathered) -> (T, bool),
        slowly: impl Fn(u64) -> T,
    ) {
        let (table, lanes) = (&self.as_borrowed(), self.lanes(on));
        // The portable back end is as fast either way, and so lets small tables test the stages.
        if On::Cpu::VECTOR
            && one_at_a_time(on.cpu().words())
            && table.remainders.bytes().len() <= CACHED
        {
            for (&hash, answer) in hashes.iter().zip(answers) {
                *answer = slowly(hash);
            }
            return;
        }
        let (stages, rest) = hashes.as_chunks::<STAGE>();
        let (staged, other) = answers.as_chunks_mut::<STAGE>();
        if let Some(first) = stages.first() {
            let [mut now, mut next] = [Places { homes: [0; STAGE], remainders: [0; STAGE] }; 2];
            let (mut now, mut next) = (&mut now, &mut next);
            let (pairs, words) = ([[0; 2]; STAGE], [0; STAGE]);
            let runs = &mut Runs { blocks: pairs, borders: pairs, words, lanes: words };
            (0..STAGE).for_each(|i| table.announce(on, first[i], now, i));
            for (number, (hashes, answers)) in stages.iter().zip(staged).enumerate() {
                table.load_blocks(now, runs);
                let coming = stages.get(number + 1).unwrap_or(hashes);
                for (group, eight) in coming.as_chunks::<8>().0.iter().enumerate() {
                    for (i, &hash) in eight.iter().enumerate() {
                        table.announce(on, hash, next, 8 * group + i);
                    }
                    table.find_eight((on.cpu().words(), on), now, runs, 8 * group);
                }
                table.load_words(on, runs);
                let mut unsure = 0;
                for (i, answer) in answers.iter_mut().enumerate() {
                    let wanted = lanes.splat(now.remainders[i]);
                    let run = Gathered { wanted, word: runs.words[i], lanes: runs.lanes[i] };
                    let sure;
                    (*answer, sure) = quickly(run);
                    unsure |= u64::from(!sure | (run.lanes == UNSEEN)) << i;
                }
                while unsure != 0 {
                    let i = unsure.trailing_zeros() as usize;
                    answers[i] = slowly(hashes[i]);
                    unsure &= unsure - 1;
                }
                (now, next) = (next, now);
            }
        }
        rest.iter().for_each(|&hash| table.prefetch(on, hash));
        for (&hash, answer) in rest.iter().zip(other) {
            *answer = slowly(hash);
        }
    }

    #[inline(always)]
    fn announce(&self, width: impl Width, hash: u64, places: &mut Places, i: usize) {
        let place = self.geometry.place(width, hash);
        (places.homes[i], places.remainders[i]) = (place.quotient as u64, place.remainder);
        let block = place.quotient / BLOCK_SLOTS * BLOCK_BYTES;
        crate::arch::prefetch(self.metadata.bytes(), block);
        crate::arch::prefetch(self.metadata.bytes(), block + 24);
        self.prefetch_remainders(width, place.quotient);
        self.prefetch_remainders(width, place.quotient + 15);
    }

    #[inline(always)]
    fn load_blocks(&self, places: &Places, runs: &mut Runs) {
        for (i, &home) in places.homes.iter().enumerate() {
            // All ones are a saturated block, whose runs are never in reach.
            let bytes = self.metadata.ahead(home as usize / BLOCK_SLOTS * BLOCK_BYTES);
            let bytes = bytes.unwrap_or(&[u8::MAX; 2 * BLOCK_BYTES]);
            let pair = |at: usize| [0, 1].map(|i| u64::from_le_bytes(bytes[at..].as_chunks().0[i]));
            (runs.blocks[i], runs.borders[i]) = (pair(0), pair(BLOCK_BYTES - 8));
        }
    }

    /// The steps of [`Self::window`], for the eight hashes from number `first` on.
    #[inline(always)]
    fn find_eight<V: Words, W: Width>(
        &self,
        on: (V, W),
        places: &Places,
        runs: &mut Runs,
        first: usize,
    ) {
        let (zero, lanes) = (on.0, self.lanes(on.1));
        let (one, top, bits) = (zero.splat(1), zero.splat(63), zero.splat(lanes.bits.into()));
        for i in (0..8 / V::LEN).map(|step| first + step * V::LEN) {
            let [runends, occupieds] = zero.load_pairs(&runs.blocks[i..]);
            let [open, next_runends] = zero.load_pairs(&runs.borders[i..]);
            let home = zero.load(&places.homes[i..]);
            let index = home & top;
            let below = !(!zero << index);
            let open = (open >> zero.splat(56)) + (occupieds & below).count_ones();
            let open = open - (runends & below).count_ones();
            let runends = runends >> index | next_runends << one << (top - index);
            let distance = (runends << one | one).select(open);
            let ends = runends >> distance;
            let last = (!ends & (ends - one)).count_ones();
            let run = zero.splat(lanes.tops) & !(!one << (last * bits + bits - one));
            let run = last.if_below(zero.splat(lanes.count.into()), run, zero.splat(UNSEEN));
            let run = (open | (distance + one)).if_below(top + one, run, zero.splat(UNSEEN));
            (run & (zero - (occupieds >> index & one))).store(&mut runs.lanes[i..]);
            ((home + distance) * bits).store(&mut runs.words[i..]);
        }
    }

    #[inline(always)]
    fn load_words<W: Width>(&self, _: W, runs: &mut Runs) {
        for i in 0..STAGE {
            let bit = runs.words[i];
            match self.remainders.ahead((bit / 8) as usize) {
                Some(bytes) => {
                    let word = u64::from_le_bytes(bytes.as_chunks().0[0]);
                    runs.words[i] = if W::BYTE { word } else { word >> (bit % 8) };
                }
                None => runs.lanes[i] = UNSEEN,
            }
        }
    }
}
