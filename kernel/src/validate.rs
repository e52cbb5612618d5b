//! Checking every invariant, in linear time. A table that passes is the one and only table for its
//! contents at its geometry.

use crate::arch::{Cpu, LOOKUP_WINDOW};
use crate::block::saturate;
use crate::places::NearPlaces;
use crate::{BLOCK_SLOTS, Block, Table, tuned};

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
pub(crate) fn flags<C: Cpu>(cpu: C, test: impl Fn(usize) -> bool) -> u64 {
    let mut bytes = [0; BLOCK_SLOTS];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(test(i));
    }
    if C::VECTOR {
        let halves = bytes.as_chunks::<LOOKUP_WINDOW>().0.iter();
        return halves.rfold(0, |flags, half| flags << LOOKUP_WINDOW | cpu.equal_bytes(half, 1));
    }
    // The product lands the low bit of each byte on its own bit of the top byte.
    let gather = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks::<8>().0.iter().rfold(0, |flags, &eight| flags << 8 | gather(eight))
}

impl Table<'_> {
    /// Checks the metadata and the empty slots, whatever the runs hold. Returns the used slots.
    pub fn validate_layout(&self) -> Result<usize, Fault> {
        self.check_blocks(false, None)
    }

    /// Checks the layout and that runs ascend. Returns the used slots.
    pub fn validate_sorted(&self) -> Result<usize, Fault> {
        self.check_blocks(true, None)
    }

    /// Checks that the table is a multiset of fingerprints. Returns how many it holds.
    pub fn validate_multiset(&self) -> Result<usize, Fault> {
        if self.geometry.uses_every_place() {
            return self.validate_sorted();
        }
        let short = self.geometry.remainder_bits() <= u16::BITS;
        let mut near = self.geometry.narrow().filter(|_| short).map(NearPlaces::new);
        let used = self.check_blocks(true, near.as_mut())?;
        if !near.is_some_and(|near| near.sound)
            && let Some(number) = self.block_with_unused_place()
        {
            forbid(1, number, "no fingerprint gives one of this block's remainders")?;
        }
        Ok(used)
    }

    fn check_blocks(
        &self,
        sorted: bool,
        mut near: Option<&mut NearPlaces>,
    ) -> Result<usize, Fault> {
        tuned!(self, |cpu, width| {
            let table = &self.as_borrowed();
            if table.lanes(width).bits <= u16::BITS {
                table.check_blocks_on(
                    (cpu, sorted),
                    #[inline(always)]
                    |number, values| table.unpack_short(width, number, values),
                    #[inline(always)]
                    |block, used, values| {
                        if let Some(near) = &mut near {
                            near.pass(cpu, block, used, values);
                        }
                    },
                )
            } else {
                table.check_blocks_on(
                    (cpu, sorted),
                    #[inline(always)]
                    |number, values| table.unpack((cpu.words(), width), number, values),
                    |_, _, _| (),
                )
            }
        })
    }

    /// `then` sees each block that passes, with its used slots and their remainders.
    #[inline(always)]
    fn check_blocks_on<T: Copy + Default + Ord>(
        &self,
        (cpu, sorted): (impl Cpu, bool),
        unpack: impl Fn(usize, &mut [T; BLOCK_SLOTS]),
        mut then: impl FnMut((usize, Block), u64, &[T; BLOCK_SLOTS]),
    ) -> Result<usize, Fault> {
        let zero = T::default();
        let (mut number, mut open, mut used) = (0, 0, 0);
        // Whether the last run of the block before goes on.
        let mut goes_on = 0;
        // That block's last remainder, and then this one's 64.
        let mut slots = [zero; 1 + BLOCK_SLOTS];
        while let Some(block) = self.block(number) {
            forbid(u64::from(block.open != saturate(open)), number, "wrong count of open runs")?;
            if number >= self.geometry.slots() / BLOCK_SLOTS {
                forbid(block.occupieds, number, "a run has its home in the tail")?;
            }
            let empty = block.empty(cpu, open);
            forbid(block.runends & empty, number, "a run ends that never began")?;
            slots[0] = slots[BLOCK_SLOTS];
            unpack(number, &mut slots[1..].as_chunks_mut().0[0]);
            let values = &slots[1..].as_chunks().0[0];
            forbid(empty & flags(cpu, |i| values[i] != zero), number, "an empty slot is not zero")?;
            if sorted {
                let (inner, falls) =
                    (!empty & !block.runends, flags(cpu, |i| values[i] < slots[i]));
                forbid(falls & (inner << 1 | goes_on), number, "a run is out of order")?;
                goes_on = inner >> 63;
            }
            then((number, block), !empty, values);
            (number, open) = (number + 1, block.open_after(open));
            used += empty.count_zeros() as usize;
        }
        forbid(u64::from(open != 0), number, "a run never ends")?;
        Ok(used)
    }
}
