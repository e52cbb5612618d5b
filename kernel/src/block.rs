//! The metadata of 64 slots, packed into 17 bytes.
//!
//! Remainders with one quotient form a run. Runs lie in the order of their quotients, each at its
//! home slot or as soon after it as earlier runs allow. Runs that touch form a cluster.
//!
//! This is *the example table*, which later modules use too. So that the runs can be told apart,
//! each remainder's first digit is its home slot. The run of home 1 has pushed that of home 2 to
//! slot 4, and that has pushed the run of home 4 to slot 6.
//!
//! ```text
//! slot         0   1   2   3   4   5   6   7   8
//! remainders   .   11  12  13  21  23  41  .   81
//! occupieds    0   1   1   0   1   0   0   0   1    some run has its home here
//! runends      0   0   0   1   0   1   1   0   1    some run ends here
//! ```
//!
//! The nth occupied bit pairs with the nth run end, like brackets. The rest follows from that:
//!
//! ```text
//! open runs    0   0   1   2   1   2   1   0   0    occupied bits before here, less run ends
//! settled      1   1   0   0   0   0   0   1   1    no run is open
//! empty        1   0   0   0   0   0   0   1   0    settled, and not occupied
//! ```
//!
//! A block stores the open runs of its first slot, so the pairing never has to be counted from the
//! start of the table. From 255 up that byte is *saturated*, and the true count is worked out from
//! earlier blocks.

use crate::arch::{Cpu, low_bits};

/// The slots that one block describes.
pub const BLOCK_SLOTS: usize = 64;
/// The size of a block's metadata.
pub const BLOCK_BYTES: usize = 17;
/// The stored `open` that stands for itself and anything larger.
pub(crate) const SATURATED: u8 = u8::MAX;

/// One block's metadata, unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// Bit `i` is set if slot `i` holds the last remainder of a run.
    pub runends: u64,
    /// Bit `i` is set if slot `i` is the home of a run.
    pub occupieds: u64,
    /// How many runs have their home before this block and end in it or later, up to 255.
    pub open: u8,
}

impl Block {
    /// Reads the first [`BLOCK_BYTES`] of `bytes`.
    #[inline(always)]
    pub(crate) fn read(bytes: &[u8]) -> Block {
        let words = bytes[..16].as_chunks::<8>().0;
        let (runends, occupieds) = (u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
        Block { runends, occupieds, open: bytes[16] }
    }

    /// Writes the first [`BLOCK_BYTES`] of `bytes`.
    #[inline(always)]
    pub(crate) fn write(self, bytes: &mut [u8]) {
        bytes[..8].copy_from_slice(&self.runends.to_le_bytes());
        bytes[8..16].copy_from_slice(&self.occupieds.to_le_bytes());
        bytes[16] = self.open;
    }

    /// The open runs at slot `index`, which may be 64, given the true number at slot 0.
    ///
    /// It wraps, since a damaged block may end more runs than have begun.
    #[inline(always)]
    pub fn open_at(self, open: usize, index: u32) -> usize {
        let below = low_bits(index);
        let opened = open.wrapping_add((self.occupieds & below).count_ones() as usize);
        opened.wrapping_sub((self.runends & below).count_ones() as usize)
    }

    /// The open runs at the start of the next block, given the true number at this one's.
    #[inline(always)]
    pub fn open_after(self, open: usize) -> usize {
        self.open_at(open, 64)
    }

    /// The slots where no run is open: each is empty, or starts a run that is at home.
    #[inline(always)]
    pub(crate) fn settled(self, cpu: impl Cpu, open: usize) -> u64 {
        if open >= BLOCK_SLOTS {
            // At most one run ends in each slot.
            0
        } else {
            cpu.balanced(self.occupieds, self.runends, open as u32)
        }
    }

    /// The slots that hold nothing.
    #[inline(always)]
    pub(crate) fn empty(self, cpu: impl Cpu, open: usize) -> u64 {
        self.settled(cpu, open) & !self.occupieds
    }
}

/// What a block stores for a true count of open runs.
#[inline(always)]
pub(crate) fn saturate(open: usize) -> u8 {
    open.min(SATURATED.into()) as u8
}

#[cfg(test)]
mod tests {
    use crate::arch::Portable;
    use crate::example::{self, Drawn, SHOWN};

    #[test]
    fn the_example_holds() {
        let (drawn, table) = (Drawn(include_str!("block.rs")), example::table());
        let block = table.block(0).unwrap();
        assert_eq!(example::remainders(&table), drawn.row("remainders"));
        assert_eq!(block.occupieds, drawn.bits("occupieds"));
        assert_eq!(block.runends, drawn.bits("runends"));
        let open = core::array::from_fn(|slot| block.open_at(0, slot as u32) as u64);
        assert_eq!(open, drawn.row("open runs"));
        assert_eq!(block.settled(Portable, 0) & SHOWN, drawn.bits("settled"));
        assert_eq!(block.empty(Portable, 0) & SHOWN, drawn.bits("empty"));
    }
}
