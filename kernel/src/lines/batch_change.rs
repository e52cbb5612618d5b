//! Inserting and removing a batch, a stage at a time.

use super::Lines;
use super::shape::Spot;
use super::spots::{STAGE, Stage};
use crate::arch::Cpu;
use crate::bits::set_bits;
use crate::{AnyWidth, Changes, Obstacle, Tuning, rarely};
use core::convert::Infallible;

impl Lines<'_> {
    #[inline(always)]
    pub(super) fn insert_each_on(
        &mut self,
        on: impl Tuning,
        hashes: &[u64],
    ) -> Result<(), Obstacle> {
        self.prefetch_first(hashes);
        let staged = self.sizes.layout.in_stages(
            on,
            hashes,
            #[inline(always)]
            |start, stage, coming| {
                self.insert_stage(on, [stage, coming.placed()], &hashes[start..])
            },
        )?;
        for (i, &hash) in hashes.iter().enumerate().skip(staged) {
            self.prefetch_ahead(hashes, i);
            self.insert_on(on, self.sizes.layout.spot(on, hash), hash)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn remove_each_on(&mut self, on: impl Tuning, hashes: &[u64]) {
        self.prefetch_first(hashes);
        let Ok(staged) = self.sizes.layout.in_stages::<_, Infallible>(
            on,
            hashes,
            #[inline(always)]
            |start, stage, coming| {
                self.remove_stage(on, [stage, coming.placed()], &hashes[start..]);
                Ok(())
            },
        );
        for (i, &hash) in hashes.iter().enumerate().skip(staged) {
            self.prefetch_ahead(hashes, i);
            self.remove_on(on, self.sizes.layout.spot(on, hash), hash);
        }
    }

    /// Passes the number and the spot of each hash to `change`, in order, with its line prefetched.
    #[inline(always)]
    pub(super) fn in_turn<E>(
        &mut self,
        on: impl Tuning,
        hashes: &[u64],
        mut change: impl FnMut(&mut Self, usize, Spot) -> Result<(), E>,
    ) -> Result<(), E> {
        self.prefetch_first(hashes);
        let staged = self.sizes.layout.in_stages(
            on,
            hashes,
            #[inline(always)]
            |start, stage, coming| {
                let coming = coming.placed();
                for i in 0..STAGE {
                    coming.prefetch(self.plane.bytes(), i);
                    change(self, start + i, stage.spot(i))?;
                }
                Ok(())
            },
        )?;
        for (i, &hash) in hashes.iter().enumerate().skip(staged) {
            self.prefetch_ahead(hashes, i);
            change(self, i, self.sizes.layout.spot(on, hash))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn insert_stage(
        &mut self,
        on: impl Tuning,
        [stage, coming]: [&Stage; 2],
        hashes: &[u64],
    ) -> Result<(), Obstacle> {
        let (shape, mut next) = (self.sizes.layout.shape(on), 0);
        loop {
            // Until a line is full, the loop touches nothing but the lines.
            let (bytes, start) = (self.plane.bytes_mut(), next);
            while next < STAGE {
                coming.prefetch(bytes, next);
                if !shape.try_add(on, stage.line_mut(bytes, next), stage.spot(next)) {
                    break;
                }
                next += 1;
            }
            self.len += next - start;
            if next >= STAGE {
                return Ok(());
            }
            self.insert_rarely(on, hashes[next])?;
            next += 1;
        }
    }

    /// Removes give the same in any order. So this first takes what it can from the lines, with no
    /// branch on whether each is full, and then does all that needs the spill.
    #[inline(always)]
    fn remove_stage(&mut self, on: impl Tuning, [stage, coming]: [&Stage; 2], hashes: &[u64]) {
        let (shape, bytes) = (self.sizes.layout.shape(on), self.plane.bytes_mut());
        let (mut was_full, mut missed) = ([0; STAGE], 0u64);
        for (i, was_full) in was_full.iter_mut().enumerate() {
            coming.prefetch(bytes, i);
            let line = stage.line_mut(bytes, i);
            *was_full = shape.is_full(shape.bits(line)).into();
            if !shape.take(on, line, stage.spot(i)) {
                rarely();
                missed |= 1 << i;
            }
        }
        self.len -= missed.count_zeros() as usize;
        let was_full = on.cpu().equal_in_line(&was_full, 1);
        set_bits(was_full).for_each(|i| self.spill.table().prefetch(AnyWidth, hashes[i]));
        for i in set_bits(missed) {
            // An earlier key of the stage may have left the line with room, so that tells nothing.
            if shape.bits(stage.line(self.plane.bytes(), i)).ends_by(stage.spot(i).home) {
                self.len -= usize::from(self.spill.remove(hashes[i]));
            }
        }
        for i in set_bits(was_full & !missed) {
            let number = stage.spot(i).line;
            let (line, mut spill) = self.with_spill(number);
            spill.layout.refill(on, (number, line), &mut spill, hashes[i]);
        }
    }
}
