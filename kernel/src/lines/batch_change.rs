//! Inserting and removing a batch, a stage at a time.
//!
//! Removes put the spill's work aside, and prefetch for it. Inserts go in order, since they can fail.
//!
//! A change stores its whole line. A store whose address waits for a load holds up every later load, which
//! would make an insert several times slower.

use super::Lines;
use super::shape::Spot;
use super::spots::{STAGE, Stage};
use crate::arch::Cpu;
use crate::bits::set_bits;
use crate::{AnyWidth, Changes, Obstacle, Tuning, rarely};
use core::convert::Infallible;
use core::slice::IterMut;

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

    /// As [`Changes::insert_each_absent`], but it says how many hashes it has done.
    #[inline(always)]
    pub(super) fn insert_each_absent_on(
        &mut self,
        on: impl Tuning,
        hashes: &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> (usize, Result<(), Obstacle>) {
        self.prefetch_first(hashes);
        let (mut done, mut added) = (0, added.iter_mut());
        let stopped = self.sizes.layout.in_stages(
            on,
            hashes,
            #[inline(always)]
            |start, stage, coming| {
                let stages = [stage, coming.placed()];
                while done < start + STAGE {
                    done = start
                        + self.add_absent_to_lines(on, stages, done - start, limit, |i| {
                            added.next().into_iter().for_each(|slot| *slot = hashes[start + i]);
                        });
                    if done < start + STAGE {
                        let (spot, hash) = (stage.spot(done - start), hashes[done]);
                        self.insert_absent(on, (spot, hash), limit, &mut added)?;
                        done += 1;
                    }
                }
                Ok(())
            },
        );
        let mut outcome = stopped.map(drop);
        while outcome.is_ok() && done < hashes.len() {
            self.prefetch_ahead(hashes, done);
            let key = (self.sizes.layout.spot(on, hashes[done]), hashes[done]);
            outcome = self.insert_absent(on, key, limit, &mut added);
            done += usize::from(outcome.is_ok());
        }
        (done, outcome.or_else(|stop| stop.map_or(Ok(()), Err)))
    }

    /// Adds one hash unless it is there. It stops at an obstacle, or with none at the limit.
    #[inline(always)]
    fn insert_absent(
        &mut self,
        on: impl Tuning,
        (spot, hash): (Spot, u64),
        limit: usize,
        added: &mut IterMut<'_, u64>,
    ) -> Result<(), Option<Obstacle>> {
        if self.contains_at(on, spot, hash) {
            return Ok(());
        } else if self.len >= limit {
            return Err(None);
        }
        self.insert_on(on, spot, hash)?;
        added.next().into_iter().for_each(|slot| *slot = hash);
        Ok(())
    }

    /// Goes through a stage from number `next` on, and touches nothing but the lines. It tells `note` of
    /// each that it adds, and returns the number of the first that needs more: the spill, or the limit.
    #[inline(always)]
    fn add_absent_to_lines(
        &mut self,
        on: impl Tuning,
        [stage, coming]: [&Stage; 2],
        mut next: usize,
        limit: usize,
        mut note: impl FnMut(usize),
    ) -> usize {
        let (shape, bytes, mut len) =
            (self.sizes.layout.shape(on), self.plane.bytes_mut(), self.len);
        while next < STAGE {
            coming.prefetch(bytes, next);
            let (line, spot) = (stage.line_mut(bytes, next), stage.spot(next));
            let bits = shape.bits(line);
            if shape.is_full(bits) | (len >= limit) {
                break;
            } else if shape.find(on, line, bits.run(on.cpu(), spot.home), spot.remainder).is_none()
            {
                shape.add(on, line, bits, spot);
                len += 1;
                note(next);
            }
            next += 1;
        }
        self.len = len;
        next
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
