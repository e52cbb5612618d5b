//! Probing 64 lines of bytes together, for back ends that count bits in vectors.
//!
//! Select is slow in vectors, so this turns the question round. Each line is compared whole, which
//! flags the slots that have the remainder. The run ends before a flagged slot are the rank of its
//! run, and the answer is yes if that is the rank of the home. A line seldom has over three such slots.

use super::Lines;
use super::shape::Shape;
use super::slots::FIRST_BYTE;
use crate::Tuning;
use crate::arch::{Cpu, Words};

/// How many hashes go through the steps together: enough work to cover a miss to memory.
pub(super) const STAGE: usize = 64;

const FOUND: u64 = 1;
const UNSURE: u64 = 2;

impl Lines<'_> {
    /// Answers `hashes`, prefetches for those `coming`, and returns a bit for each answer that is not
    /// sure.
    #[inline(always)]
    pub(super) fn probe_across<V: Words>(
        &self,
        on: impl Tuning,
        vector: V,
        hashes: &[u64; STAGE],
        coming: &[u64; STAGE],
        found: &mut [bool; STAGE],
    ) -> u64 {
        let (layout, lines) = (self.sizes.layout, self.lines());
        let (mut homes, mut equal, mut fields) = ([0; STAGE], [0; STAGE], [[0; 2]; STAGE]);
        for i in 0..STAGE {
            self.prefetch(coming[i]);
            let spot = layout.spot(on, hashes[i]);
            let (line, bits) = (&lines[spot.line], Shape::BYTE.bits(&lines[spot.line]));
            (homes[i], fields[i]) = (spot.home.into(), [bits.runends, bits.occupieds]);
            equal[i] = on.cpu().equal_in_line(line, spot.remainder as u8);
        }
        let mut verdicts = [0; STAGE];
        for i in (0..STAGE).step_by(V::LEN) {
            let (home, equal) = (vector.load(&homes[i..]), vector.load(&equal[i..]));
            judge(home, equal, vector.load_pairs(&fields[i..])).store(&mut verdicts[i..]);
        }
        let mut unsure = [0; STAGE];
        for i in 0..STAGE {
            (found[i], unsure[i]) = (verdicts[i] == FOUND, (verdicts[i] & UNSURE) as u8);
        }
        on.cpu().equal_in_line(&unsure, UNSURE as u8)
    }
}

/// [`FOUND`], [`UNSURE`] or 0 for each home, given the bytes of its line that have its remainder.
#[inline(always)]
fn judge<V: Words>(home: V, equal: V, [runends, occupieds]: [V; 2]) -> V {
    let (zero, one) = (home.splat(0), home.splat(1));
    let rank = (occupieds & !(!zero << home)).count_ones();
    // Empty slots match remainder 0, but have a rank that no occupied home has.
    let mut slots = equal >> home.splat(FIRST_BYTE.into()) & home.splat(Shape::BYTE.runends);
    let mut found = zero;
    // Each turn takes the first flagged slot, and compares the rank of its run with the home's.
    for _ in 0..3 {
        let before_first = !slots & (slots - one);
        let difference = (runends & before_first).count_ones() - rank;
        found = difference.if_below(one, one, found);
        slots = slots & (slots - one);
    }
    let from_home = occupieds >> home;
    // The lowest bit of `from_home` says whether the home has a run at all. A flagged slot that is
    // still left makes the answer unsure.
    let verdict = slots.if_below(one, found & from_home, home.splat(UNSURE));
    // As in `Shape::may_spill`.
    let full = runends >> home.splat((Shape::BYTE.slots - 1).into());
    (from_home >> one).if_below(full, home.splat(UNSURE), verdict)
}
