//! Working out where a stage of hashes belongs, all together and a stage ahead.
//!
//! [`Layout::spot`] takes two multiplications of 64 bits, and the prefetch before it a third. Vectors
//! multiply only 32 bits by 32, but for several hashes at once, so here the same products are made as
//! on paper, from digits of 32 bits. The loop is plain, and the compiler turns it into the vectors of
//! whichever back end it is inlined into.

use super::shape::{LINE_LEN, Layout, Shape, Spot};
use crate::Width;
use crate::arch::{Line, line_at, line_at_mut, prefetch};

/// How many hashes go through the steps together: enough work to cover a miss to memory.
pub(super) const STAGE: usize = 64;

/// So many bytes of lines may fit the caches. Lookups in more wait for memory, which they must not
/// leave idle by any long step that prefetches nothing.
pub(super) const CACHED: usize = 32 << 20;
/// How many hashes a lookup in such a large table places at a time.
const GROUP: usize = 16;

/// The spots of a stage's hashes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Stage {
    /// The first byte of each one's line.
    offsets: [u64; STAGE],
    pub homes: [u64; STAGE],
    remainders: [u64; STAGE],
}

impl Stage {
    /// The spot of its hash number `i`.
    #[inline(always)]
    pub fn spot(&self, i: usize) -> Spot {
        let (Stage { offsets, homes, remainders }, i) = (self, i % STAGE);
        Spot { line: offsets[i] as usize / LINE_LEN, home: homes[i], remainder: remainders[i] }
    }

    /// The line of that spot, in the `bytes` of them all.
    #[inline(always)]
    pub fn line<'b>(&self, bytes: &'b [u8], i: usize) -> &'b Line {
        line_at(bytes, self.offsets[i % STAGE] as usize)
    }

    #[inline(always)]
    pub fn line_mut<'b>(&self, bytes: &'b mut [u8], i: usize) -> &'b mut Line {
        line_at_mut(bytes, self.offsets[i % STAGE] as usize)
    }

    /// Starts loading that line.
    #[inline(always)]
    pub fn prefetch(&self, bytes: &[u8], i: usize) {
        prefetch(bytes, self.offsets[i] as usize);
    }
}

/// The next stage, which the work on this one must place through one of these two calls.
pub(super) struct Coming<'s, W> {
    layout: &'s Layout,
    width: W,
    hashes: &'s [u64; STAGE],
    stage: &'s mut Stage,
}

impl<'s, W: Width> Coming<'s, W> {
    /// Places it all at once.
    #[inline(always)]
    pub fn placed(mut self) -> &'s Stage {
        self.place::<STAGE>(0);
        self.stage
    }

    /// Places it and prefetches its lines, between calls of `turn` with the number of each key of the
    /// present stage.
    #[inline(always)]
    pub fn during(mut self, bytes: &[u8], mut turn: impl FnMut(usize)) {
        if bytes.len() <= CACHED {
            self.place::<STAGE>(0);
        }
        for group in (0..STAGE).step_by(GROUP) {
            if bytes.len() > CACHED {
                self.place::<GROUP>(group);
            }
            // The compiler unrolls the inner loop.
            for first in (group..group + GROUP).step_by(4) {
                for i in first..first + 4 {
                    self.stage.prefetch(bytes, i);
                    turn(i);
                }
            }
        }
    }

    /// [`Layout::spot`] for `LEN` hashes.
    #[inline(always)]
    fn place<const LEN: usize>(&mut self, first: usize) {
        // Up to millions of keys a fingerprint is one digit, and half of the work falls away.
        match digits(self.layout.geometry.fingerprint_mask()) {
            [0, high] => self.place_under::<LEN>([0, high], first),
            mask => self.place_under::<LEN>(mask, first),
        }
    }

    #[inline(always)]
    fn place_under<const LEN: usize>(&mut self, mask: [u64; 2], first: usize) {
        let Shape { homes, lanes, .. } = self.layout.shape(self.width);
        let (lines, homes) = (u64::from(self.layout.lines() as u32), u64::from(homes));
        for i in first..first + LEN {
            let [low, high] = digits(self.hashes[i]);
            let [last, carry] = digits((low & mask[0]) * lines);
            let [fraction, line] = digits((high & mask[1]) * lines + carry);
            let [rest, home] = digits(fraction * homes + ((last * homes) >> 32));
            (self.stage.offsets[i], self.stage.homes[i]) =
                (line * LINE_LEN as u64, 1 << (home % 64));
            self.stage.remainders[i] = rest.wrapping_shr(32u32.wrapping_sub(lanes.bits));
        }
    }
}

#[inline(always)]
fn digits(word: u64) -> [u64; 2] {
    [word as u32 as u64, word >> 32]
}

impl Layout {
    /// Passes each whole stage of `hashes` to `work`, with the number of its first, and says how many
    /// hashes those had. They have none if the number of lines or a remainder is longer than a digit.
    #[inline(always)]
    pub(super) fn in_stages<W: Width, E>(
        self,
        width: W,
        hashes: &[u64],
        mut work: impl FnMut(usize, &Stage, Coming<'_, W>) -> Result<(), E>,
    ) -> Result<usize, E> {
        // This asks whether the lines fit a digit by way of the homes. Asked directly, the compiler
        // drops the cast in `place_under`, and then multiplies by two digits.
        let Shape { homes, lanes, .. } = self.shape(width);
        let fits = self.geometry.slots() as u64 >> 32 < homes.into() && lanes.bits <= 32;
        let (true, Some(first), Some(last)) = (fits, hashes.first_chunk(), hashes.last_chunk())
        else {
            return Ok(0);
        };
        let mut both =
            [Stage { offsets: [0; STAGE], homes: [0; STAGE], remainders: [0; STAGE] }; 2];
        let ([mut now, mut next], layout) = (both.each_mut(), &self);
        Coming { layout, width, hashes: first, stage: now }.placed();
        let len = hashes.len() / STAGE * STAGE;
        for start in (0..len).step_by(STAGE) {
            // Any hashes after the last stage are prefetched too.
            let hashes = hashes[start + STAGE..].first_chunk().unwrap_or(last);
            work(start, now, Coming { layout, width, hashes, stage: next })?;
            (now, next) = (next, now);
        }
        Ok(len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AnyWidth;

    /// No table this large is ever made in a test.
    #[test]
    fn stages_place_hashes_as_one_lookup_does() {
        let mut hash = 1u64;
        let mut hashes: [u64; 3 * STAGE + 9] = core::array::from_fn(|_| {
            hash = hash.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
            hash
        });
        hashes[..2].copy_from_slice(&[0, u64::MAX]);
        let all = [1, 3, 10_633, (1 << 24) + 1, u32::MAX.into(), 1u64 << 32];
        for lines in all.into_iter().take(if usize::BITS == 64 { 6 } else { 4 }) {
            for bits in [8, 11, 31, 32, 33] {
                let shape =
                    if bits == 8 { Shape::BYTE } else { Shape::new(bits, 440 / bits).unwrap() };
                let longest = ((lines * u64::from(shape.homes)).ilog2() + bits).min(64);
                let Some(layout) =
                    lines.try_into().ok().and_then(|lines| Layout::new(lines, shape, longest))
                else {
                    panic!("no layout has {lines} lines of {bits} bits");
                };
                let staged = layout.in_stages(AnyWidth, &hashes, |start, stage, coming| {
                    coming.placed();
                    let agrees = |i| stage.spot(i) == layout.spot(AnyWidth, hashes[start + i]);
                    if (0..STAGE).all(agrees) { Ok(()) } else { Err((lines, bits)) }
                });
                assert_eq!(staged, Ok(if lines >> 32 == 0 && bits <= 32 { 3 * STAGE } else { 0 }));
            }
        }
    }
}
