//! Finding the runs of several home slots at once.
//!
//! These are the steps of `window`, written for [`Words`]: every value holds one word for each
//! home, and nothing branches. Where `window` would give up, the answer is [`UNSEEN`].
//!
//! Here each column is a different home in the example table of `block`, with 8-bit remainders:
//!
//! ```text
//! home        0   1   2   3   4   5   6   7   8
//! open        0   0   1   2   1   2   1   0   0    rank: the runs that come first
//! distance    0   0   2   3   2   2   1   0   0    select: from home to the start of its run
//! start_bit   0   8   32  48  48  56  56  56  64   (home + distance) * 8
//! lanes       0   3   2   0   1   0   0   0   1    how many it flags: none if home has no run
//! ```

use crate::Lanes;
use crate::arch::Words;

/// Stands for the lanes of a run that the window, or one word of remainders, does not show.
pub(super) const UNSEEN: u64 = u64::MAX;

/// Some home slots, each with the fields of its block.
#[derive(Clone, Copy)]
pub(super) struct Homes<V> {
    pub slot: V,
    pub runends: V,
    pub occupieds: V,
    pub open: V,
    /// The run ends of the block after.
    pub next_runends: V,
}

/// Where their runs are.
pub(super) struct Located<V> {
    /// The bit of the plane of remainders at which the run starts.
    pub start_bit: V,
    /// The top bits of the run's lanes in the word there, or [`UNSEEN`].
    pub lanes: V,
}

#[inline(always)]
pub(super) fn locate<V: Words>(homes: Homes<V>, lanes: Lanes) -> Located<V> {
    let any = homes.slot;
    let (zero, one, last_index) = (any.splat(0), any.splat(1), any.splat(63));
    let (bits, unseen) = (any.splat(lanes.bits.into()), any.splat(UNSEEN));

    // Rank, as in `Block::open_at`.
    let index = homes.slot & last_index;
    let before_home = !(!zero << index);
    let opened = homes.open + (homes.occupieds & before_home).count_ones();
    let open = opened - (homes.runends & before_home).count_ones();

    // Select, in the window's run ends: see `bits::join`.
    let runends = homes.runends >> index | homes.next_runends << one << (last_index - index);
    let starts = runends << one | one;
    let distance = starts.select(open);

    // The run's last lane is that of the first run end from its start on: see `bits::before_first`.
    let ends = runends >> distance;
    let last_lane = (!ends & (ends - one)).count_ones();
    let last_bit = last_lane * bits + bits - one;
    let run = any.splat(lanes.tops) & !(!one << last_bit);

    // The run must fit a word.
    let run = last_lane.if_below(any.splat(lanes.count.into()), run, unseen);
    // `select` must have had a rank below 64, and found a start before 63. One comparison tests
    // both, since an OR is below 64 only if both its sides are.
    let run = (open | (distance + one)).if_below(last_index + one, run, unseen);
    // A home with no run has no lanes, whatever came before.
    let all_if_occupied = zero - (homes.occupieds >> index & one);
    Located { lanes: run & all_if_occupied, start_bit: (homes.slot + distance) * bits }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::{Cpu, Portable};
    use crate::example::{self, Drawn};

    #[test]
    fn the_example_holds() {
        let (drawn, block) = (Drawn(include_str!("locate.rs")), example::table().block(0).unwrap());
        for (i, home) in drawn.row("home").into_iter().enumerate() {
            let [slot, runends, occupieds, zero] =
                [home, block.runends, block.occupieds, 0].map(|word| Portable.words().splat(word));
            let homes = Homes { slot, runends, occupieds, open: zero, next_runends: zero };
            let (run, mut found) = (locate(homes, Lanes::BYTE), [0; 2]);
            run.start_bit.store(&mut found);
            run.lanes.store(&mut found[1..]);
            let lanes = Lanes::BYTE.first(drawn.row("lanes")[i] as u32);
            assert_eq!(found, [drawn.row("start_bit")[i], lanes], "home {home}");
            assert_eq!(found[0] / 8 - home, drawn.row("distance")[i]);
            assert_eq!(block.open_at(0, home as u32) as u64, drawn.row("open")[i]);
        }
    }
}
