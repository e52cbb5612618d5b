//! Shared lines as a whole: made from a plain filter, copied to one, and changed at one moment.
//!
//! Calls are `inline` here and in the modules beside, so that only a program that makes them compiles
//! them. Even an unused function leaves its unwinding table in every binary.

use super::spill::{SharedSpill, divided, joined};
use super::stripes::{Snapshot, Stripes};
use super::table::Table;
use super::{AtomicLines, Contains, SharedLines, lock};
use crate::contents::Slots;
use crate::error::invalid;
use crate::file::Sink;
use crate::layout::blocked_file;
use crate::store::{Heading, Input, NO_LIMIT, write_new};
use crate::threads::room::Room;
use crate::threads::split::{Split, cores, purses};
use crate::threads::{Rewrite, Sharing};
use crate::{Blocked, Compact, Config, Error, Fingerprinted, Format, Parts, Result, Store, sizing};
use core::sync::atomic::Ordering::Relaxed;
use rsqf_kernel::arch::{Isa, Plane, Token};
use rsqf_kernel::lines::{LINE_LEN, LineWriter};
use rsqf_kernel::{CHUNK, Source};

/// A filter that may grow is given all its room at once, if that is at most so many keys or so many
/// times its capacity. A maximum further off says only that its owner knew no bound.
const MODEST_KEYS: usize = 1 << 24;
const MODEST_GROWTH: usize = 16;

type Plain = Store<Blocked<'static>>;

/// The filter at one moment, with its lines still to be read.
struct Moment<'s> {
    lines: Snapshot<'s>,
    spill: Compact<'static>,
    len: usize,
    config: Config,
}

impl SharedLines {
    #[cfg_attr(not(debug_assertions), inline)]
    fn of(Store { contents, config }: Plain, cores: usize) -> Result<Self> {
        let (sizes, len) = (*contents.sizes(), contents.len());
        // A table of the spill is small beside its overhead, so there are half as many as of shards.
        let split = Split::of(&Config { max_capacity: config.capacity / 2, ..config }, cores);
        let (plane, spill) = contents.into_parts();
        let table = Table {
            layout: sizes.layout,
            stripes: Stripes::new(AtomicLines::new(plane))?,
            spill: SharedSpill::new(split, divided((&config, &sizes), split, spill)?)?,
            room: Room::new(config.capacity - len, purses(split))?,
        };
        let backends = core::array::from_fn(|number| {
            let isa = Isa::ALL.into_iter().find(|&isa| isa as usize == number);
            let token = isa.and_then(Isa::detect).unwrap_or(config.token);
            (token, Contains::bind(&sizes.layout.geometry, token))
        });
        let chosen = (config.token.isa() as usize).into();
        Ok(SharedLines { table, backends, chosen, sizes, first: config, config: config.into() })
    }

    /// Writers wait until the moment's lines are opened.
    #[inline]
    fn hold(&self) -> Result<Moment<'_>> {
        let (lines, config) = (self.table.stripes.hold(), self.config());
        let spill = joined((&config, &self.sizes), self.table.spill.tables.snapshot())?;
        Ok(Moment { lines, spill, len: self.len(), config })
    }

    /// Writers wait only while the spill is copied, which is small unless keys have many copies. If they saved its tables themselves,
    /// they would allocate under a stripe's lock, and readers would wait for that.
    #[inline]
    fn now(&self) -> Result<Moment<'_>> {
        let mut moment = self.hold()?;
        moment.lines.open();
        Ok(moment)
    }

    /// The plain filter of a moment, and the snapshot that it came from.
    #[cfg_attr(not(debug_assertions), inline)]
    fn copy<'s>(&self, moment: Moment<'s>) -> Result<(Plain, Snapshot<'s>)> {
        let mut plane = Plane::new(&[], self.sizes.layout.lines() as u64 * LINE_LEN as u64)?;
        let mut rest = plane.bytes_mut();
        moment.lines.emit::<Error>(|piece| {
            rest.split_off_mut(..piece.len()).into_iter().for_each(|to| to.copy_from_slice(piece));
            Ok(())
        })?;
        let contents = Blocked::new(plane, self.sizes, moment.spill, moment.len);
        Ok((Store { contents, config: moment.config }, moment.lines))
    }

    /// The entries of `plain` in lines of this filter's sizes, unless they cannot be there.
    #[cfg_attr(not(debug_assertions), inline)]
    fn refitted(&self, plain: Plain) -> Result<Blocked<'static>> {
        let (own, found) = (self.first.fingerprint_bits, plain.config.fingerprint_bits);
        if found != own {
            let expected = format_args!(
                "{own}, since its table is fixed; make the other filter with empty_like, or use SyncRsqf"
            );
            return Err(invalid("the resulting fingerprint_bits", found, expected));
        } else if plain.len() > self.first.capacity {
            return Err(self.first.full());
        } else if plain.contents.sizes().layout == self.sizes.layout {
            return Ok(plain.contents);
        }
        let mut writer = LineWriter::new(self.sizes, plain.config.token)?;
        let (mut entries, mut chunk) = (plain.entries(), [0; CHUNK]);
        while let len @ 1.. = entries.fill(&mut chunk) {
            writer.push_hashes(&chunk[..len])?;
        }
        Ok(writer.finish()?)
    }
}

impl Sharing for SharedLines {
    type Contents = Blocked<'static>;

    #[cfg_attr(not(debug_assertions), inline)]
    fn empty(config: Config) -> Result<Self> {
        if config.max_capacity > config.capacity {
            let expected =
                "left out, since a SyncBlockedRsqf has a fixed capacity; SyncRsqf can grow";
            return Err(invalid("grow_to", config.max_capacity, expected));
        }
        Self::of(Store::empty(config)?, cores())
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn new(config: Config, input: Input<'_, u64>, cores: usize) -> Result<Self> {
        let most = config.capacity.saturating_mul(MODEST_GROWTH).max(MODEST_KEYS);
        if config.max_capacity > most {
            let expected = format_args!(
                "at most {most}, since a SyncBlockedRsqf takes all its room at once; on the plain filter \
                 call set_max_capacity or resize first, or use SyncRsqf, which can grow"
            );
            return Err(invalid("the filter's max_capacity", config.max_capacity, expected));
        }
        let config = Config { capacity: config.max_capacity, ..config };
        // Lines that crowds have spread stay so.
        let spread = if input.config.format == Format::BLOCKED { input.slots } else { 0 };
        let size = Plain::first_size(&config)?.max(spread);
        let contents = write_new(&config, size, NO_LIMIT, &mut input.table.read()?)?;
        Self::of(Store { contents, config }, cores)
    }

    fn config(&self) -> Config {
        *lock(&self.config)
    }

    #[inline]
    fn seed(&self) -> u64 {
        self.first.seed
    }

    #[inline]
    fn fingerprint_bits(&self) -> u32 {
        self.first.fingerprint_bits
    }

    #[inline]
    fn len(&self) -> usize {
        // A cache asks before each insert, so it takes locks only if the room never keeps still.
        let Table { room, stripes, .. } = &self.table;
        let left = (0..16).find_map(|_| room.left()).or_else(|| stripes.at_rest(|| room.left()));
        self.first.capacity - left.expect("room moves only under a stripe's lock")
    }

    fn capacity(&self) -> usize {
        self.first.capacity
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        let Table { stripes, spill, room, .. } = &self.table;
        stripes.memory_bytes() + spill.memory_bytes() + room.memory_bytes()
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn validate(&self) -> Result<()> {
        self.to_plain()?.validate()
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn empty_like(&self) -> Result<Self> {
        Self::empty(self.config())
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn try_clone(&self) -> Result<Self> {
        Self::of(self.to_plain()?, cores())
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn to_plain(&self) -> Result<Plain> {
        Ok(self.copy(self.now()?)?.0)
    }

    #[inline]
    fn write_file(&self, sink: &mut dyn Sink) -> Result<()> {
        let Moment { lines, spill, len, config } = self.now()?;
        let (slots, fields) =
            (sizing::fewest_slots(self.sizes.keys), blocked_file::fields(&self.sizes, spill.len()));
        let body_len = self.sizes.layout.lines() * LINE_LEN + spill.table().body_len();
        let heading = Heading { config: &config, slots, len, fields: &fields };
        heading.write(sink, Some(config.rate), body_len, &|sink| {
            lines.emit(|piece| sink.put(piece))?;
            spill.table().write_body(sink)
        })
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn rewrite(&self, change: Rewrite<'_, Blocked<'static>>) -> Result<()> {
        let Table { spill: SharedSpill { tables, split }, room, .. } = &self.table;
        let (mut plain, lines) = self.copy(self.hold()?)?;
        let config = plain.config;
        change(&mut plain).map_err(|error| match error {
            // No other rate would make room for them.
            Error::RateTooHigh { keys, fingerprint_bits, .. }
                if keys > config.capacity && fingerprint_bits == config.fingerprint_bits =>
            {
                config.full()
            }
            other => other,
        })?;

        let config = Config { rate: plain.config.rate, is_set: plain.config.is_set, ..config };
        let contents = self.refitted(plain)?;
        let (len, (plane, spill)) = (contents.len(), contents.into_parts());
        let mut fresh = divided((&config, &self.sizes), *split, spill)?;
        lines.replace(plane.bytes().as_chunks().0.iter(), || {
            drop(tables.hold().swap(&mut fresh));
            room.reset(config.capacity - len);
            *lock(&self.config) = config;
        });
        Ok(())
    }

    #[inline]
    fn set_rate(&self, rate: f64) -> Result<()> {
        let _held = self.table.stripes.hold();
        let config = self.config().with_rate("rate", rate)?.checked()?;
        *lock(&self.config) = config;
        Ok(())
    }

    #[inline]
    fn reserve(&self, additional: usize) -> Result<()> {
        if additional <= self.first.capacity - self.len() { Ok(()) } else { Err(self.first.full()) }
    }

    #[inline]
    fn clear(&self) {
        let Table { stripes, spill, room, .. } = &self.table;
        stripes.hold().replace(core::iter::repeat(&[0; LINE_LEN]), || {
            spill
                .tables
                .hold()
                .write_all()
                .iter_mut()
                .flatten()
                .for_each(|shard| shard.contents.clear());
            room.reset(self.first.capacity);
        });
    }

    #[inline]
    fn set_token(&self, token: Token) -> Result<()> {
        let _held = self.table.stripes.hold();
        lock(&self.config).token = token;
        self.chosen.store(token.isa() as usize, Relaxed);
        let spill = self.table.spill.tables.hold();
        spill.write_all().iter_mut().flatten().try_for_each(|shard| shard.set_token(token))
    }
}
