//! Checking every invariant, in linear time. A table that passes is the one and only table for its
//! contents at its geometry.

use crate::arch::{Cpu, LOOKUP_WINDOW};
use crate::block::saturate;
use crate::geometry::Short;
use crate::near::{NearHomes, base};
use crate::{BLOCK_SLOTS, Block, Cursor, Place, Slot, Table, Tuning, tuned};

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
fn flags<C: Cpu>(cpu: C, test: impl Fn(usize) -> bool) -> u64 {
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
        self.check_blocks(false, &mut None)
    }

    /// Checks the layout and that runs ascend. Returns the used slots.
    pub fn validate_sorted(&self) -> Result<usize, Fault> {
        self.check_blocks(true, &mut None)
    }

    /// Checks that the table is a multiset of fingerprints. Returns how many it holds.
    pub fn validate_multiset(&self) -> Result<usize, Fault> {
        if self.geometry.uses_every_place() {
            return self.validate_sorted();
        }
        let mut near = self.geometry.short().map(|short| (short, NearHomes::new()));
        let used = self.check_blocks(true, &mut near)?;
        if near.is_none() {
            self.check_places()?;
        }
        Ok(used)
    }

    fn check_places(&self) -> Result<(), Fault> {
        tuned!(self, |on| {
            let (table, mut cursor) = (self.as_borrowed(), Cursor::default());
            while let Some(Slot { index, quotient, .. }) = cursor.next(on.cpu(), &table) {
                let place = Place { quotient, remainder: table.remainder(on, index) };
                if table.geometry.place(on, table.geometry.hash(place)) != place {
                    return Err(Fault { slot: index, what: "no fingerprint gives this remainder" });
                }
            }
            Ok(())
        })
    }

    /// If `near` is still there afterwards, every place is some fingerprint's.
    fn check_blocks(
        &self,
        sorted: bool,
        near: &mut Option<(Short, NearHomes)>,
    ) -> Result<usize, Fault> {
        tuned!(self, |on| {
            let table = &self.as_borrowed();
            if table.lanes(on).bits <= u16::BITS {
                table.check_blocks_on(
                    (on.cpu(), sorted),
                    #[inline(always)]
                    |number, values| table.unpack_short(on, number, values),
                    #[inline(always)]
                    |(number, block), used, values| {
                        let Some((short, homes)) = near else { return };
                        let places = short.above(base(number));
                        let Some(homes) = homes.next(on.cpu(), (number, block), block.open.into())
                        else {
                            return *near = None;
                        };
                        if used & flags(on.cpu(), |i| places.is_unused(homes[i], values[i])) != 0 {
                            *near = None;
                        }
                    },
                )
            } else {
                table.check_blocks_on(
                    (on.cpu(), sorted),
                    #[inline(always)]
                    |number, values| table.unpack(on, number, values),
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

#[cfg(test)]
mod tests {
    use crate::arch::Isa;
    use crate::{AnyWidth, Geometry, Place, Source, Writer};
    use alloc::vec::Vec;

    #[test]
    fn places_are_read_and_checked_at_any_distance_from_home() {
        for (token, bits) in Isa::ALL
            .into_iter()
            .filter_map(Isa::detect)
            .flat_map(|token| [3, 8, 11, 15, 16, 17, 50].map(|bits| (token, bits)))
        {
            let geometry = Geometry::new(47 * 64, 11 + bits).unwrap();
            let is_used = |place| geometry.place(AnyWidth, geometry.hash(place)) == place;
            let first = |quotient: usize, used| {
                let mut places =
                    (0..).map(|i| Place { quotient, remainder: i ^ ((1 << bits) - 1) });
                places.find(|&place| is_used(place) == used).unwrap()
            };
            for (home, distance) in (0..40).map(|i| (i * 67, i * i / 4)) {
                let validate = |used| {
                    let mut places: Vec<_> = (0..home).step_by(2).map(|q| first(q, true)).collect();
                    places.extend((0..distance).map(|_| first(home, true)));
                    places.extend([first(home + 1, used), first(home + 2, true)]);
                    let mut writer = Writer::new(geometry, token).unwrap();
                    writer.push_places(&places).unwrap();
                    let (table, hashes) =
                        (writer.finish().unwrap(), places.iter().map(|&p| geometry.hash(p)));
                    assert!(table.hashes().items().eq(hashes), "{token:?} {bits} {home}");
                    table.validate_multiset().map(|len| len == places.len())
                };
                assert_eq!(validate(true), Ok(true), "{token:?} {bits} {home}");
                let fault = validate(false).unwrap_err();
                assert_eq!(fault.slot, home + distance.max(1), "{token:?} {bits}");
            }
        }
    }
}
