//! Lookups.
//!
//! Each starts by probing its line, with no branch. That settles all but a few lookups in a hundred:
//! those whose fingerprint may be in the spill, and those whose run is longer than a word. They are
//! asked again by the general path.

use super::stages::STAGE;
use super::{LINE_LEN, Layout, Lines};
use crate::arch::{Bound, Cpu, Line, Lookup, Portable, Token, prefetch, with_cpu};
use crate::bits::{bits_where, set_bits};
use crate::{AnyWidth, ByteWidth, Lookups, Tuned, Tuning, enter_rarely, has_byte_copy, tuned};

/// How many lookups that are not sure a batch puts aside, while the spill's lines are on their way.
const WAITING: usize = 64;

pub(super) enum Contains {}

impl Contains {
    pub fn bind(layout: &Layout, token: Token) -> Bound<Contains> {
        with_cpu!(token, |cpu| match has_byte_copy(cpu, &layout.geometry) {
            true => cpu.bind::<_, true>(),
            false => cpu.bind::<_, false>(),
        })
    }
}

impl Lookup for Contains {
    type Table<'a> = Lines<'a>;

    #[inline(always)]
    fn answer<const BYTES: bool>(cpu: impl Cpu, lines: &Lines<'_>, hash: u64) -> bool {
        if BYTES {
            lines.contains_on(Tuned(cpu, ByteWidth), hash)
        } else {
            lines.contains_on(Tuned(cpu, AnyWidth), hash)
        }
    }
}

/// Whether the line has the fingerprint of `hash`, and whether that is sure to be the answer.
#[inline(always)]
fn probe(on: impl Tuning, layout: &Layout, lines: &[Line], hash: u64) -> (bool, bool) {
    let (shape, spot) = (layout.shape(on), layout.spot(on, hash));
    let line = &lines[spot.line];
    let bits = shape.bits(line);
    let (found, sure) = shape.probe(on, line, bits.stored_run(on.cpu(), spot.home), spot.remainder);
    (found, sure & !shape.may_spill(bits, spot.home))
}

impl Lookups for Lines<'_> {
    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.contains.ask(self, hash)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        tuned!(self, |on| {
            let (mut waiting, mut len) = ([0; WAITING + STAGE], 0);
            hashes.iter().take(STAGE).for_each(|&hash| self.prefetch(hash));
            for start in (0..hashes.len()).step_by(STAGE) {
                let (these, rest) = hashes[start..].split_at(STAGE.min(hashes.len() - start));
                let answers = &mut found[start..start + these.len()];
                let unsure = match (these.first_chunk(), answers.first_chunk_mut()) {
                    (Some(these), Some(answers)) => {
                        self.probe_stage(on, these, rest.first_chunk(), answers)
                    }
                    _ => {
                        these.iter().for_each(|&hash| self.prefetch(hash));
                        u64::MAX >> (STAGE - these.len())
                    }
                };
                for index in set_bits(unsure).map(|i| start + i) {
                    let table = self.spill.table();
                    table.prefetch_lookup(
                        AnyWidth,
                        table.geometry.place(AnyWidth, hashes[index]).quotient,
                    );
                    (waiting[len], len) = (index, len + 1);
                }
                if len >= WAITING || rest.is_empty() {
                    for &index in &waiting[..core::mem::take(&mut len)] {
                        found[index] = self.contains_anywhere(on, hashes[index]);
                    }
                }
            }
        })
    }

    #[inline]
    fn count(&self, hash: u64) -> usize {
        let (shape, spot) =
            (self.sizes.layout.shape(AnyWidth), self.sizes.layout.spot(AnyWidth, hash));
        let line = &self.lines()[spot.line];
        let run = shape.bits(line).run(Portable, spot.home);
        let is_copy =
            |&slot: &usize| shape.remainder(AnyWidth, line, slot as u32) == spot.remainder;
        set_bits(run.slots).filter(is_copy).count() + self.spill.count(hash)
    }
}

impl Lines<'_> {
    #[inline(always)]
    pub(super) fn contains_on(&self, on: impl Tuning, hash: u64) -> bool {
        match probe(on, &self.sizes.layout, self.lines(), hash) {
            (found, true) => found,
            _ => enter_rarely!(on.cpu(), self.contains_anywhere(on, hash)),
        }
    }

    #[inline(always)]
    fn contains_anywhere(&self, on: impl Tuning, hash: u64) -> bool {
        let (shape, spot) = (self.sizes.layout.shape(on), self.sizes.layout.spot(on, hash));
        let line = &self.lines()[spot.line];
        let run = shape.bits(line).run(on.cpu(), spot.home);
        // Asking both is quicker than a branch between them.
        self.spill.contains(hash) | shape.find(on, line, run, spot.remainder).is_some()
    }

    /// Answers a stage and prefetches the next. Returns a bit for each answer that is not sure.
    #[inline(always)]
    fn probe_stage<On: Tuning>(
        &self,
        on: On,
        hashes: &[u64; STAGE],
        coming: Option<&[u64; STAGE]>,
        found: &mut [bool; STAGE],
    ) -> u64 {
        // Only AVX-512 counts bits in vectors.
        if On::BYTE && On::Cpu::STRIDE == 64 {
            return self.probe_across(
                on,
                on.cpu().words(),
                hashes,
                coming.unwrap_or(hashes),
                found,
            );
        }
        // Local copies stay in registers.
        let (layout, lines) = (self.sizes.layout, self.lines());
        let coming = coming.unwrap_or(hashes);
        !bits_where(
            STAGE,
            #[inline(always)]
            |i| {
                prefetch(lines.as_flattened(), layout.line(coming[i]) * LINE_LEN);
                let sure;
                (found[i], sure) = probe(on, &layout, lines, hashes[i]);
                sure
            },
        )
    }
}
