//! The table: a plane of metadata blocks and a plane of remainders.
//!
//! Both addresses follow from the hash alone, so the two cache misses of a lookup overlap. Nothing
//! wraps round: runs spill past the last home slot into a tail of extra blocks.

use crate::arch::{Plane, Reuse, Token};
use crate::block::SATURATED;
use crate::remainders::PADDING;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Geometry, Lanes, OutOfMemory, Width};

/// The empty blocks that [`Table::has_spare_tail`] asks for: enough for the longest counter.
const SPARE_BLOCKS: usize = 2;
/// The tail of a new table. A shift within one window reaches only the first of its blocks.
const FIRST_TAIL: usize = SPARE_BLOCKS + 1;

/// A slot table over owned (`Table<'static>`) or borrowed bytes.
pub struct Table<'a> {
    pub(crate) metadata: Plane<'a>,
    pub(crate) remainders: Plane<'a>,
    pub(crate) geometry: Geometry,
    pub(crate) lanes: Lanes,
    token: Token,
}

impl Table<'static> {
    /// An empty table.
    pub fn new(geometry: Geometry, token: Token) -> Result<Self, OutOfMemory> {
        Self::copied(geometry, token, [&[], &[]], geometry.slots() / BLOCK_SLOTS)
    }

    /// The planes' contents, in a table with room for `blocks` and a spare tail.
    fn copied(
        geometry: Geometry,
        token: Token,
        [metadata, remainders]: [&[u8]; 2],
        blocks: usize,
    ) -> Result<Self, OutOfMemory> {
        let [metadata_len, remainders_len] = Self::owned_lens(geometry, blocks);
        let failed = |_| OutOfMemory { bytes: metadata_len + remainders_len };
        // Larger first, so that a refusal comes before any page is touched.
        let remainders = Plane::new(remainders, remainders_len).map_err(failed)?;
        let metadata = Plane::new(metadata, metadata_len).map_err(failed)?;
        Ok(Table::from_planes(geometry, token, [metadata, remainders]))
    }

    /// How long the planes of an owned table must be, to hold `blocks` and take inserts.
    #[inline]
    pub fn owned_lens(geometry: Geometry, blocks: usize) -> [u64; 2] {
        // Extending the tail copies the table, so large ones start with more of it.
        let blocks = (blocks + FIRST_TAIL + (blocks >> 10).min(16)) as u64;
        let remainders = blocks * 8 * u64::from(geometry.remainder_bits());
        [blocks * BLOCK_BYTES as u64, remainders + PADDING as u64]
    }
}

impl<'a> Table<'a> {
    /// A table over the metadata and the remainders, which may hold anything.
    ///
    /// It may be changed only if they are owned, have [`Table::owned_lens`], and pass validation.
    #[inline]
    pub fn from_planes(geometry: Geometry, token: Token, planes: [Plane<'a>; 2]) -> Self {
        let [metadata, remainders] = planes;
        Table {
            metadata,
            remainders,
            geometry,
            lanes: Lanes::new(geometry.remainder_bits()),
            token,
        }
    }

    /// A table that borrows this one's bytes.
    #[inline(always)]
    pub fn as_borrowed(&self) -> Table<'_> {
        let [metadata, remainders] =
            [&self.metadata, &self.remainders].map(|plane| Plane::borrowed(plane.bytes()));
        Table { metadata, remainders, ..*self }
    }

    /// The same table, over the bytes that `reuse` gives or else over a copy, which can be changed.
    #[inline]
    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Table<'b>, OutOfMemory> {
        match (reuse(&self.metadata), reuse(&self.remainders)) {
            (Some(metadata), Some(remainders)) => Ok(Table { metadata, remainders, ..*self }),
            _ => {
                Table::copied(self.geometry, self.token, self.stored_planes(), self.stored_blocks())
            }
        }
    }

    /// The table's sizes.
    #[inline(always)]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// How remainders lie in a word: constants, if they are known to be bytes.
    #[inline(always)]
    pub fn lanes<W: Width>(&self, _: W) -> Lanes {
        if W::BYTE { Lanes::BYTE } else { self.lanes }
    }

    /// The back end that calls on this table use.
    #[inline(always)]
    pub fn token(&self) -> Token {
        self.token
    }

    /// Changes the back end. No answer and no byte depends on it.
    pub fn set_token(&mut self, token: Token) {
        self.token = token;
    }

    /// The bytes that this table allocated.
    pub fn memory_bytes(&self) -> usize {
        self.metadata.allocated() + self.remainders.allocated()
    }

    /// Empties the table.
    pub fn clear(&mut self) {
        self.metadata.bytes_mut().fill(0);
        self.remainders.bytes_mut().fill(0);
    }

    /// The number of blocks, the tail included.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.metadata.bytes().len() / BLOCK_BYTES
    }

    /// The number of blocks without the empty end of the tail.
    pub fn stored_blocks(&self) -> usize {
        let homes = (self.geometry.slots() / BLOCK_SLOTS).min(self.blocks());
        let last = (homes..self.blocks()).rfind(|&i| self.block(i) != Some(Block::default()));
        last.map_or(homes, |last| last + 1)
    }

    /// Whether a copy would take less memory, because the tail once grew and has emptied.
    pub fn has_excess_tail(&self) -> bool {
        self.memory_bytes() as u64
            > Table::owned_lens(self.geometry, self.stored_blocks()).iter().sum()
    }

    /// The metadata and the remainders, as [`Self::from_planes`] takes them.
    pub fn planes(&self) -> [&Plane<'a>; 2] {
        [&self.metadata, &self.remainders]
    }

    /// Both planes up to [`Self::stored_blocks`]. At one geometry they follow from the contents.
    pub fn stored_planes(&self) -> [&[u8]; 2] {
        let blocks = self.stored_blocks();
        let remainders = blocks * 8 * self.lanes.bits as usize;
        [&self.metadata.bytes()[..blocks * BLOCK_BYTES], &self.remainders.bytes()[..remainders]]
    }

    /// Block number `index`, or `None` past the end.
    #[inline(always)]
    pub fn block(&self, index: usize) -> Option<Block> {
        let start = index * BLOCK_BYTES;
        self.metadata.bytes().get(start..start + BLOCK_BYTES).map(Block::read)
    }

    #[inline(always)]
    pub(crate) fn block_bytes_mut(&mut self, index: usize) -> &mut [u8] {
        let start = index * BLOCK_BYTES;
        &mut self.metadata.bytes_mut()[start..start + BLOCK_BYTES]
    }

    /// The true number of open runs at the start of block `index`.
    #[inline(always)]
    pub fn open_runs(&self, index: usize) -> usize {
        match self.block(index).unwrap_or_default().open {
            SATURATED => self.count_open_runs(index),
            open => open.into(),
        }
    }

    /// Walks back to a block that is not saturated, and counts forward from there.
    #[cold]
    fn count_open_runs(&self, index: usize) -> usize {
        let blocks = self.metadata.bytes().as_chunks::<BLOCK_BYTES>().0.iter();
        let mut opened = 0usize;
        for block in blocks.take(index).rev().map(|bytes| Block::read(bytes)) {
            opened = block.open_after(opened);
            if block.open != SATURATED {
                return opened.wrapping_add(block.open.into());
            }
        }
        opened
    }

    /// Whether much of the table lies in clusters far longer than chance makes, where a lookup takes
    /// time in step with the cluster's length.
    pub fn is_crowded(&self) -> bool {
        let blocks = self.metadata.bytes().as_chunks::<BLOCK_BYTES>().0;
        let saturated = blocks.iter().filter(|bytes| Block::read(*bytes).open == SATURATED).count();
        are_many_saturated(saturated, &self.geometry)
    }

    /// Whether 128 slots can be added anywhere without running off the end.
    #[inline(always)]
    pub fn has_spare_tail(&self) -> bool {
        // No run has its home in the tail, so a tail block with no open run is empty.
        let metadata = self.metadata.bytes();
        metadata[metadata.len() - (SPARE_BLOCKS - 1) * BLOCK_BYTES - 1] == 0
    }

    /// A copy with at least twice the tail.
    #[cold]
    pub fn with_longer_tail(&self) -> Result<Table<'static>, OutOfMemory> {
        let blocks = 2 * self.blocks() - self.geometry.slots() / BLOCK_SLOTS;
        let planes = [self.metadata.bytes(), self.remainders.bytes()];
        Table::copied(self.geometry, self.token, planes, blocks)
    }
}

/// Whether so many saturated blocks make a table crowded.
pub(crate) fn are_many_saturated(blocks: usize, geometry: &Geometry) -> bool {
    blocks > (geometry.slots() / BLOCK_SLOTS / 16).max(128)
}
