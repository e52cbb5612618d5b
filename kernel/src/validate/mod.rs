//! Checking every invariant, in linear time. A table that passes is the one and only table for its
//! contents at its geometry.
//!
//! | Rule | Checked by |
//! |---|---|
//! | Each block's `open` is right, every run ends, and none ends before it begins | all three calls |
//! | No home lies in the tail, and empty slots are zero | all three |
//! | Remainders do not fall within a run | `validate_sorted`, `validate_multiset` |
//! | No place is a gap: see `gaps` | `validate_multiset` |
//!
//! A rule is checked for a whole block at once, as a word with a bit for each slot that breaks it.
//! Here is the example table of `block`, with 12 and 13 swapped:
//!
//! ```text
//! slot           0   1   2   3   4   5   6   7   8
//! remainders     .   11  13  12  21  23  41  .   81
//! continued      0   1   1   0   1   0   0   0   0    used, and not a run end
//! falls          0   0   0   1   0   0   0   1   0    below the slot before
//! out of order   0   0   0   1   0   0   0   0   0    falls & continued << 1
//! ```

mod gaps;

use crate::arch::{Cpu, LOOKUP_WINDOW};
use crate::block::saturate;
use crate::{BLOCK_SLOTS, Block, Table, Tuning, tuned_pass};
use gaps::NearGaps;

/// A broken invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where it shows.
    pub slot: usize,
    /// What is wrong there.
    pub what: &'static str,
}

/// What is asked of the remainders in a run.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Any,
    Ascending,
}

/// A block that has passed the checks of layout and order.
struct Passed<'a, T> {
    number: usize,
    block: Block,
    used: u64,
    remainders: &'a [T; BLOCK_SLOTS],
}

impl Table<'_> {
    /// Checks the metadata and the empty slots, whatever the runs hold. Returns the used slots.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn validate_layout(&self) -> Result<usize, Fault> {
        self.check_blocks(Order::Any, &mut None)
    }

    /// Checks the layout and that runs ascend. Returns the used slots.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn validate_sorted(&self) -> Result<usize, Fault> {
        self.check_blocks(Order::Ascending, &mut None)
    }

    /// Checks that the table is a multiset of fingerprints. Returns how many it holds.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn validate_multiset(&self) -> Result<usize, Fault> {
        if self.geometry.uses_every_place() {
            return self.validate_sorted();
        }
        let mut quick_check = self.geometry.near_inverse().map(NearGaps::new);
        let used = self.check_blocks(Order::Ascending, &mut quick_check)?;
        if quick_check.is_none() {
            self.check_gaps_by_slot()?;
        }
        Ok(used)
    }

    /// Checks the layout and the order, and returns the used slots.
    ///
    /// `gaps` rides along, and is dropped at the first block that it cannot clear. So if it is still
    /// there afterwards, no place is a gap.
    #[cfg_attr(not(debug_assertions), inline)]
    fn check_blocks(&self, order: Order, gaps: &mut Option<NearGaps>) -> Result<usize, Fault> {
        tuned_pass!(self, |on| {
            let table = &self.as_borrowed();
            // Narrower numbers put more slots in a vector. Only they ever come with `gaps`.
            if table.lanes(on).bits <= u16::BITS {
                table.check_blocks_as(
                    on.cpu(),
                    order,
                    #[inline(always)]
                    |number, remainders| table.unpack_u16(on, number, remainders),
                    #[inline(always)]
                    |passed| {
                        if let Some(check) = gaps
                            && !check.clears(on.cpu(), passed)
                        {
                            *gaps = None;
                        }
                    },
                )
            } else {
                table.check_blocks_as(
                    on.cpu(),
                    order,
                    #[inline(always)]
                    |number, remainders| table.unpack(on, number, remainders),
                    |_| (),
                )
            }
        })
    }

    /// [`Self::check_blocks`] on remainders that `unpack` gives as `T`. `then` sees each block.
    #[inline(always)]
    fn check_blocks_as<T: Copy + Default + Ord>(
        &self,
        cpu: impl Cpu,
        order: Order,
        unpack: impl Fn(usize, &mut [T; BLOCK_SLOTS]),
        mut then: impl FnMut(Passed<'_, T>),
    ) -> Result<usize, Fault> {
        let zero = T::default();
        let (mut number, mut open, mut used) = (0, 0, 0);
        // 1 if the last slot of the block before is continued in this one.
        let mut continued_here = 0;
        // That slot's remainder and then this block's 64, so entry `i` is the one before slot `i`.
        let mut previous = [zero; 1 + BLOCK_SLOTS];
        while let Some(block) = self.block(number) {
            forbid(u64::from(block.open != saturate(open)), number, "wrong count of open runs")?;
            if number >= self.geometry.slots() / BLOCK_SLOTS {
                forbid(block.occupieds, number, "a run has its home in the tail")?;
            }
            let empty = block.empty(cpu, open);
            forbid(block.runends & empty, number, "a run ends that never began")?;

            previous[0] = previous[BLOCK_SLOTS];
            unpack(number, &mut previous[1..].as_chunks_mut().0[0]);
            let remainders = &previous[1..].as_chunks().0[0];
            let not_zero = slots_where(cpu, |i| remainders[i] != zero);
            forbid(empty & not_zero, number, "an empty slot is not zero")?;
            if order == Order::Ascending {
                let continued = !empty & !block.runends;
                let falls = slots_where(cpu, |i| remainders[i] < previous[i]);
                let out_of_order = falls & (continued << 1 | continued_here);
                forbid(out_of_order, number, "a run is out of order")?;
                continued_here = continued >> 63;
            }

            then(Passed { number, block, used: !empty, remainders });
            (number, open) = (number + 1, block.open_after(open));
            used += empty.count_zeros() as usize;
        }
        forbid(u64::from(open != 0), number, "a run never ends")?;
        Ok(used)
    }
}

/// Fails at the first of the flagged slots of block `number`.
#[inline(always)]
fn forbid(flagged: u64, number: usize, what: &'static str) -> Result<(), Fault> {
    match flagged {
        0 => Ok(()),
        _ => Err(Fault { slot: number * BLOCK_SLOTS + flagged.trailing_zeros() as usize, what }),
    }
}

/// Bit `i` is `test(i)`. Going through bytes lets the compiler use vectors.
#[inline(always)]
fn slots_where<C: Cpu>(cpu: C, test: impl Fn(usize) -> bool) -> u64 {
    let mut bytes = [0; BLOCK_SLOTS];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(test(i));
    }
    if C::VECTOR {
        // As many bytes as `equal_bytes` takes.
        const HALF: usize = LOOKUP_WINDOW;
        let halves = bytes.as_chunks::<HALF>().0.iter();
        return halves.rfold(0, |slots, half| slots << HALF | cpu.equal_bytes(half, 1));
    }
    // The product lands the low bit of each byte on its own bit of the top byte.
    let to_bits = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks::<8>().0.iter().rfold(0, |slots, &eight| slots << 8 | to_bits(eight))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::Portable;
    use crate::example::{self, Drawn, SLOTS};

    #[test]
    fn the_example_holds() {
        let drawn = Drawn(include_str!("mod.rs"));
        let remainders = drawn.row("remainders");
        let table = example::table_of(remainders);
        let block = table.block(0).unwrap();
        let continued = !block.empty(Portable, 0) & !block.runends;
        let falls =
            slots_where(Portable, |i| (1..SLOTS).contains(&i) && remainders[i] < remainders[i - 1]);
        assert_eq!((continued, falls), (drawn.bits("continued"), drawn.bits("falls")));
        let slot = drawn.bits("out of order").trailing_zeros() as usize;
        assert_eq!(table.validate_sorted(), Err(Fault { slot, what: "a run is out of order" }));
        assert_eq!(table.validate_layout(), Ok(7));
    }
}
