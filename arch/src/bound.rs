//! A function whose back end is chosen once, for calls so short that [`crate::dispatch!`] would
//! be a large part of their time.

use crate::Cpu;

/// A lookup of one hash, written once for every back end.
pub trait Lookup {
    /// What it is looked up in.
    type Table<'a>;

    /// The answer, compiled for remainders of a byte or of any width. It must be `#[inline(always)]`.
    fn answer<const BYTES: bool>(cpu: impl Cpu, table: &Self::Table<'_>, hash: u64) -> bool;
}

/// A [`Lookup`], compiled for one width and for a back end that this CPU can run.
pub struct Bound<Q: Lookup>(unsafe fn(&Q::Table<'_>, u64) -> bool);

impl<Q: Lookup> Bound<Q> {
    /// # Safety
    ///
    /// `function` must be safe to call on this CPU.
    pub(crate) unsafe fn new(function: unsafe fn(&Q::Table<'_>, u64) -> bool) -> Self {
        Bound(function)
    }

    /// The answer.
    #[inline(always)]
    pub fn ask(&self, table: &Q::Table<'_>, hash: u64) -> bool {
        // SAFETY: the caller of `new` promised it.
        unsafe { self.0(table, hash) }
    }
}

impl<Q: Lookup> Clone for Bound<Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Lookup> Copy for Bound<Q> {}

/// Implements [`Cpu::enter`] and [`Cpu::bind`] with these target features, for the token that
/// `$make` makes. Its generic parameters, if any, are in brackets.
macro_rules! entries {
    ($make:expr, [$($generics:tt)*] [$($arguments:tt)*] $(, $features:literal)*) => {
        #[inline(always)]
        fn enter<R>(self, body: impl FnOnce() -> R) -> R {
            #[inline(never)]
            $(#[target_feature(enable = $features)])*
            unsafe fn entry<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            // SAFETY: `self` exists only where detection found these features.
            unsafe { entry(body) }
        }

        fn bind<Q: $crate::Lookup, const BYTES: bool>(self) -> $crate::Bound<Q> {
            $(#[target_feature(enable = $features)])*
            unsafe fn entry<Q: $crate::Lookup, const BYTES: bool, $($generics)*>(
                table: &Q::Table<'_>,
                hash: u64,
            ) -> bool {
                Q::answer::<BYTES>($make, table, hash)
            }
            // SAFETY: `self` exists only where detection found these features.
            unsafe { $crate::Bound::new(entry::<Q, BYTES, $($arguments)*>) }
        }
    };
}

pub(crate) use entries;
