//! A store as a file: the fields that all tables have, and then those of its contents.

use super::{Growth, Store};
use crate::contents::Slots;
use crate::error::{corrupt, require};
use crate::file::{Body, Fields, File, Header, Sink, Write};
use crate::lumps::Lumps;
use crate::sizing::{self, MAX_CAPACITY};
use crate::values::MAX_VALUE_BITS;
use crate::{Config, Contents, Format, Result};
use rsqf_kernel::Geometry;
use rsqf_kernel::arch::Token;

/// The length of the header fields that every table has.
const FIELDS: usize = 28;

/// The largest maximum capacity, whatever the platform's own is.
const UNLIMITED: u64 = 1 << 46;

/// What a header says of a table.
pub struct Heading<'h> {
    pub config: &'h Config,
    pub slots: usize,
    pub len: usize,
    /// The contents' own fields.
    pub fields: &'h [u8],
}

impl Heading<'_> {
    /// Sends the file to `sink`, with the `body_len` bytes of `body`. `rate` is as in [`File`].
    pub fn write(
        &self,
        sink: &mut dyn Sink,
        rate: Option<f64>,
        body_len: usize,
        body: Write<'_>,
    ) -> Result<()> {
        let Config { format, seed, capacity, max_capacity, is_set, .. } = *self.config;
        let max = if self.config.is_unlimited() { UNLIMITED } else { max_capacity as u64 };
        let sizes = [self.slots as u64, self.len as u64, capacity.max(self.len) as u64, max];
        let mut common = [0; FIELDS];
        common[0] = self.config.fingerprint_bits as u8;
        for (field, size) in common[4..].chunks_exact_mut(6).zip(sizes) {
            field.copy_from_slice(&size.to_le_bytes()[..6]);
        }
        let (value_bits, lumps) =
            (self.config.value_bits.to_le_bytes(), self.config.lumps.fields());
        let own = match format {
            _ if format == Format::MAP => &value_bits[..],
            _ if format == Format::SHORT_RANGE => &lumps,
            _ => self.fields,
        };
        File { rate, is_set, ..File::new(format, seed, &[&common, own], &[]) }
            .write_with(sink, body_len, body)
    }
}

/// The settings, the table's geometry, its length and the contents' own fields, once they agree.
#[inline(always)]
fn read_header<'h>(
    header: &Header<'h>,
    token: Token,
) -> Result<(Config, Geometry, usize, Fields<'h>)> {
    let mut fields = header.fields();
    let mut config = Config::new(header.format, fields.number(1) as u32, token);
    fields.reserved(3)?;
    let [slots, len, capacity, max] =
        [fields.number(6), fields.number(6), fields.number(6), fields.number(6)];
    require(len <= capacity && capacity <= max && max <= UNLIMITED, DISAGREE)?;
    // A limit on growth that this platform can never reach is as good as its own.
    let within = |size: u64| size.min(MAX_CAPACITY as u64) as usize;
    let (len, capacity, max_capacity) = (within(len), within(capacity), within(max));
    config = Config { seed: header.seed, capacity, max_capacity, is_set: header.is_set, ..config };

    if header.format == Format::MAP {
        config.value_bits = fields.number(4) as u32;
        require(
            (1..=MAX_VALUE_BITS).contains(&config.value_bits),
            "the length of a value is impossible",
        )?;
    } else if header.format == Format::SHORT_RANGE {
        config.lumps = Lumps::load(&mut fields, config.fingerprint_bits)?;
    }
    let slots = usize::try_from(slots).ok().filter(|_| config.fingerprint_bits > 0);
    let geometry = slots.and_then(|slots| Geometry::new(slots, config.table_bits()));
    let geometry =
        geometry.ok_or_else(|| corrupt("the slot count or fingerprint length is impossible"))?;

    match header.rate()? {
        _ if config.is_exact() => header.check_no_rate()?,
        None => config = config.with_least_rate(),
        Some(rate) => {
            config.rate = rate;
            let keeps = rate > 0.0 && rate <= 1.0 && config.checked().is_ok();
            require(keeps, "its fingerprints cannot keep its promised rate")?;
        }
    }
    Ok((config, geometry, len, fields))
}

const DISAGREE: &str = "the length, capacity and slot count disagree";

#[inline(always)]
pub(super) fn load<'a, C: Contents<'a>>(
    header: &Header,
    body: &mut Body<'_, 'a>,
) -> Result<Store<C>> {
    let ((config, geometry, len, fields), body_len) =
        (read_header(header, body.token)?, body.left());
    let room = C::Growth::room(&config, geometry.slots());
    require(len <= room && room <= sizing::load_limit(geometry.slots()), DISAGREE)?;
    let contents = C::load(geometry, len, fields, body)?;
    let is_trimmed = !body.verifies || contents.slots().body_len() as u64 == body_len;
    require(is_trimmed, "an empty tail block is stored")?;
    Ok(Store { contents, config })
}

impl<'a, C: Contents<'a>> Store<C> {
    /// Sends the file to `sink`. With no `rate`, it is one to go inside another.
    pub fn write_file(&self, sink: &mut dyn Sink, rate: Option<f64>) -> Result<()> {
        let (slots, fields) = (self.contents.slots(), self.contents.fields());
        let (config, len) = (&self.config, self.contents.len());
        let heading = Heading { config, slots: slots.size(), len, fields: fields.as_ref() };
        heading.write(sink, rate, slots.body_len(), &|sink| slots.write_body(sink))
    }
}
