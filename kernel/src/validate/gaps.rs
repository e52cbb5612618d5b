//! Checking that every stored place is some fingerprint's, and so not a gap: see `geometry`.
//!
//! The quick check takes a block at a time, and can only say that all is well. If it meets a gap or
//! a home that is not near, the whole table is checked again slot by slot, which names the fault.

use super::{Fault, Passed, slots_where};
use crate::arch::Cpu;
use crate::inverse::NearInverse;
use crate::near::{NearHomes, base};
use crate::{Cursor, Place, Slot, Table, Tuning, any_width_pass};

/// The quick check. It must see every block, in order.
pub(super) struct NearGaps {
    inverse: NearInverse,
    homes: NearHomes,
}

impl NearGaps {
    pub fn new(inverse: NearInverse) -> Self {
        NearGaps { inverse, homes: NearHomes::new() }
    }

    /// Whether the next block's homes are all near, and none of its places is a gap.
    #[inline(always)]
    pub fn clears(&mut self, cpu: impl Cpu, passed: Passed<'_, u16>) -> bool {
        let Passed { number, block, used, remainders } = passed;
        let inverse = self.inverse.with_base(base(number));
        // A saturated `open` is too large to be near, as the true count would be.
        let Some(homes) = self.homes.next(cpu, number, block, block.open.into()) else {
            return false;
        };
        let gaps = match inverse.roughly_will_do {
            true => slots_where(cpu, |i| inverse.is_gap_roughly(homes[i], remainders[i])),
            false => slots_where(cpu, |i| inverse.is_gap(homes[i], remainders[i])),
        };
        used & gaps == 0
    }
}

impl Table<'_> {
    /// A place is a gap if the way to a hash and back ends somewhere else.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn check_gaps_by_slot(&self) -> Result<(), Fault> {
        any_width_pass!(self, |on| {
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
}

#[cfg(test)]
mod tests {
    use crate::arch::Isa;
    use crate::{AnyWidth, Geometry, HashReader, Place, Writer};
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
                    let (mut reader, mut chunk) = (HashReader::new(&table), [0; crate::CHUNK]);
                    let read = core::iter::from_fn(|| {
                        let len = reader.fill(&table, &mut chunk);
                        (len > 0).then(|| chunk[..len].to_vec())
                    });
                    assert!(read.flatten().eq(hashes), "{token:?} {bits} {home}");
                    table.validate_multiset().map(|len| len == places.len())
                };
                assert_eq!(validate(true), Ok(true), "{token:?} {bits} {home}");
                let fault = validate(false).unwrap_err();
                assert_eq!(fault.slot, home + distance.max(1), "{token:?} {bits}");
            }
        }
    }
}
