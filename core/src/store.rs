//! What every hashed filter is made of: a table, a seed and its sizes. Also their header fields.

use super::error::corrupt;
use super::file::{self, File, Header, Kind, Sink};
use super::sizing::{self, MAX_CAPACITY, Plan};
use crate::{Backend, Error};
use rsqf_kernel::arch::{Plane, Token};
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, Geometry, MAX_REMAINDER_BITS, MAX_SLOTS};
use rsqf_kernel::{MIN_REMAINDER_BITS, Table};

/// The length of the header fields that describe a [`Core`].
pub const TABLE_FIELDS: usize = 28;

/// The largest maximum capacity, whatever the platform's own is.
const NO_LIMIT: u64 = 1 << 46;

pub struct Core<'a> {
    pub table: Table<'a>,
    pub seed: u64,
    /// Keys in a membership filter, and distinct fingerprints in a counting one.
    pub len: usize,
    pub capacity: usize,
    pub max_capacity: usize,
    /// The whole file, for a view that has not been checked yet.
    pub unverified: Option<&'a [u8]>,
}

impl Core<'static> {
    /// An empty filter as planned. `name` is the caller's for the capacity.
    pub fn planned(plan: Plan, name: &'static str) -> Result<Self, Error> {
        let max_capacity = plan.max_capacity(name)?;
        let geometry = sizing::geometry_for(plan.capacity, plan.fingerprint_bits(max_capacity)?)?;
        Core::empty(geometry, plan.seed, plan.capacity, max_capacity)
    }

    /// An empty filter of exactly this shape, with `slots` rounded up to whole blocks.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Self, Error> {
        if !(1..=MAX_CAPACITY).contains(&slots) {
            return Err(crate::error::invalid(
                "slots",
                slots,
                format_args!("from 1 to {MAX_CAPACITY}"),
            ));
        }
        let slots = slots.next_multiple_of(BLOCK_SLOTS);
        let geometry = Geometry::of_places(slots, remainder_bits).ok_or_else(|| {
            let widest = MAX_REMAINDER_BITS.min(64 - slots.ilog2());
            let expected = format_args!("from {MIN_REMAINDER_BITS} to {widest} with {slots} slots");
            crate::error::invalid("remainder_bits", remainder_bits, expected)
        })?;
        let capacity = sizing::load_limit(slots);
        Core::empty(geometry, sizing::DEFAULT_SEED, capacity, capacity)
    }

    pub fn empty(
        geometry: Geometry,
        seed: u64,
        capacity: usize,
        max_capacity: usize,
    ) -> Result<Self, Error> {
        let table = Table::new(geometry, Token::fastest())?;
        Ok(Core { table, seed, len: 0, capacity, max_capacity, unverified: None })
    }
}

impl<'a> Core<'a> {
    /// This filter's seed and sizes around another table.
    pub fn with_table<'b>(&self, table: Table<'b>) -> Core<'b> {
        let Core { seed, len, capacity, max_capacity, .. } = *self;
        Core { table, seed, len, capacity, max_capacity, unverified: None }
    }

    pub fn as_borrowed(&self) -> Core<'_> {
        Core { table: self.table.as_borrowed(), ..*self }
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Core { table: self.table.try_clone()?, ..*self })
    }

    pub fn fingerprint_bits(&self) -> u32 {
        self.table.geometry().fingerprint_bits()
    }

    pub fn backend(&self) -> Backend {
        super::backend_of(&self.table)
    }

    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        super::set_backend(&mut self.table, backend)
    }

    /// Whether the filters are equal, given a way to compare contents across sizes.
    pub fn equals(&self, other: &Core<'_>, same_contents: impl FnOnce() -> bool) -> bool {
        let key = |core: &Core<'_>| (core.seed, core.fingerprint_bits(), core.len);
        key(self) == key(other)
            && if self.table.geometry() == other.table.geometry() {
                self.table.stored_planes() == other.table.stored_planes()
            } else {
                same_contents()
            }
    }

    /// Checks that a filter may be resized to `capacity`, where its rate would be `rate`.
    pub fn check_resize(&self, capacity: usize, rate: f64) -> Result<(), Error> {
        sizing::check_capacity("capacity", capacity, self.len, "which the filter holds")?;
        if capacity > self.max_capacity {
            sizing::check_rate(rate, capacity, self.fingerprint_bits())?;
        }
        Ok(())
    }

    /// The maximum after a resize to `capacity`: a filter that was allowed to grow still is.
    pub fn max_after_resize(&self, capacity: usize) -> usize {
        if self.max_capacity > self.capacity { self.max_capacity.max(capacity) } else { capacity }
    }

    /// Sends the file to `sink`. `more` follows the fields that all tables have.
    pub fn store<S: Sink>(&self, kind: Kind, more: &[u8], sink: S) -> Result<S::Output, S::Error> {
        if let Some(file) = self.unverified {
            // A fresh checksum would hide any damage.
            return sink.take(file.len(), |put| put(file));
        }
        let mut fields = [0; TABLE_FIELDS];
        fields[0] = self.fingerprint_bits() as u8;
        let capacity = self.capacity.max(self.len);
        let mut sizes = [self.table.geometry().slots(), self.len, capacity, self.max_capacity]
            .map(|size| size as u64);
        if kind == Kind::Exact && self.max_capacity == MAX_CAPACITY {
            sizes[3] = NO_LIMIT;
        }
        for (field, size) in fields[4..].chunks_exact_mut(6).zip(sizes) {
            field.copy_from_slice(&size.to_le_bytes()[..6]);
        }
        File { kind, seed: self.seed, fields: &[&fields, more], body: &self.table.stored_planes() }
            .store(sink)
    }

    /// The filter in a file, with only its header checked.
    pub fn borrowing(bytes: &'a [u8], kind: Kind) -> Result<(Header, Self), Error> {
        let (header, body) = file::open(bytes, kind)?;
        let layout = Layout::new(&header)?;
        let (metadata, remainders) = body.split_at(layout.blocks * BLOCK_BYTES);
        let core = layout.over([metadata, remainders].map(Plane::borrowed));
        Ok((header, Core { unverified: Some(bytes), ..core }))
    }

    /// Checks what an unverified file can get wrong, beyond the table's own invariants.
    pub fn check_file(&self) -> Result<(), Error> {
        let Some(bytes) = self.unverified else { return Ok(()) };
        file::check_sum(bytes)?;
        self.check_tail(self.table.blocks())
    }

    pub(super) fn check_tail(&self, blocks_in_file: usize) -> Result<(), Error> {
        let trimmed = self.table.stored_blocks() == blocks_in_file;
        if trimmed { Ok(()) } else { Err(corrupt("an empty tail block is stored")) }
    }
}

/// The header fields of a table, known to agree with each other and with the body's length.
pub(super) struct Layout {
    pub geometry: Geometry,
    pub blocks: usize,
    seed: u64,
    sizes: [usize; 3],
}

impl Layout {
    pub fn new(header: &Header) -> Result<Layout, Error> {
        let fields = &header.fields()[..TABLE_FIELDS];
        let size = |i: usize| {
            let bytes = fields[4 + 6 * i..][..6].iter();
            bytes.rfold(0, |size, &byte| size << 8 | u64::from(byte))
        };
        // A limit on growth that this platform can never reach is as good as its own.
        let clamp = |size: u64| size.min(MAX_CAPACITY as u64) as usize;
        let [slots, len, capacity, max_capacity] = [0, 1, 2, 3].map(size);
        let geometry =
            usize::try_from(slots).ok().and_then(|slots| Geometry::new(slots, fields[0].into()));
        let geometry =
            geometry.ok_or(corrupt("the slot count or fingerprint length is impossible"))?;
        if fields[1..4] != [0; 3] {
            return Err(corrupt("reserved header bytes are not zero"));
        }
        let blocks = header.body_len / geometry.block_bytes();
        let allowed = slots / BLOCK_SLOTS as u64..=(2 * MAX_SLOTS / BLOCK_SLOTS) as u64;
        if !header.body_len.is_multiple_of(geometry.block_bytes()) || !allowed.contains(&blocks) {
            return Err(corrupt("the header claims a table of another size than the body"));
        }
        let room = sizing::load_limit(geometry.slots()) as u64;
        let fits = if header.kind == Kind::Membership { capacity } else { len } <= room;
        if !(fits && len <= capacity && capacity <= max_capacity && max_capacity <= NO_LIMIT) {
            return Err(corrupt("the length, capacity and slot count disagree"));
        }
        let sizes = [len, capacity, max_capacity].map(clamp);
        Ok(Layout { geometry, blocks: blocks as usize, seed: header.seed, sizes })
    }

    pub fn over(self, planes: [Plane<'_>; 2]) -> Core<'_> {
        let [len, capacity, max_capacity] = self.sizes;
        let table = Table::from_planes(self.geometry, Token::fastest(), planes);
        Core { table, seed: self.seed, len, capacity, max_capacity, unverified: None }
    }
}
