//! A scalable filter as a file, whose body is the files of its tables. docs/format.md specifies it.

use super::{Ladder, Scalable};
use crate::error::{corrupt, require};
use crate::file::{self, Body, File, Header, Sink};
use crate::{Config, Format, Layout, Parts, Result, Store};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;

/// One for each fingerprint length.
const MAX_TABLES: u64 = 64;

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    pub(super) fn load_file(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        let mut fields = header.fields();
        let (rate, count) = (f64::from_bits(fields.number(8)), fields.number(4));
        let ladder = Ladder::new(rate, header.is_part).ok().filter(|ladder| ladder.rate == rate);
        let ladder = ladder.ok_or(corrupt("the rate of its rungs is impossible"))?;
        require(
            count <= MAX_TABLES,
            "it claims over 64 tables, but each has its own fingerprint length",
        )?;

        let config = Config {
            seed: header.seed,
            is_set: header.is_set,
            ..Config::new(Format::SCALABLE, 64, body.token)
        };
        let mut this = Self::of(config, ladder, Vec::new());
        try_reserve(this.list(), count as usize)?;
        for _ in 0..count {
            let Store { contents, config } = body.file(L::FORMAT, Store::<L>::load)?;
            let (capacity, bits) = (config.capacity, config.fingerprint_bits);
            require(
                this.position(bits) == Err(this.tables().len()),
                "the tables' fingerprint lengths do not descend",
            )?;
            require(config.seed == header.seed, "a table has another seed")?;
            require(config.max_capacity == capacity, "a table's maximum is not its capacity")?;
            let config = Config { capacity, ..this.table_config(bits) };
            this.list().push(Store { contents, config });
        }
        this.config.rate = header.rate()?.unwrap_or_else(|| this.rate_when_full());
        let keeps = (rate..=1.0).contains(&this.config.rate) && this.keeps_promise();
        require(keeps, "its fingerprints cannot keep its promised rate").map(|()| this)
    }

    pub(super) fn write_file(&self, sink: &mut dyn Sink) -> Result<()> {
        let Config { seed, rate, is_set, .. } = self.config;
        let fields =
            [&self.ladder.rate.to_le_bytes()[..], &(self.tables().len() as u32).to_le_bytes()];
        let tables = &|sink: &mut dyn Sink| {
            self.plain_tables().try_for_each(|table| table.write_file(sink, None))
        };
        let file = File::new(Format::SCALABLE, seed, &fields, &[]);
        let file = File { rate: Some(rate), is_set, is_part: self.ladder.is_part, ..file };
        file.write_with(sink, file::measure(tables), tables)
    }
}
