//! Checking every invariant, in linear time.
//!
//! A line is sound if its hashes ascend, and writing them gives its bytes again. That covers its two
//! fields of bits, its empty slots and its gaps at once.

use super::Lines;
use super::line::Bits;
use crate::{AnyWidth, CHUNK, Fault, HashReader, tuned_pass};

impl Lines<'_> {
    /// Checks the lines and the spill. Returns how many fingerprints each holds.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn validate(&self) -> Result<[usize; 2], Fault> {
        let counts = [self.check_lines()?, self.spill.table().validate_multiset()?];
        let (mut reader, mut chunk) = (HashReader::new(self.spill.table()), [0; CHUNK]);
        while let len @ 1.. = reader.fill(self.spill.table(), &mut chunk) {
            chunk[..len].iter().try_for_each(|&hash| self.check_spilled(hash))?;
        }
        Ok(counts)
    }

    fn fault(&self, line: usize, what: &'static str) -> Fault {
        Fault { slot: line * self.sizes.layout.shape(AnyWidth).slots as usize, what }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn check_lines(&self) -> Result<usize, Fault> {
        tuned_pass!(self, |on| {
            let (layout, shape) = (self.sizes.layout, self.sizes.layout.shape(on));
            let (mut hashes, mut total) = ([0; 64], 0);
            for (number, line) in self.lines().iter().enumerate() {
                let len = layout.decode(on, number, line, &mut hashes);
                let (mut again, mut bits, mut previous, mut in_order) =
                    ([0; 64], Bits::default(), 0, true);
                for &hash in &hashes[..len] {
                    let spot = layout.spot(on, hash);
                    in_order &= (previous <= hash) & (spot.line == number);
                    (bits, previous) = (shape.append(on, &mut again, bits, spot), hash);
                }
                shape.set_bits(on, &mut again, bits);
                if !in_order || again != *line {
                    return Err(
                        self.fault(number, "a line is not that of any fingerprints in order")
                    );
                }
                total += len;
            }
            Ok(total)
        })
    }

    fn check_spilled(&self, hash: u64) -> Result<(), Fault> {
        let (shape, spot) =
            (self.sizes.layout.shape(AnyWidth), self.sizes.layout.spot(AnyWidth, hash));
        let line = &self.lines()[spot.line];
        let bits = shape.bits(line);
        let last = || (bits.last_home(), shape.remainder(AnyWidth, line, shape.slots - 1));
        if shape.is_full(bits) && last() <= (spot.home, spot.remainder) {
            return Ok(());
        }
        Err(self.fault(spot.line, "the spill has a fingerprint that belongs in its line"))
    }
}
