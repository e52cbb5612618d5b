//! What a back end provides. Every implementation gives the same answers as [`crate::Portable`].

use crate::words::{Word, Words};
use crate::{Bound, Question};

/// The largest [`Cpu::STRIDE`] of any back end.
pub const MAX_STRIDE: usize = 64;
/// How many slots from the home slot on a lookup compares, a byte each. A run seldom ends later,
/// and more would cost a cache line.
pub const LOOKUP_WINDOW: usize = 32;

/// The bytes of a cache line.
pub type Line = [u8; 64];
/// The bytes of a line that [`Cpu::open_byte`] and [`Cpu::close_byte`] move.
pub const LINE_BYTES: core::ops::Range<usize> = 7..58;

/// A word with its `count` lowest bits set; all of them from 64 up.
#[inline(always)]
pub const fn low_bits(count: u32) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// The primitives of one back end.
///
/// A `stride` argument must hold at least [`Self::STRIDE`] bytes, or the call panics; only that
/// many are used. Its bits are numbered from the lowest bit of its first byte. Other arguments
/// outside their stated range give a meaningless answer, but never undefined behaviour.
pub trait Cpu: Copy {
    /// How many bytes, or slots, one step covers: 32 or 64.
    const STRIDE: usize;

    /// Whether comparing a whole stride of bytes is cheaper than comparing one word.
    const VECTOR: bool;

    /// Calls `body` from a function that is compiled with this back end's instructions and is
    /// never inlined. Use it through [`enter!`](crate::enter).
    fn enter<R>(self, body: impl FnOnce() -> R) -> R;

    /// A variant of `Q`, compiled with this back end's instructions.
    fn bind<Q: Question, const VARIANT: bool>(self) -> Bound<Q>;

    /// Set bit number `rank` of `word`, alone, or 0 if there are too few. `rank` is below 64.
    fn select_bit(self, word: u64, rank: u32) -> u64;

    /// Zeros, in as many words as this back end works on at once.
    #[inline(always)]
    fn words(self) -> impl Words {
        Word(0, self)
    }

    /// Bit `i` is set if byte `i` equals `value`, for the first [`LOOKUP_WINDOW`] bytes.
    fn equal_bytes(self, bytes: &[u8], value: u8) -> u64;

    /// Bit `i` is set if byte `i` is below the next, for the first [`LOOKUP_WINDOW`] bytes.
    #[inline(always)]
    fn rising_bytes(self, bytes: &[u8]) -> u64 {
        let pairs = bytes[..=LOOKUP_WINDOW].windows(2);
        pairs.rfold(0, |rising, pair| rising << 1 | u64::from(pair[0] < pair[1]))
    }

    /// Bit `i` is set if byte `i` of the stride is below `value`.
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64;

    /// Byte `i` is the byte of `bytes` that byte `i` of `indices` names. Each index is below 8.
    #[inline(always)]
    fn pick_bytes(self, bytes: u64, indices: u64) -> u64 {
        let bytes = bytes.to_le_bytes();
        u64::from_le_bytes(indices.to_le_bytes().map(|index| bytes[usize::from(index % 8)]))
    }

    /// For `j` below [`Self::STRIDE`], bit `j` is set if `open` plus the bits of `opens` below `j`
    /// equals the bits of `closes` below `j`. `open` is below 128.
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64;

    /// [`Self::balanced_stride`] for all 64 positions. `open` is at most 64.
    #[inline(always)]
    fn balanced(self, opens: u64, closes: u64, open: u32) -> u64 {
        let low = self.balanced_stride(opens, closes, open);
        if Self::STRIDE == 64 {
            return low;
        }
        // More closes than opens wraps round; no valid table has that, and 127 never balances.
        let open = (open + (opens as u32).count_ones()).wrapping_sub((closes as u32).count_ones());
        low | self.balanced_stride(opens >> 32, closes >> 32, open.min(127)) << 32
    }

    /// Moves bits `from..to - width` of the stride up by `width`, and puts `value` in the opening.
    ///
    /// `width` is 1 to 63, `value` fits it, and the opening lies in the stride and below `to`, except
    /// that `to` may cut it short when `from` is 0. `to` is below 2^15 and may lie past the stride.
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64);

    /// Moves bytes `at..len - 1` of the stride up by one, and puts `value` in the opening. `at` is below
    /// `len`, which is at most [`Self::STRIDE`].
    #[inline(always)]
    fn insert_byte(self, stride: &mut [u8], at: u32, len: u32, value: u8) {
        self.insert_bits(stride, 8 * at, 8 * len, 8, value.into());
    }

    /// Bit `i` is set if byte `i` of the line equals `value`.
    #[inline(always)]
    fn equal_in_line(self, line: &Line, value: u8) -> u64 {
        self.equal_bytes(line, value) | self.equal_bytes(&line[32..], value) << 32
    }

    /// Bit `i` is set if byte `i` of the line is below `value`.
    #[inline(always)]
    fn lesser_in_line(self, line: &Line, value: u8) -> u64 {
        let low = self.lesser_bytes(line, value);
        if Self::STRIDE == 64 { low } else { low | self.lesser_bytes(&line[32..], value) << 32 }
    }

    /// The first `keep` bytes of `old`, and the rest of `new`. `keep` is from -32 to 63.
    #[inline(always)]
    fn splice(self, old: [u8; 32], new: [u8; 32], keep: i32) -> [u8; 32] {
        let mut words: [u64; 4] = bytemuck::cast(old);
        for (i, (word, new)) in words.iter_mut().zip(bytemuck::cast::<_, [u64; 4]>(new)).enumerate()
        {
            let kept = low_bits(8 * (keep - 8 * i as i32).max(0) as u32).to_le();
            *word = *word & kept | new & !kept;
        }
        bytemuck::cast(words)
    }

    /// Moves the [`LINE_BYTES`] from `at` on up by one, losing the last, and puts `value` at `at`.
    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        splice_line(self, line, at, -1);
        line[at as usize % 64] = value;
    }

    /// Moves the [`LINE_BYTES`] after `at` down by one, and clears the last.
    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        splice_line(self, line, at, 1);
        line[LINE_BYTES.end - 1] = 0;
    }

    /// Moves bits `from + width..to` of the stride down by `width`, and clears the opening below `to`.
    ///
    /// `above` holds the bits that follow the stride, and is zero from `to` on. `width` is 1 to 63,
    /// `from` is below 64 and below `to`, and `to` is below 2^15 and may lie past the stride.
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64);
}

/// Gives each of the [`LINE_BYTES`] from `at` on the value of the byte `offset` places after it. Two
/// pieces that overlap cover just those bytes, so the others need no mask.
#[inline(always)]
fn splice_line(cpu: impl Cpu, line: &mut Line, at: u32, offset: isize) {
    let (low, high) = (LINE_BYTES.start, LINE_BYTES.end - 32);
    let load = |start: usize| bytemuck::pod_read_unaligned(&line[start..start + 32]);
    let moved = |start: usize| load(start.wrapping_add_signed(offset));
    let first = cpu.splice(load(low), moved(low), at as i32 - low as i32);
    let second = cpu.splice(load(high), moved(high), at as i32 - high as i32);
    line[low..low + 32].copy_from_slice(&first);
    line[high..high + 32].copy_from_slice(&second);
}
