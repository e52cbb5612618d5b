//! Probing 64 lines of bytes together, for back ends that count bits in vectors.
//!
//! Select is slow in vectors, so this turns the question round. Each line is compared whole, which
//! flags the slots that have the remainder. The run ends before a flagged slot are the rank of its
//! run, and the answer is yes if that is the rank of the home. A line seldom has over three such slots.

use super::batch_lookup::Probed;
use super::shape::Shape;
use super::slots::FIRST_BYTE;
use super::spots::{Coming, STAGE, Stage};
use crate::Tuning;
use crate::arch::{Cpu, Words};

const FOUND: u64 = 1;
const UNSURE: u64 = 2;

/// Answers a stage from the `bytes` of the lines, and prefetches the next.
#[inline(always)]
pub(super) fn probe_across<On: Tuning, V: Words>(
    on: On,
    vector: V,
    bytes: &[u8],
    (stage, coming): (&Stage, Coming<'_, On>),
    answers: &mut [bool; STAGE],
) -> Probed {
    let (mut equal, mut fields) = ([0; STAGE], [[0; 2]; STAGE]);
    coming.during(
        bytes,
        #[inline(always)]
        |i| {
            let (line, spot) = (stage.line(bytes, i), stage.spot(i));
            let bits = Shape::BYTE.bits(line);
            fields[i] = [bits.runends, bits.occupieds];
            equal[i] = on.cpu().equal_in_line(line, spot.remainder as u8);
        },
    );
    let mut verdicts = [0; STAGE];
    for i in (0..STAGE).step_by(V::LEN) {
        let (home, equal) = (vector.load(&stage.homes[i..]), vector.load(&equal[i..]));
        judge(home, equal, vector.load_pairs(&fields[i..])).store(&mut verdicts[i..]);
    }
    let mut narrow = [0; STAGE];
    for i in 0..STAGE {
        (answers[i], narrow[i]) = (verdicts[i] == FOUND, verdicts[i] as u8);
    }
    let unsure = on.cpu().equal_in_line(&narrow, UNSURE as u8);
    Probed {
        found: on.cpu().equal_in_line(&narrow, FOUND as u8).count_ones(),
        again: unsure,
        spill: unsure,
    }
}

/// [`FOUND`], [`UNSURE`] or 0 for each home, given the bytes of its line that have its remainder.
#[inline(always)]
fn judge<V: Words>(home: V, equal: V, [runends, occupieds]: [V; 2]) -> V {
    let (zero, one) = (home.splat(0), home.splat(1));
    let rank = (occupieds & (home - one)).count_ones();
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
    // The home may have no run at all. A flagged slot that is still left makes the answer unsure.
    let found = (occupieds & home).if_below(one, zero, found);
    let verdict = slots.if_below(one, found, home.splat(UNSURE));
    // As in `Shape::spill_flag`.
    let not_full = !runends & home.splat(Shape::BYTE.last_slot);
    (occupieds >> one | not_full).if_below(home, home.splat(UNSURE), verdict)
}
