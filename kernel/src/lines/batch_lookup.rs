//! Looking up a batch, a stage at a time.
//!
//! In cache its time follows its instructions. So a turn of the loop has no branch, and notes what it
//! learns in bytes. One comparison after the loop then tells which of the stage's keys need more.
//!
//! With 8-bit remainders and a table that may fit the caches, AVX2 and NEON *sieve* a stage if the last one
//! found few keys: five in six absent keys have no equal byte in their line, and need no rank.

use super::across::probe_across;
use super::line::Bits;
use super::slots::{Starts, any_slot, word};
use super::spots::{CACHED, Coming, STAGE, Stage};
use super::{Lines, Shape};
use crate::arch::{Cpu, Line, enter};
use crate::bits::set_bits;
use crate::{AnyWidth, Lookups, Tuning, Width};
use core::convert::Infallible;

/// How many keys a batch puts aside for the spill, while its lines are on their way.
const WAITING: usize = 64;
/// After a stage that found at most so many keys, the next is sieved.
const SELDOM: u32 = 4;

/// What the lines say of a stage.
pub(super) struct Probed {
    /// How many of its keys they have.
    pub found: u32,
    /// A bit for each key whose line must be searched again.
    pub again: u64,
    /// A bit for each key that the spill may have.
    pub spill: u64,
}

impl Lines<'_> {
    #[inline(always)]
    pub(super) fn contains_each_on(&self, on: impl Tuning, hashes: &[u64], found: &mut [bool]) {
        self.prefetch_first(hashes);
        let all = &mut *found;
        let staged = match hashes.len() {
            ..STAGE => 0,
            _ => enter!(on.cpu(), self.contains_stages(on, hashes, all)),
        };
        for (i, (&hash, found)) in hashes.iter().zip(found).enumerate().skip(staged) {
            self.prefetch_ahead(hashes, i);
            *found = self.contains_on(on, hash);
        }
    }

    /// Answers the whole stages, and says how many hashes those have.
    #[inline(always)]
    fn contains_stages<On: Tuning>(&self, on: On, hashes: &[u64], found: &mut [bool]) -> usize {
        // Local copies stay in registers.
        let (shape, bytes) = (self.sizes.layout.shape(on), self.plane.bytes());
        let (starts, mut waiting, mut len, mut lately) =
            (Starts::new(&shape), [0; WAITING + STAGE], 0, u32::MAX);
        let Ok(staged) = self.sizes.layout.in_stages::<_, Infallible>(
            on,
            hashes,
            #[inline(always)]
            |start, stage, coming| {
                let answers = &mut found[start..].as_chunks_mut().0[0];
                let probed = match On::BYTE_VECTORS {
                    // Only AVX-512 counts bits in vectors.
                    true if On::Cpu::STRIDE == 64 => {
                        probe_across(on, on.cpu().words(), bytes, (stage, coming), answers)
                    }
                    true if lately <= SELDOM && bytes.len() <= CACHED => {
                        shape.sieve(on, bytes, (stage, coming), answers)
                    }
                    _ => shape.probe_stage(on, &starts, bytes, (stage, coming), answers),
                };
                lately = probed.found;
                for i in set_bits(probed.again) {
                    answers[i] = self.line_has(on, stage.spot(i));
                }
                for index in set_bits(probed.spill).map(|i| start + i) {
                    let table = self.spill.table();
                    table.prefetch_lookup(
                        AnyWidth,
                        table.geometry.place(AnyWidth, hashes[index]).quotient,
                    );
                    (waiting[len], len) = (index, len + 1);
                }
                if len >= WAITING || hashes.len() - start < 2 * STAGE {
                    for &index in &waiting[..core::mem::take(&mut len)] {
                        found[index] |= self.spill.contains(hashes[index]);
                    }
                }
                Ok(())
            },
        );
        staged
    }
}

impl Shape {
    /// [`Self::bits`] for a lookup. The search for a stored run ends within the run ends, so they need
    /// no mask.
    #[inline(always)]
    fn unmasked_bits(&self, line: &Line) -> Bits {
        Bits { runends: word(line, 0), ..self.bits(line) }
    }

    /// [`Self::may_spill`] for those bits, in the fewest steps where no branch follows.
    #[inline(always)]
    pub(super) fn spill_flag<W: Width>(&self, _: W, bits: Bits, home: u64) -> bool {
        if W::BYTE {
            // The last slot's bit is above every home's there, and stands for a later run if it is free.
            return bits.occupieds >> 1 | !bits.runends & self.last_slot < home;
        }
        self.is_full(bits) & bits.ends_by(home)
    }

    /// Answers a stage from its lines, and prefetches the next.
    #[inline(always)]
    fn probe_stage<On: Tuning>(
        &self,
        on: On,
        starts: &Starts,
        bytes: &[u8],
        (stage, coming): (&Stage, Coming<'_, On>),
        answers: &mut [bool; STAGE],
    ) -> Probed {
        let [mut hits, mut spills, mut lens] = [[0u8; STAGE]; 3];
        coming.during(
            bytes,
            #[inline(always)]
            |i| {
                let (line, spot) = (stage.line(bytes, i), stage.spot(i));
                let bits = self.unmasked_bits(line);
                let run = bits.stored_run(on.cpu(), spot.home);
                let (start, len) = (run.first.trailing_zeros(), run.slots.count_ones());
                hits[i] = u8::from(match On::BYTE_VECTORS {
                    true => self.probe(on, line, run, spot.remainder).0,
                    false => starts.holds(self.lanes, line, (start, len), spot.remainder),
                });
                (spills[i], lens[i]) = (self.spill_flag(on, bits, spot.home).into(), len as u8);
            },
        );
        *answers = hits.map(|hit| hit != 0);
        let missed = on.cpu().equal_in_line(&hits, 0);
        let long = match On::BYTE_VECTORS {
            true => 0,
            false => !on.cpu().lesser_in_line(&lens, self.lanes.count as u8 + 1),
        };
        Probed {
            found: missed.count_zeros(),
            again: missed & long,
            spill: missed & on.cpu().equal_in_line(&spills, 1),
        }
    }

    /// [`Self::probe_stage`] for lines of bytes, when few keys are there. Five in six absent ones have
    /// no equal byte in their line, and need no rank.
    #[inline(always)]
    fn sieve<On: Tuning>(
        &self,
        on: On,
        bytes: &[u8],
        (stage, coming): (&Stage, Coming<'_, On>),
        answers: &mut [bool; STAGE],
    ) -> Probed {
        let mut kept = [0; STAGE];
        coming.during(
            bytes,
            #[inline(always)]
            |i| {
                let (line, spot) = (stage.line(bytes, i), stage.spot(i));
                let is_late = self.bits(line).ends_by(spot.home);
                kept[i] = u8::from(any_slot(on.cpu(), line, spot.remainder) | is_late);
            },
        );
        let (mut found, mut spill) = (0, 0);
        *answers = [false; STAGE];
        for i in set_bits(on.cpu().equal_in_line(&kept, 1)) {
            let (line, spot) = (stage.line(bytes, i), stage.spot(i));
            let bits = self.unmasked_bits(line);
            let run = bits.stored_run(on.cpu(), spot.home);
            let (is_found, _) = self.probe(on, line, run, spot.remainder);
            (answers[i % STAGE], found) = (is_found, found + u32::from(is_found));
            spill |= u64::from(self.spill_flag(on, bits, spot.home)) << i;
        }
        Probed { found, again: 0, spill }
    }
}
