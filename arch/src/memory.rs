//! The bytes of a table: owned, borrowed or shared, on huge pages when large, and prefetched.
//!
//! Huge pages are asked for from 2 MiB up, which is that low because each shard of a shared filter has planes
//! of its own. Only whole pages inside a plane are advised, so it costs no memory.

use crate::Line;
use aligned_vec::{AVec, RuntimeAlign};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Range;
use core::ptr::NonNull;

const CACHE_LINE: usize = size_of::<Line>();
const HUGE_PAGE: usize = 2 << 20;
/// How many bytes [`Plane::ahead`] gives: the metadata of two blocks.
pub const AHEAD_BYTES: usize = 34;

/// An allocation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory {
    /// The size that was asked for.
    pub bytes: u64,
}

/// Bytes behind one pointer: owned, borrowed, or kept alive by an owner that planes share.
///
/// Unlike a `Cow`, it is read without a branch, so owned filters and views share their compiled
/// code. An owned plane is a `Plane<'static>`.
pub struct Plane<'a> {
    start: NonNull<u8>,
    len: usize,
    /// How many offsets have [`AHEAD_BYTES`] from there on.
    starts: usize,
    /// `len` if the bytes are owned, and otherwise 0.
    writable: usize,
    /// Only frees the bytes: all access goes through `start`.
    owner: Owner,
    borrow: PhantomData<&'a [u8]>,
}

/// How a copy gets its bytes: this gives a plane over the same ones, or `None` to have them copied.
///
/// It is [`Plane::lend`] for a view, [`Plane::share`] for a clone, or [`Plane::withhold`] for a copy
/// that owns everything.
pub type Reuse<'s, 'a, 'b> = fn(&'s Plane<'a>) -> Option<Plane<'b>>;

/// What keeps the bytes alive, unless they are borrowed.
struct Owner(ManuallyDrop<Option<Holder>>);

enum Holder {
    Sole(#[expect(dead_code, reason = "it is only dropped")] AVec<u8, RuntimeAlign>),
    #[cfg(target_has_atomic = "ptr")]
    Shared(crate::boxed::Keeper),
}

impl Owner {
    #[inline(always)]
    fn new(holder: Option<Holder>) -> Owner {
        Owner(ManuallyDrop::new(holder))
    }
}

/// The usual code for a drop is a call that is given the plane's address. That would keep every part
/// of a view in memory while it is opened, where this lets them stay in registers.
impl Drop for Owner {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn release(_: Holder) {}
        if let Some(holder) = self.0.take() {
            release(holder);
        }
    }
}

// SAFETY: a plane is a `Vec<u8>`, a `&[u8]`, or an `Arc` of something `Send` and `Sync`. Writing to
// it takes `&mut self`.
unsafe impl Send for Plane<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Plane<'_> {}

impl Plane<'static> {
    /// An owned plane of `len` bytes: `prefix`, cut short if need be, and then zeros.
    pub fn new(prefix: &[u8], len: u64) -> Result<Self, OutOfMemory> {
        let failed = OutOfMemory { bytes: len };
        // aligned-vec does not check that the size, rounded up to the alignment, fits `isize`.
        if len > (isize::MAX as usize - HUGE_PAGE) as u64 {
            return Err(failed);
        }
        let len = len as usize;
        let mut bytes = AVec::new(if len >= HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE });
        bytes.try_reserve_exact(len).map_err(|_| failed)?;
        let start = NonNull::new(bytes.as_mut_ptr()).ok_or(failed)?;
        advise_huge_pages(start, len - len % HUGE_PAGE);
        let copied = prefix.len().min(len);
        // SAFETY: the new allocation holds `len` bytes, and `prefix` at least `copied`.
        unsafe {
            start.as_ptr().copy_from_nonoverlapping(prefix.as_ptr(), copied);
            start.as_ptr().add(copied).write_bytes(0, len - copied);
        }
        let starts = len.saturating_sub(AHEAD_BYTES - 1);
        Ok(Plane {
            start,
            len,
            starts,
            writable: len,
            owner: Owner::new(Some(Holder::Sole(bytes))),
            borrow: PhantomData,
        })
    }

    /// A read-only plane over the bytes of `owner`, which lives as long as any part of the plane.
    #[cfg(target_has_atomic = "ptr")]
    pub fn shared(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, OutOfMemory> {
        let (keeper, bytes) = crate::boxed::Keeper::new(owner)?;
        Ok(Plane::read_only(bytes, Some(Holder::Shared(keeper))))
    }
}

impl<'a> Plane<'a> {
    /// A read-only plane over `bytes`, at any alignment.
    #[inline(always)]
    pub fn borrowed(bytes: &'a [u8]) -> Self {
        Plane::read_only(bytes.into(), None)
    }

    /// `holder` or `'a` must keep the bytes alive.
    #[inline(always)]
    fn read_only(bytes: NonNull<[u8]>, holder: Option<Holder>) -> Self {
        let (start, len) = (bytes.cast(), bytes.len());
        let starts = len.saturating_sub(AHEAD_BYTES - 1);
        Plane { start, len, starts, writable: 0, owner: Owner::new(holder), borrow: PhantomData }
    }

    /// Another plane over some of the same bytes, unless they are owned or too few.
    #[inline(always)]
    pub fn part(&self, range: Range<usize>) -> Option<Self> {
        let bytes = self.bytes().get(range)?.into();
        let holder = match &*self.owner.0 {
            None => None,
            Some(Holder::Sole(_)) => return None,
            #[cfg(target_has_atomic = "ptr")]
            Some(Holder::Shared(keeper)) => Some(Holder::Shared(keeper.clone())),
        };
        Some(Plane::read_only(bytes, holder))
    }

    /// Another plane over the same bytes, unless they are owned.
    pub fn share(&self) -> Option<Self> {
        self.part(0..self.len)
    }

    /// Another plane over the same bytes, which borrows this one.
    #[inline]
    pub fn lend(&self) -> Option<Plane<'_>> {
        Some(Plane::borrowed(self.bytes()))
    }

    /// No plane, so that the bytes are copied.
    pub fn withhold(&self) -> Option<Plane<'static>> {
        None
    }

    /// A copy of `bytes` that takes no more than they do.
    pub fn owned(bytes: &[u8]) -> Result<Plane<'static>, OutOfMemory> {
        Plane::new(bytes, bytes.len() as u64)
    }

    /// A plane with the same bytes, which are copied unless `reuse` gives them.
    #[inline]
    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Plane<'b>, OutOfMemory> {
        reuse(self).map_or_else(|| Plane::owned(self.bytes()), Ok)
    }

    /// The bytes.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `start` points to `len` initialised bytes that `owner` or `'a` keeps alive.
        unsafe { core::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// The bytes from `offset` on, unless there are too few. It takes one comparison, where slicing
    /// takes two and an addition.
    #[inline(always)]
    pub fn ahead(&self, offset: usize) -> Option<&[u8; AHEAD_BYTES]> {
        // SAFETY: below `starts`, the whole array lies in the bytes that `Self::bytes` gives.
        (offset < self.starts).then(|| unsafe { self.start.add(offset).cast().as_ref() })
    }

    /// The bytes if they are owned, and otherwise an empty slice.
    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: `writable` is 0 unless this plane alone owns that many initialised bytes.
        unsafe { core::slice::from_raw_parts_mut(self.start.as_ptr(), self.writable) }
    }

    /// The size of the allocation: 0 unless the bytes are owned.
    pub fn allocated(&self) -> usize {
        self.writable
    }
}

/// The line at `offset`. In a loop it takes one comparison, where an index takes a shift as well.
///
/// # Panics
///
/// If there are too few bytes.
#[inline(always)]
pub fn line_at(bytes: &[u8], offset: usize) -> &Line {
    assert!(offset < bytes.len().saturating_sub(CACHE_LINE - 1));
    // SAFETY: the whole line lies in `bytes`.
    unsafe { &*bytes.as_ptr().add(offset).cast() }
}

/// [`line_at`], to change.
#[inline(always)]
pub fn line_at_mut(bytes: &mut [u8], offset: usize) -> &mut Line {
    assert!(offset < bytes.len().saturating_sub(CACHE_LINE - 1));
    // SAFETY: the whole line lies in `bytes`.
    unsafe { &mut *bytes.as_mut_ptr().add(offset).cast() }
}

/// Asks for huge pages under the part of `items` that is not yet written, if it is large.
pub fn advise_spare<T>(items: &mut Vec<T>) {
    let spare = items.spare_capacity_mut();
    let (len, start) = (size_of_val(spare), NonNull::from(spare).cast::<u8>());
    let skipped = start.addr().get().wrapping_neg() % HUGE_PAGE;
    if let Some(len) = len.checked_sub(skipped) {
        // SAFETY: the spare capacity holds at least `skipped` bytes.
        advise_huge_pages(unsafe { start.add(skipped) }, len - len % HUGE_PAGE);
    }
}

/// Asks for huge pages, which Linux in its `madvise` mode gives only if asked before first touch.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
fn advise_huge_pages(start: NonNull<u8>, len: usize) {
    use core::ffi::{c_int, c_void};
    // The libc crate would take longer to build than all of this one. With `std`, the C library is
    // linked anyway, and this number is the same on every Linux that Rust supports.
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, len: usize, advice: c_int) -> c_int;
    }
    if len > 0 {
        // SAFETY: the range lies in one allocation of ours, and the advice changes no contents.
        // A refusal costs only speed.
        unsafe { madvise(start.as_ptr().cast(), len, MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
fn advise_huge_pages(_: NonNull<u8>, _: usize) {}

/// Starts loading the cache line of item number `offset`, which need not lie inside `items`.
#[inline(always)]
pub fn prefetch<T>(items: &[T], offset: usize) {
    let address = items.as_ptr().wrapping_add(offset);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: the target has SSE, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: PRFM is in the base instruction set, and never faults.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    let _ = address;
}
