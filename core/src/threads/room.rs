//! The room that a shared filter has left: its maximum capacity, less its keys.
//!
//! One counter would be written by every insert and remove, so the room lies in several *purses*.
//! A remove puts one into its thread's purse, and an insert takes one from there, or from another if
//! that is empty. So a thread that evicts and admits at capacity touches no other thread's purse.
//!
//! Room moves only while the key that it is for is locked, and that is the moment at which the change
//! takes effect. So an insert is refused only if all the purses were empty at one moment.

use super::{Alone, AtomicUsize, thread_number, wait};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use rsqf_kernel::{OutOfMemory, with_room};

/// Its counters only rise, wrapping round. That lets a reader of them all tell that none has moved.
#[derive(Default)]
struct Purse {
    given: AtomicUsize,
    taken: AtomicUsize,
    /// How many loans its threads have started, and how many they have ended.
    opened: AtomicUsize,
    closed: AtomicUsize,
    /// The purse that its threads last took from when this one was empty.
    lender: AtomicUsize,
}

impl Purse {
    fn left(&self) -> usize {
        let taken = self.taken.load(SeqCst);
        self.given.load(SeqCst).wrapping_sub(taken)
    }

    /// Takes up to `wanted`, and says how much.
    #[inline(always)]
    fn take(&self, wanted: usize) -> usize {
        let mut taken = self.taken.load(SeqCst);
        loop {
            let got = self.given.load(SeqCst).wrapping_sub(taken).min(wanted);
            if got == 0 {
                return 0;
            }
            match self.taken.compare_exchange(taken, taken.wrapping_add(got), SeqCst, SeqCst) {
                Ok(_) => return got,
                Err(now) => taken = now,
            }
        }
    }
}

pub struct Room {
    /// Their number is a power of two.
    purses: Vec<Alone<Purse>>,
}

/// Room that a batch has taken without knowing how much it will use. The rest goes back on drop.
pub struct Loan<'r> {
    purse: &'r Purse,
    pub left: usize,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if self.left > 0 {
            self.purse.given.fetch_add(self.left, SeqCst);
        }
        self.purse.closed.fetch_add(1, SeqCst);
    }
}

impl Room {
    /// Room for `keys`, in about so many purses.
    #[inline]
    pub fn new(keys: usize, purses: usize) -> Result<Room, OutOfMemory> {
        let count = purses.next_power_of_two();
        let mut room = Room { purses: with_room(count)? };
        room.purses.resize_with(count, Alone::default);
        room.reset(keys);
        Ok(room)
    }

    #[inline(always)]
    fn purse(&self, number: usize) -> &Purse {
        &self.purses[number & (self.purses.len() - 1)].0
    }

    fn all(&self) -> impl Iterator<Item = &Purse> {
        self.purses.iter().map(|purse| &purse.0)
    }

    fn sum(&self, counter: impl Fn(&Purse) -> &AtomicUsize) -> usize {
        self.all().fold(0, |sum, purse| sum.wrapping_add(counter(purse).load(SeqCst)))
    }

    /// Gives back the room of so many keys.
    #[inline(always)]
    pub fn give(&self, keys: usize) {
        self.purse(thread_number()).given.fetch_add(keys, SeqCst);
    }

    /// Takes the room for one key, unless there is none.
    #[inline(always)]
    pub fn take(&self) -> bool {
        let own = self.purse(thread_number());
        self.take_nearby(own, 1) == 1 || self.take_anywhere(own)
    }

    #[inline(always)]
    fn take_nearby(&self, own: &Purse, wanted: usize) -> usize {
        match own.take(wanted) {
            0 => self.purse(own.lender.load(Relaxed)).take(wanted),
            got => got,
        }
    }

    #[cold]
    #[inline(never)]
    fn take_anywhere(&self, own: &Purse) -> bool {
        while self.find(own) {
            if self.take_nearby(own, 1) == 1 {
                return true;
            }
        }
        false
    }

    /// Whether there is room for a key. Another thread may take it first.
    pub fn has_any(&self) -> bool {
        let own = self.purse(thread_number());
        own.left() > 0 || self.purse(own.lender.load(Relaxed)).left() > 0 || self.find(own)
    }

    /// Takes from 1 to `wanted`, unless there is none. Its holder must not wait for anything, since
    /// those who find no room wait for it.
    pub fn lend(&self, wanted: usize) -> Option<Loan<'_>> {
        let purse = self.purse(thread_number());
        while self.has_any() {
            let mut loan = Self::open(purse);
            loan.left = self.take_nearby(purse, wanted);
            if loan.left > 0 {
                return Some(loan);
            }
        }
        None
    }

    fn open(purse: &Purse) -> Loan<'_> {
        purse.opened.fetch_add(1, SeqCst);
        Loan { purse, left: 0 }
    }

    /// Makes the fullest purse the lender of `own`. It fails only if at one moment all were empty, and
    /// no loan could still bring any back.
    #[cold]
    fn find(&self, own: &Purse) -> bool {
        let mut tries = 0;
        loop {
            // What has gone out is read before what has come in. So if they are equal, then between the
            // two readings no more had come in than had gone out.
            let out = self.sum(|purse| &purse.taken).wrapping_add(self.sum(|purse| &purse.closed));
            if self.sum(|purse| &purse.given).wrapping_add(self.sum(|purse| &purse.opened)) == out {
                return false;
            }
            if let Some((1.., number)) = self.all().map(Purse::left).zip(0..).max() {
                own.lender.store(number, Relaxed);
                return true;
            }
            wait(&mut tries);
        }
    }

    /// The room at one moment, unless it changed while it was counted.
    pub fn left(&self) -> Option<usize> {
        let count = || [self.sum(|purse| &purse.taken), self.sum(|purse| &purse.given)];
        let (closed, [taken, given]) = (self.sum(|purse| &purse.closed), count());
        let is_still = count() == [taken, given] && self.sum(|purse| &purse.opened) == closed;
        is_still.then_some(given.wrapping_sub(taken))
    }

    /// Makes it the room for `keys`. No other thread may be changing the filter.
    pub fn reset(&self, keys: usize) {
        // A loan is what tells `left` that the sum cannot be trusted.
        let _loan = Self::open(self.purse(0));
        for (purse, number) in self.all().zip(0..) {
            purse.take(usize::MAX);
            purse.given.fetch_add((keys + number) / self.purses.len(), SeqCst);
        }
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Alone<Purse>>() * self.purses.capacity()
    }
}
