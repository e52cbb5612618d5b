//! Lines in atomic words, which a reader checks by a version and does not lock.
//!
//! A *stripe* is a range of the lines, with one word that is both its lock and its version. A writer
//! takes the lock, and raises the version as it lets go. A reader loads the word before and after it
//! reads, and trusts what it has read only if both are the same and unlocked. This is a seqlock, with
//! the fences of Boehm's "Can seqlocks get along with programming language memory models?" (2012).
//!
//! A snapshot marks every stripe as owed, and a writer saves a copy of one before it changes it, as
//! for the tables in `locks`.

use super::{
    AtomicLine, AtomicLines, AtomicU64, MOST_STRIPES, Mutex, MutexGuard, fence, lock, wait,
};
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use rsqf_kernel::arch::{Cpu, Line, Portable, prefetch, try_box};
use rsqf_kernel::{OutOfMemory, try_reserve, with_room};

const LOCKED: u64 = 1;
const OWED: u64 = 2;
/// What a change adds to a version. It never wraps round.
const CHANGE: u64 = 4;

type Saved = Vec<(usize, Vec<Line>)>;

pub struct Stripes {
    lines: AtomicLines,
    /// So many that an index needs no check. The last may have no lines.
    versions: Box<[AtomicU64; MOST_STRIPES]>,
    /// A stripe has two to this power lines.
    shift: u32,
    /// Held by the one snapshot that there is.
    turn: Mutex<()>,
    /// The copies for it, each with its stripe's number. Locked before any stripe.
    saved: Mutex<Saved>,
}

/// Takes a lock, and gives the version that it had.
#[inline(always)]
fn acquire(version: &AtomicU64) -> u64 {
    #[cold]
    #[inline(never)]
    fn after_waiting(version: &AtomicU64) {
        let mut tries = 0;
        while version.load(Relaxed) & LOCKED != 0 || version.fetch_or(LOCKED, Acquire) & LOCKED != 0
        {
            wait(&mut tries);
        }
    }
    // With only that bit tested, x86 has one instruction for this.
    if version.fetch_or(LOCKED, Acquire) & LOCKED != 0 {
        after_waiting(version);
    }
    version.load(Relaxed) & !LOCKED
}

/// A line whose stripe is locked for a change, until this is dropped.
pub struct Held<'s> {
    words: &'s AtomicLine,
    version: &'s AtomicU64,
    next: u64,
}

impl Held<'_> {
    #[inline(always)]
    pub fn first_word(&self) -> u64 {
        self.words.word(0)
    }

    #[inline(always)]
    pub fn load(&self, cpu: impl Cpu) -> Line {
        self.words.load(cpu)
    }

    #[inline(always)]
    pub fn store(&self, cpu: impl Cpu, line: &Line) {
        self.words.store(cpu, line);
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.version.store(self.next, Release);
    }
}

impl Stripes {
    #[inline]
    pub fn new(lines: AtomicLines) -> Result<Stripes, OutOfMemory> {
        let per_stripe = lines.all().len().div_ceil(MOST_STRIPES).next_power_of_two();
        let versions = try_box(core::array::from_fn(|_| AtomicU64::new(0)))?;
        let (turn, saved) = (Mutex::new(()), Mutex::new(Vec::new()));
        Ok(Stripes { lines, versions, shift: per_stripe.ilog2(), turn, saved })
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.lines.all()) + size_of_val(&*self.versions)
    }

    /// The versions of the stripes that have lines.
    fn in_use(&self) -> &[AtomicU64] {
        &self.versions[..self.lines.all().len().div_ceil(1 << self.shift)]
    }

    #[inline(always)]
    pub fn prefetch(&self, line: usize) {
        prefetch(self.lines.all(), line);
    }

    #[inline(always)]
    pub fn prefetch_to_write(&self, cpu: impl Cpu, line: usize) {
        let (words, version) = self.find(line);
        cpu.prefetch_to_write(words);
        cpu.prefetch_to_write(version);
    }

    #[inline(always)]
    fn find(&self, line: usize) -> (&AtomicLine, &AtomicU64) {
        (&self.lines.all()[line], self.version(line))
    }

    #[inline(always)]
    fn version(&self, line: usize) -> &AtomicU64 {
        &self.versions[line.wrapping_shr(self.shift) % MOST_STRIPES]
    }

    /// What `look` makes of a line, unless a writer came near meanwhile. Then it may have seen words from
    /// different moments.
    #[inline(always)]
    pub fn read<R>(&self, line: usize, look: impl FnOnce(&AtomicLine) -> Option<R>) -> Option<R> {
        // With no panic in it, a lookup needs no stack frame.
        let (words, version) = (self.lines.all().get(line)?, self.version(line));
        let before = version.load(Acquire);
        let result = look(words)?;
        fence(Acquire);
        (version.load(Relaxed) == before & !LOCKED).then_some(result)
    }

    /// What `look` makes of a line at one moment. If a writer is in the way, it takes the lock.
    #[inline(always)]
    pub fn read_surely<R>(&self, cpu: impl Cpu, line: usize, look: impl Fn(&Line) -> R) -> R {
        if let Some(result) = self.read(
            line,
            #[inline(always)]
            |words| Some(look(&words.load(cpu))),
        ) {
            return result;
        }
        let (words, version) = self.find(line);
        let _held = Held { words, version, next: acquire(version) };
        look(&words.load(cpu))
    }

    /// Locks a line, and so whatever the spill has for it.
    #[inline(always)]
    pub fn write(&self, cpu: impl Cpu, line: usize) -> Held<'_> {
        let (words, version) = self.find(line);
        // The line is then on its way while the lock is taken.
        self.prefetch_to_write(cpu, line);
        let mut before = acquire(version);
        if before & OWED != 0 {
            before = self.pay(line >> self.shift, before);
        }
        // A reader that sees any store after this then sees the lock too.
        fence(Release);
        Held { words, version, next: before + CHANGE }
    }

    /// Lets go of a stripe that is owed, saves it for the snapshot, and locks it again.
    #[cold]
    #[inline(never)]
    fn pay(&self, stripe: usize, mut before: u64) -> u64 {
        let (version, mut tries) = (&self.versions[stripe], 0);
        while before & OWED != 0 {
            version.store(before, Release);
            if self.save(stripe).is_err() {
                // A remove has no error to give, so with no memory it waits for the snapshot to pass.
                wait(&mut tries);
            }
            before = acquire(version);
        }
        before
    }

    fn save(&self, stripe: usize) -> Result<(), OutOfMemory> {
        let mut saved = lock(&self.saved);
        if self.versions[stripe].load(Acquire) & OWED != 0 {
            try_reserve(&mut saved, 1)?;
            let mut copy = with_room(1 << self.shift)?;
            copy.extend(self.lines_of(stripe).iter().map(|words| words.load(Portable)));
            saved.push((stripe, copy));
            self.settle(stripe);
        }
        Ok(())
    }

    fn lines_of(&self, stripe: usize) -> &[AtomicLine] {
        let rest = &self.lines.all()[stripe << self.shift..];
        &rest[..rest.len().min(1 << self.shift)]
    }

    /// Marks a stripe as no longer owed. The caller holds `saved`.
    fn settle(&self, stripe: usize) {
        let version = &self.versions[stripe];
        if version.load(Relaxed) & OWED != 0 {
            version.store(acquire(version) & !OWED, Release);
        }
    }

    /// Runs `work` with every stripe locked, in ascending order so that there is no deadlock. Then it
    /// adds `step` to each version.
    fn with_all<R>(&self, step: u64, work: impl FnOnce() -> R) -> R {
        struct Unlock<'s>(&'s [AtomicU64], u64);
        impl Drop for Unlock<'_> {
            #[inline]
            fn drop(&mut self) {
                for version in self.0 {
                    version.store((version.load(Relaxed) & !LOCKED) + self.1, Release);
                }
            }
        }
        self.in_use().iter().for_each(|version| _ = acquire(version));
        let _unlock = Unlock(self.in_use(), step);
        fence(Release);
        work()
    }

    /// Runs `look` at a moment when no change is half done.
    pub fn at_rest<R>(&self, look: impl FnOnce() -> R) -> R {
        self.with_all(0, look)
    }

    /// The lines as they are now. Writers wait until it is [opened](Snapshot::open) or dropped, but with
    /// no lock that a reader needs. It first waits for any other snapshot to end.
    #[inline]
    pub fn hold(&self) -> Snapshot<'_> {
        let (_turn, held) = (lock(&self.turn), Some(lock(&self.saved)));
        self.with_all(OWED, || Snapshot { stripes: self, held, _turn })
    }
}

pub struct Snapshot<'s> {
    stripes: &'s Stripes,
    held: Option<MutexGuard<'s, Saved>>,
    _turn: MutexGuard<'s, ()>,
}

impl Snapshot<'_> {
    /// Lets writers go on. Each then saves a stripe before it changes it.
    #[inline]
    pub fn open(&mut self) {
        self.held = None;
    }

    /// Passes the bytes of the lines to `put`, in pieces and with no lock held. Once the snapshot is
    /// open, that can be done only once.
    pub fn emit<E: From<OutOfMemory>>(
        &self,
        mut put: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (stripes, mut lines) = (self.stripes, with_room(1 << self.stripes.shift)?);
        for stripe in 0..stripes.in_use().len() {
            let mut saved = self.held.is_none().then(|| lock(&stripes.saved));
            let copy = saved.as_mut().and_then(|saved| {
                let at = saved.iter().position(|copy| copy.0 == stripe)?;
                Some(saved.swap_remove(at).1)
            });
            if copy.is_none() {
                lines.clear();
                lines.extend(stripes.lines_of(stripe).iter().map(|words| words.load(Portable)));
            }
            if let Some(_saved) = saved {
                stripes.settle(stripe);
            }
            put(copy.as_ref().unwrap_or(&lines).as_flattened())?;
        }
        Ok(())
    }

    /// Gives the lines new contents, and runs `and` at the same moment. The snapshot must not be open.
    pub fn replace<'l>(&self, lines: impl Iterator<Item = &'l Line>, and: impl FnOnce()) {
        assert!(self.held.is_some());
        self.stripes.with_all(CHANGE, || {
            self.stripes
                .lines
                .all()
                .iter()
                .zip(lines)
                .for_each(|(words, line)| words.store(Portable, line));
            and();
        });
    }
}

impl Drop for Snapshot<'_> {
    #[inline]
    fn drop(&mut self) {
        let mut saved = self.held.take().unwrap_or_else(|| lock(&self.stripes.saved));
        (0..self.stripes.in_use().len()).for_each(|stripe| self.stripes.settle(stripe));
        *saved = Vec::new();
    }
}
