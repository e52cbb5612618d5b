//! A box and a shared owner whose allocation can fail. `Box::new` and `Arc::new` would abort.

use crate::OutOfMemory;
use alloc::alloc::{Layout, alloc};
use alloc::boxed::Box;

/// `Box::new`, with a failed allocation as an error.
pub fn try_box<T>(value: T) -> Result<Box<T>, OutOfMemory> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the size is not zero.
    let place = unsafe { alloc(Layout::new::<T>()) }.cast::<T>();
    if place.is_null() {
        return Err(OutOfMemory { bytes: size_of::<T>() as u64 });
    }
    // SAFETY: the global allocator gave this place for a `T`, as `Box` requires.
    unsafe {
        place.write(value);
        Ok(Box::from_raw(place))
    }
}

#[cfg(target_has_atomic = "ptr")]
pub(crate) use keeper::Keeper;

#[cfg(target_has_atomic = "ptr")]
mod keeper {
    use super::{Box, OutOfMemory, try_box};
    use core::panic::{RefUnwindSafe, UnwindSafe};
    use core::ptr::NonNull;
    use core::sync::atomic::{AtomicUsize, Ordering};

    struct Counted<T: ?Sized> {
        keepers: AtomicUsize,
        owner: T,
    }

    /// Keeps the owner of some bytes alive and in place, until the last clone is dropped.
    pub struct Keeper(NonNull<Counted<dyn Send + Sync>>);

    // Nothing can reach the owner through a keeper, so nobody can see it half changed.
    impl UnwindSafe for Keeper {}
    impl RefUnwindSafe for Keeper {}

    impl Keeper {
        /// A keeper of `owner`, and its bytes, which last as long as any clone does.
        pub fn new(
            owner: impl AsRef<[u8]> + Send + Sync + 'static,
        ) -> Result<(Keeper, NonNull<[u8]>), OutOfMemory> {
            let counted = try_box(Counted { keepers: AtomicUsize::new(1), owner })?;
            let counted = NonNull::from(Box::leak(counted));
            // Made first, so that a panic in `as_ref` frees the owner.
            let keeper = Keeper(counted);
            // SAFETY: `keeper` holds it. This is the only borrow of the owner until it is dropped.
            Ok((keeper, unsafe { counted.as_ref() }.owner.as_ref().into()))
        }

        #[inline]
        fn keepers(&self) -> &AtomicUsize {
            // SAFETY: it lives while there is a keeper.
            &unsafe { self.0.as_ref() }.keepers
        }
    }

    impl Clone for Keeper {
        #[inline]
        fn clone(&self) -> Self {
            // Only forgotten clones can count this far, and the count must not wrap round.
            let more = |keepers: usize| keepers.checked_add(1);
            let counted = self.keepers().fetch_update(Ordering::Relaxed, Ordering::Relaxed, more);
            counted.expect("too many clones of one view were forgotten");
            Keeper(self.0)
        }
    }

    impl Drop for Keeper {
        fn drop(&mut self) {
            // Every other keeper's reads of the bytes come before the last one frees them.
            if self.keepers().fetch_sub(1, Ordering::AcqRel) == 1 {
                // SAFETY: it came from a box, and this was its last keeper.
                drop(unsafe { Box::from_raw(self.0.as_ptr()) });
            }
        }
    }
}
