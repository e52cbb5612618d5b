//! Reading a table in order, a block of slots at a time and with no branch on their contents.

use crate::arch::{Cpu, Words, low_bits};
use crate::{BLOCK_SLOTS, CHUNK, Place, Source, Table, Width, tuned};

/// The queue of homes moves back to the start of its buffer once it ends past here.
const QUEUE: usize = 4 * BLOCK_SLOTS;

/// A position between two blocks.
#[derive(Clone)]
struct Decoder {
    /// The next block, and the open runs at its start.
    number: usize,
    open: usize,
    /// The homes of unfinished runs, in `head..tail`. Those from block `unread` on are not yet there.
    homes: [u64; QUEUE + 2 * BLOCK_SLOTS],
    head: usize,
    tail: usize,
    unread: usize,
}

impl Decoder {
    fn new() -> Self {
        let homes = [0; QUEUE + 2 * BLOCK_SLOTS];
        Decoder { number: 0, open: 0, homes, head: 0, tail: 0, unread: 0 }
    }

    /// Writes what `map` makes of the quotient and remainder in each used slot of the next block.
    /// Returns how many there are, or `None` at the end.
    #[inline(always)]
    fn next<V: Words>(
        &mut self,
        (cpu, zero, width): (impl Cpu, V, impl Width),
        table: &Table<'_>,
        map: &impl Fn(V, V) -> V,
        mapped: &mut [u64; BLOCK_SLOTS],
    ) -> Option<usize> {
        let (number, block) = (self.number, table.block(self.number)?);
        let (mut used, mut runends) = (!block.empty(cpu, self.open), block.runends);
        (self.number, self.open) = (number + 1, block.open_after(self.open));
        if used == 0 {
            return Some(0);
        }
        while self.unread <= number && self.tail - self.head < BLOCK_SLOTS {
            self.enqueue(zero, table);
        }
        let mut values = [0; BLOCK_SLOTS];
        table.unpack((zero, width), number, &mut values);

        // A slot's home is one further down the queue after each run end.
        let queue = &self.homes[self.head..][..BLOCK_SLOTS];
        let below = zero.load(&[0, 1, 3, 7, 15, 31, 63, 127]);
        let (mut ended, mut len) = (0, 0);
        for values in values.chunks_exact(V::LEN) {
            let homes = (zero.splat(runends) & below).count_ones().pick(&queue[ended..]);
            map(homes, zero.load(values)).store_where(used, &mut mapped[len..]);
            (ended, len) = (ended + low_count::<V>(runends), len + low_count::<V>(used));
            (used, runends) = (used >> V::LEN, runends >> V::LEN);
        }
        // A damaged table may end more runs than it began.
        self.head = self.tail.min(self.head + ended);
        Some(len)
    }

    #[inline(always)]
    fn enqueue<V: Words>(&mut self, zero: V, table: &Table<'_>) {
        if self.tail > QUEUE {
            self.homes.copy_within(self.head..self.tail, 0);
            (self.head, self.tail) = (0, self.tail - self.head);
        }
        let mut occupieds = table.block(self.unread).unwrap_or_default().occupieds;
        let first = zero.splat((self.unread * BLOCK_SLOTS) as u64);
        let mut homes = first + zero.load(&[0, 1, 2, 3, 4, 5, 6, 7]);
        let (queue, mut len) = (&mut self.homes[self.tail..][..BLOCK_SLOTS], 0);
        for _ in 0..BLOCK_SLOTS / V::LEN {
            homes.store_where(occupieds, &mut queue[len..]);
            len += low_count::<V>(occupieds);
            (homes, occupieds) = (homes + zero.splat(V::LEN as u64), occupieds >> V::LEN);
        }
        (self.tail, self.unread) = (self.tail + len, self.unread + 1);
    }
}

#[inline(always)]
fn low_count<V: Words>(bits: u64) -> usize {
    (bits & low_bits(V::LEN as u32)).count_ones() as usize
}

/// The fingerprints of a multiset, each in the top bits of a hash.
#[derive(Clone)]
pub struct HashSource<'a> {
    table: &'a Table<'a>,
    decoder: Decoder,
}

impl Table<'_> {
    /// The stored fingerprints, ascending.
    pub fn hashes(&self) -> HashSource<'_> {
        HashSource { table: self, decoder: Decoder::new() }
    }
}

impl Source for HashSource<'_> {
    type Item = u64;

    fn fill(&mut self, chunk: &mut [u64; CHUNK]) -> usize {
        tuned!(self.table, |cpu, width| {
            let (geometry, zero) = (self.table.geometry, cpu.words());
            match geometry.narrow() {
                Some(narrow) => self.fill_with(
                    (cpu, zero, width),
                    chunk,
                    #[inline(always)]
                    |homes, values| narrow.hashes(homes, values),
                ),
                None => {
                    self.fill_with((cpu, zero, width), chunk, each(|place| geometry.hash(place)))
                }
            }
        })
    }
}

impl HashSource<'_> {
    #[inline(always)]
    fn fill_with<V: Words>(
        &mut self,
        on: (impl Cpu, V, impl Width),
        chunk: &mut [u64; CHUNK],
        map: impl Fn(V, V) -> V,
    ) -> usize {
        let mut len = 0;
        while let Some(room) = chunk[len..].first_chunk_mut()
            && let Some(more) = self.decoder.next(on, self.table, &map, room)
        {
            len += more;
        }
        len
    }
}

/// A map on words, from one that takes a place at a time.
#[inline(always)]
fn each<V: Words>(map: impl Fn(Place) -> u64) -> impl Fn(V, V) -> V {
    #[inline(always)]
    move |homes, values| {
        let (mut quotients, mut words) = ([0; 8], [0; 8]);
        homes.store(&mut quotients);
        values.store(&mut words);
        for (word, quotient) in words.iter_mut().zip(quotients).take(V::LEN) {
            *word = map(Place { quotient: quotient as usize, remainder: *word });
        }
        homes.load(&words)
    }
}

impl Table<'_> {
    /// The first block with a remainder that no fingerprint gives, in a table whose layout is valid.
    pub(crate) fn block_with_unused_place(&self) -> Option<usize> {
        tuned!(self, |cpu, width| {
            let (geometry, on) = (self.geometry, (cpu, cpu.words(), width));
            let unused = |place| u64::from(geometry.place(width, geometry.hash(place)) != place);
            match geometry.narrow() {
                Some(narrow) => self.first_flagged(
                    on,
                    #[inline(always)]
                    |homes, values| narrow.unused(homes, values),
                ),
                None => self.first_flagged(on, each(unused)),
            }
        })
    }

    #[inline(always)]
    fn first_flagged<V: Words>(
        &self,
        on: (impl Cpu, V, impl Width),
        flag: impl Fn(V, V) -> V,
    ) -> Option<usize> {
        let (mut decoder, mut flags) = (Decoder::new(), [0; BLOCK_SLOTS]);
        while let Some(len) = decoder.next(on, self, &flag, &mut flags) {
            if flags.iter().enumerate().fold(0, |any, (i, flag)| any | flag & u64::from(i < len))
                != 0
            {
                return Some(decoder.number - 1);
            }
        }
        None
    }
}
