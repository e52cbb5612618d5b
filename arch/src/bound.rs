//! A function whose back end is chosen once, for calls so short that [`crate::dispatch!`] would
//! be a large part of their time.

use crate::Cpu;

/// A question about a subject and a hash, written once for every back end.
pub trait Question {
    /// What is asked.
    type Subject<'a>;

    /// The answer, in one of two variants. It must be `#[inline(always)]`.
    fn answer<const VARIANT: bool>(cpu: impl Cpu, subject: &Self::Subject<'_>, hash: u64) -> bool;
}

/// One variant of a [`Question`], compiled for a back end that this CPU can run.
pub struct Bound<Q: Question>(unsafe fn(&Q::Subject<'_>, u64) -> bool);

impl<Q: Question> Bound<Q> {
    /// # Safety
    ///
    /// `function` must be safe to call on this CPU.
    pub(crate) unsafe fn new(function: unsafe fn(&Q::Subject<'_>, u64) -> bool) -> Self {
        Bound(function)
    }

    /// The answer.
    #[inline(always)]
    pub fn ask(&self, subject: &Q::Subject<'_>, hash: u64) -> bool {
        // SAFETY: the caller of `new` promised it.
        unsafe { self.0(subject, hash) }
    }
}

impl<Q: Question> Clone for Bound<Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Question> Copy for Bound<Q> {}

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

        fn bind<Q: $crate::Question, const VARIANT: bool>(self) -> $crate::Bound<Q> {
            $(#[target_feature(enable = $features)])*
            unsafe fn entry<Q: $crate::Question, const VARIANT: bool, $($generics)*>(
                subject: &Q::Subject<'_>,
                hash: u64,
            ) -> bool {
                Q::answer::<VARIANT>($make, subject, hash)
            }
            // SAFETY: `self` exists only where detection found these features.
            unsafe { $crate::Bound::new(entry::<Q, VARIANT, $($arguments)*>) }
        }
    };
}

pub(crate) use entries;
