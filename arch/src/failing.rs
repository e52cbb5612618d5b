//! An allocator that fails when told to, for tests. It is here because it needs `unsafe`.

extern crate std;

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use std::alloc::System;

std::thread_local! {
    /// The calls that this thread makes until one fails, that one included. 0 is never.
    static COUNTDOWN: Cell<usize> = const { Cell::new(0) };
}

/// The system's allocator, but for the call that [`with_failure`] names.
pub struct Failing;

// SAFETY: it passes each call on, or reports a failure as any allocator may. `realloc` and
// `alloc_zeroed` go through these two.
unsafe impl GlobalAlloc for Failing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match COUNTDOWN.replace(COUNTDOWN.get().saturating_sub(1)) {
            1 => core::ptr::null_mut(),
            // SAFETY: the caller's promise.
            _ => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, place: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise, and it came from the system.
        unsafe { System.dealloc(place, layout) }
    }
}

/// Runs `work`, whose allocation number `nth` on this thread fails, counting from 1. Also says
/// whether it made that many.
pub fn with_failure<T>(nth: usize, work: impl FnOnce() -> T) -> (T, bool) {
    COUNTDOWN.set(nth);
    (work(), COUNTDOWN.replace(0) == 0)
}
