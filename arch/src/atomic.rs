//! Lines that many threads read and write at once, a word at a time.

use crate::{Cpu, Line, Plane};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A [`Line`] in eight atomic words. Every access is relaxed, so the words of one load may be from
/// different stores.
#[repr(align(64))]
#[derive(Default)]
pub struct AtomicLine(pub(crate) [AtomicU64; 8]);

impl AtomicLine {
    /// The little-endian word of this number, which wraps round.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        u64::from_le(self.0[index % 8].load(Relaxed))
    }

    /// All its bytes.
    #[inline(always)]
    pub fn load(&self, cpu: impl Cpu) -> Line {
        cpu.load_line(self)
    }

    /// Overwrites them.
    #[inline(always)]
    pub fn store(&self, cpu: impl Cpu, line: &Line) {
        cpu.store_line(self, line);
    }
}

/// The bytes of an owned [`Plane`], with its alignment and its huge pages, as atomic words.
pub struct AtomicLines {
    lines: NonNull<[AtomicLine]>,
    /// Only frees the bytes.
    _plane: Plane<'static>,
}

// SAFETY: it is a `Box<[AtomicLine]>`.
unsafe impl Send for AtomicLines {}
// SAFETY: as for `Send`.
unsafe impl Sync for AtomicLines {}

impl AtomicLines {
    /// The whole lines of `plane`: none, unless it owns them.
    pub fn new(mut plane: Plane<'static>) -> AtomicLines {
        // SAFETY: any bytes are valid atomic words, and these are ours alone.
        let (before, lines, _) = unsafe { plane.bytes_mut().align_to_mut::<AtomicLine>() };
        assert!(before.is_empty() && size_of::<AtomicLine>() == size_of::<Line>());
        AtomicLines { lines: lines.into(), _plane: plane }
    }

    /// The lines.
    #[inline(always)]
    pub fn all(&self) -> &[AtomicLine] {
        // SAFETY: the plane keeps them alive and in place, and nothing else reaches them.
        unsafe { self.lines.as_ref() }
    }
}
