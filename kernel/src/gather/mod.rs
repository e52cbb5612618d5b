//! Looking up many hashes at once, in stages.
//!
//! One lookup is a long chain of steps that wait for each other, and twice for memory. Here a
//! *stage* of 64 hashes takes each step together, as a short loop whose turns are independent:
//!
//! | Step | For each hash |
//! |---|---|
//! | `announce` | Works out its place, and asks for its cache lines. This runs a stage ahead |
//! | `load_blocks` | Copies the metadata of its window |
//! | `locate_eight` | Finds its run there, by arithmetic alone: see `locate` |
//! | `load_words` | Loads the word of remainders at the start of the run |
//! | the caller's `quickly` | Answers from that word, without a branch |
//! | the caller's `apart` | Answers the few that are left, by an ordinary lookup |

mod locate;

use crate::arch::{Cpu, Words};
use crate::bits::without_first;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Table, Tuning, Width};
use locate::{Homes, UNSEEN, locate};

/// How many hashes go through the steps together: enough work to cover a miss to memory.
const STAGE: usize = 64;
/// Up to this many bytes of remainders there are few misses to hide, so only vectors repay stages.
/// Where remainders are not bytes a single lookup is slower, and stages repay from half as many.
const CACHED: usize = 1 << 20;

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

/// The places of a stage's hashes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Places {
    homes: [u64; STAGE],
    remainders: [u64; STAGE],
}

/// What the steps have learnt of a stage's runs.
#[repr(align(64))]
struct Runs {
    /// The first 16 bytes of the home block: its run ends and its occupied bits.
    blocks: [[u64; 2]; STAGE],
    /// The 16 bytes around that block's end: a word with its `open` in the top byte, and the next
    /// block's run ends.
    borders: [[u64; 2]; STAGE],
    /// The bit of the plane at which the run starts, until `load_words` puts the word there.
    words: [u64; STAGE],
    /// [`Gathered::lanes`], or [`UNSEEN`].
    lanes: [u64; STAGE],
}

#[inline(always)]
fn one_at_a_time<V: Words>(_: V) -> bool {
    V::LEN == 1
}

impl Table<'_> {
    /// Answers each hash, into the slice of equal length.
    ///
    /// `quickly` must not branch, and gives an answer and whether it is sure of it. If it is not, or
    /// the run does not fit a word, `apart` answers by an ordinary lookup, through a call.
    /// `inlined` is the same lookup, for a table so small that it takes every hash.
    #[inline(always)]
    pub fn answer_each<On: Tuning, T>(
        &self,
        on: On,
        (hashes, answers): (&[u64], &mut [T]),
        quickly: impl Fn(Gathered) -> (T, bool),
        inlined: impl Fn(u64) -> T,
        apart: impl Fn(u64) -> T,
    ) {
        // A local copy of the table's fields stays in registers.
        let (table, lanes) = (&self.as_borrowed(), self.lanes(on));
        // The portable back end is as fast either way, and so lets small tables test the stages.
        let is_cached = table.remainders.bytes().len() <= CACHED >> u32::from(!On::BYTE);
        if On::Cpu::VECTOR && one_at_a_time(on.cpu().words()) && is_cached {
            for (&hash, answer) in hashes.iter().zip(answers) {
                *answer = inlined(hash);
            }
            return;
        }
        let (stages, last_hashes) = hashes.as_chunks::<STAGE>();
        let (stage_answers, last_answers) = answers.as_chunks_mut::<STAGE>();
        if let Some(first) = stages.first() {
            let [mut now, mut next] = [Places { homes: [0; STAGE], remainders: [0; STAGE] }; 2];
            let (mut now, mut next) = (&mut now, &mut next);
            let (pairs, words) = ([[0; 2]; STAGE], [0; STAGE]);
            let runs = &mut Runs { blocks: pairs, borders: pairs, words, lanes: words };
            (0..STAGE).for_each(|i| table.announce(on, first[i], now, i));
            for (number, (hashes, answers)) in stages.iter().zip(stage_answers).enumerate() {
                table.load_blocks(now, runs);
                // The next stage's prefetches are spread through this one's arithmetic, since a CPU
                // has room for only so many at once. The last stage announces itself again.
                let coming = stages.get(number + 1).unwrap_or(hashes);
                for (group, eight) in coming.as_chunks::<8>().0.iter().enumerate() {
                    for (i, &hash) in eight.iter().enumerate() {
                        table.announce(on, hash, next, 8 * group + i);
                    }
                    table.locate_eight(on, on.cpu().words(), now, runs, 8 * group);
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
                    answers[i] = apart(hashes[i]);
                    unsure = without_first(unsure);
                }
                (now, next) = (next, now);
            }
        }
        last_hashes.iter().for_each(|&hash| table.prefetch(on, hash));
        for (&hash, answer) in last_hashes.iter().zip(last_answers) {
            *answer = apart(hash);
        }
    }

    /// Notes the place of a stage's hash number `i`, and starts loading what it will read.
    #[inline(always)]
    fn announce(&self, width: impl Width, hash: u64, places: &mut Places, i: usize) {
        let place = self.geometry.place(width, hash);
        (places.homes[i], places.remainders[i]) = (place.quotient as u64, place.remainder);
        self.prefetch_lookup(width, place.quotient);
    }

    #[inline(always)]
    fn load_blocks(&self, places: &Places, runs: &mut Runs) {
        for (i, &home) in places.homes.iter().enumerate() {
            let bytes = self.metadata.ahead(home as usize / BLOCK_SLOTS * BLOCK_BYTES);
            // A table's last block has no window. All ones are a saturated block: its runs are unseen.
            let bytes = bytes.unwrap_or(&[u8::MAX; 2 * BLOCK_BYTES]);
            let pair = |at: usize| [0, 1].map(|i| u64::from_le_bytes(bytes[at..].as_chunks().0[i]));
            (runs.blocks[i], runs.borders[i]) = (pair(0), pair(BLOCK_BYTES - 8));
        }
    }

    /// Locates the runs of the eight hashes from number `first` on: in one step where the back
    /// end's `vector` holds eight words, and else in eight.
    #[inline(always)]
    fn locate_eight<V: Words>(
        &self,
        width: impl Width,
        vector: V,
        places: &Places,
        runs: &mut Runs,
        first: usize,
    ) {
        let lanes = self.lanes(width);
        for i in (0..8 / V::LEN).map(|step| first + step * V::LEN) {
            let [runends, occupieds] = vector.load_pairs(&runs.blocks[i..]);
            let [ending_in_open, next_runends] = vector.load_pairs(&runs.borders[i..]);
            let (slot, open) =
                (vector.load(&places.homes[i..]), ending_in_open >> vector.splat(56));
            let run = locate(Homes { slot, runends, occupieds, open, next_runends }, lanes);
            run.lanes.store(&mut runs.lanes[i..]);
            run.start_bit.store(&mut runs.words[i..]);
        }
    }

    #[inline(always)]
    fn load_words<W: Width>(&self, _: W, runs: &mut Runs) {
        for i in 0..STAGE {
            let start_bit = runs.words[i];
            match self.remainders.ahead((start_bit / 8) as usize) {
                Some(bytes) => {
                    let word = u64::from_le_bytes(bytes.as_chunks().0[0]);
                    runs.words[i] = if W::BYTE { word } else { word >> (start_bit % 8) };
                }
                None => runs.lanes[i] = UNSEEN,
            }
        }
    }
}
