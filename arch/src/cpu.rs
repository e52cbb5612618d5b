//! What a back end provides. Every implementation gives the same answers as [`crate::Portable`].

use crate::words::{Word, Words};
use crate::{Bound, Lookup};

/// The largest [`Cpu::STRIDE`] of any back end.
pub const MAX_STRIDE: usize = 64;
/// How many slots from the home slot on a lookup compares, a byte each. A run seldom ends later,
/// and more would cost a cache line.
pub const LOOKUP_WINDOW: usize = 32;

/// The bytes of a cache line.
pub type Line = [u8; 64];

/// A line in which each byte has its own number.
#[allow(dead_code, reason = "only vector back ends use it")]
pub(crate) const BYTE_NUMBERS: Line = {
    let (mut line, mut i) = ([0; 64], 0);
    while i < 64 {
        (line[i], i) = (i as u8, i + 1);
    }
    line
};

/// A word with its `count` lowest bits set; all of them from 64 up.
#[inline(always)]
pub const fn low_bits(count: u32) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// [`Cpu::select_like`] by a count and a select.
#[inline(always)]
pub(crate) fn select_by_rank(cpu: impl Cpu, word: u64, ranked: u64, bit: u64) -> u64 {
    let selected = cpu.select_bit(word, (ranked & bit.wrapping_sub(1)).count_ones());
    selected & u64::from(ranked & bit != 0).wrapping_neg()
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

    /// Whether comparing a whole line is cheaper than comparing its halves.
    const WHOLE_LINES: bool = Self::STRIDE == 64;

    /// Whether so few CPUs get this back end that one copy of an algorithm must serve every width.
    #[inline(always)]
    fn is_seldom_chosen(self) -> bool {
        false
    }

    /// The back end of its [`Family`](crate::Family).
    #[inline(always)]
    fn family(self) -> impl Cpu {
        self
    }

    /// Calls `body` from a function that is compiled with this back end's instructions and is
    /// never inlined. Use it through [`enter!`](crate::enter).
    fn enter<R>(self, body: impl FnOnce() -> R) -> R;

    /// The lookup `Q`, compiled with this back end's instructions.
    fn bind<Q: Lookup, const BYTES: bool>(self) -> Bound<Q>;

    /// Set bit number `rank` of `word`, alone, or 0 if there are too few. `rank` is below 64.
    fn select_bit(self, word: u64, rank: u32) -> u64;

    /// The set bit of `word` that has the rank of the single `bit` in `ranked`, alone. It is 0 if
    /// `ranked` lacks that bit, or there are too few.
    #[inline(always)]
    fn select_like(self, word: u64, ranked: u64, bit: u64) -> u64 {
        select_by_rank(self, word, ranked, bit)
    }

    /// Zeros, in as many words as this back end works on at once.
    #[inline(always)]
    fn words(self) -> impl Words {
        Word(0, self)
    }

    /// Bit `i` is set if byte `i` equals `value`, for the first [`LOOKUP_WINDOW`] bytes.
    fn equal_bytes(self, bytes: &[u8], value: u8) -> u64;

    /// Whether [`Self::equal_bytes`] finds `value` in either.
    #[inline(always)]
    fn any_equal(self, [first, second]: [&[u8]; 2], value: u8) -> bool {
        self.equal_bytes(first, value) | self.equal_bytes(second, value) != 0
    }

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

    /// Moves bits `from + width..to` of the stride down by `width`, and clears the opening below `to`.
    ///
    /// `above` holds the bits that follow the stride, and is zero from `to` on. `width` is 1 to 63,
    /// `from` is below 64 and below `to`, and `to` is below 2^15 and may lie past the stride.
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64);

    /// Starts loading the cache line of `item`, which other threads may have, in order to write it.
    #[inline(always)]
    fn prefetch_to_write<T>(self, item: &T) {
        crate::prefetch(core::slice::from_ref(item), 0);
    }

    /// [`AtomicLine::load`](crate::AtomicLine::load).
    #[cfg(target_has_atomic = "64")]
    #[inline(always)]
    fn load_line(self, words: &crate::AtomicLine) -> Line {
        let mut line = [0; 64];
        for (index, bytes) in line.as_chunks_mut().0.iter_mut().enumerate() {
            *bytes = words.word(index).to_le_bytes();
        }
        line
    }

    /// [`AtomicLine::store`](crate::AtomicLine::store).
    #[cfg(target_has_atomic = "64")]
    #[inline(always)]
    fn store_line(self, words: &crate::AtomicLine, line: &Line) {
        for (word, &bytes) in words.0.iter().zip(line.as_chunks().0) {
            word.store(u64::from_ne_bytes(bytes), core::sync::atomic::Ordering::Relaxed);
        }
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

    /// Moves the line's bits from `from` on up by `width`, and puts `value` in the opening. `width` is
    /// 1 to 63, `value` fits it, and the opening lies in the line.
    ///
    /// This and the next three store the whole line. A store whose address had to wait for the line
    /// would hold up every later load.
    #[inline(always)]
    fn open_bits(self, line: &mut Line, from: u32, width: u32, value: u64) {
        let (width, placed) = (width % 64, u128::from(value) << (from % 64));
        let mut carried = 0;
        for (i, word) in (0..).zip(line.as_chunks_mut::<8>().0) {
            let old = u64::from_le_bytes(*word);
            let moving = old & !low_bits(from.saturating_sub(64 * i));
            let placed = if i == from / 64 { placed } else { 0 };
            *word = (old ^ moving | moving << width | carried | placed as u64).to_le_bytes();
            carried = moving.wrapping_shr(width.wrapping_neg()) | (placed >> 64) as u64;
        }
    }

    /// Moves the line's bits `from + width..to` down by `width`, and clears all from there on. `width`
    /// is 1 to 63, and `to` is from 448 to 512 and at least `from + width`.
    #[inline(always)]
    fn close_bits(self, line: &mut Line, from: u32, to: u32, width: u32) {
        let (width, mut above) = (width % 64, 0u64);
        for (i, word) in (0..8).zip(line.as_chunks_mut::<8>().0).rev() {
            let inside = if i == 7 { low_bits(to.wrapping_sub(448)) } else { u64::MAX };
            let old = u64::from_le_bytes(*word) & inside;
            let moved = old >> width | above.wrapping_shl(width.wrapping_neg());
            let staying = low_bits(from.saturating_sub(64 * i));
            (*word, above) = ((old & staying | moved & !staying).to_le_bytes(), old);
        }
    }

    /// Moves the line's bytes from `at` on up by one, and puts `value` at `at`.
    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        self.open_bits(line, 8 * at, 8, value.into());
    }

    /// Moves the line's bytes after `at` down by one, and clears the last.
    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        self.close_bits(line, 8 * at, 512, 8);
    }
}
