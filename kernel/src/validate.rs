//! Checking every invariant, in linear time. A table that passes is the one and only table for its
//! contents at its geometry.

use crate::arch::Cpu;
use crate::block::saturate;
use crate::{BLOCK_SLOTS, Table, Width, tuned};

/// A broken invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where it shows.
    pub slot: usize,
    /// What is wrong there.
    pub what: &'static str,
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
fn flags(test: impl Fn(usize) -> bool) -> u64 {
    let mut bytes = [0; BLOCK_SLOTS];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(test(i));
    }
    // The product lands the low bit of each byte on its own bit of the top byte.
    let gather = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks::<8>().0.iter().rfold(0, |flags, &eight| flags << 8 | gather(eight))
}

impl Table<'_> {
    /// Checks the metadata and the empty slots, whatever the runs hold. Returns the used slots.
    pub fn validate_layout(&self) -> Result<usize, Fault> {
        self.check_blocks(false)
    }

    /// Checks the layout and that runs ascend. Returns the used slots.
    pub fn validate_sorted(&self) -> Result<usize, Fault> {
        self.check_blocks(true)
    }

    /// Checks that the table is a multiset of fingerprints. Returns how many it holds.
    pub fn validate_multiset(&self) -> Result<usize, Fault> {
        let used = self.validate_sorted()?;
        if !self.geometry.uses_every_place()
            && let Some(number) = self.block_with_unused_place()
        {
            forbid(1, number, "no fingerprint gives one of this block's remainders")?;
        }
        Ok(used)
    }

    fn check_blocks(&self, sorted: bool) -> Result<usize, Fault> {
        tuned!(self, |cpu, width| self.as_borrowed().check_blocks_on((cpu, width), sorted))
    }

    #[inline(always)]
    fn check_blocks_on(&self, on: (impl Cpu, impl Width), sorted: bool) -> Result<usize, Fault> {
        let (cpu, width) = on;
        let (mut number, mut open, mut used) = (0, 0, 0);
        // The last slot of the block before: its remainder, and whether its run goes on.
        let (mut previous, mut goes_on) = (0, 0);
        let mut values = [0; BLOCK_SLOTS];
        while let Some(block) = self.block(number) {
            forbid(u64::from(block.open != saturate(open)), number, "wrong count of open runs")?;
            if number >= self.geometry.slots() / BLOCK_SLOTS {
                forbid(block.occupieds, number, "a run has its home in the tail")?;
            }
            let empty = block.empty(cpu, open);
            forbid(block.runends & empty, number, "a run ends that never began")?;
            self.unpack((cpu.words(), width), number, &mut values);
            forbid(empty & flags(|i| values[i] != 0), number, "an empty slot is not zero")?;
            if sorted {
                let inner = !empty & !block.runends;
                let falls = flags(|i| i > 0 && values[i] < values[i - 1]);
                let falls = falls | u64::from(values[0] < previous);
                forbid(falls & (inner << 1 | goes_on), number, "a run is out of order")?;
                (previous, goes_on) = (values[BLOCK_SLOTS - 1], inner >> 63);
            }
            (number, open) = (number + 1, block.open_after(open));
            used += empty.count_zeros() as usize;
        }
        forbid(u64::from(open != 0), number, "a run never ends")?;
        Ok(used)
    }
}
