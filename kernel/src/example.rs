//! Reads the worked examples out of the modules' comments, so that tests hold the code to them.

use crate::arch::{Portable, Token, low_bits};
use crate::{AnyWidth, ByteWidth, Geometry, Place, Table, Tuned, Writer};
use alloc::vec::Vec;

/// How many slots an example shows.
pub const SLOTS: usize = 9;
/// Those slots, as a mask.
pub const SHOWN: u64 = low_bits(SLOTS as u32);
/// The tuning of the example table.
pub const ON: Tuned<Portable, ByteWidth> = Tuned(Portable, ByteWidth);

/// The text of a module.
pub struct Drawn(pub &'static str);

impl Drawn {
    /// The cells of the one row with this label. A dot is 0.
    #[track_caller]
    pub fn row(&self, label: &str) -> [u64; SLOTS] {
        let lines = self.0.lines().filter_map(|line| line.strip_prefix("//! "));
        let rows: Vec<_> =
            lines.filter_map(|line| line.strip_prefix(label)?.strip_prefix("  ")).collect();
        assert_eq!(rows.len(), 1, "rows labelled {label:?}");
        let mut cells = rows[0].split_whitespace().map(|cell| cell.replace('.', "0"));
        core::array::from_fn(|_| cells.next().unwrap().parse().unwrap())
    }

    /// A row of bits, with slot 0 as the lowest.
    #[track_caller]
    pub fn bits(&self, label: &str) -> u64 {
        self.row(label).iter().rfold(0, |bits, bit| bits << 1 | bit)
    }
}

/// The table that `block` draws.
pub fn table() -> Table<'static> {
    table_of(Drawn(include_str!("block.rs")).row("remainders"))
}

/// A table of these remainders, each in the run that its first digit names.
pub fn table_of(remainders: [u64; SLOTS]) -> Table<'static> {
    let used = remainders.into_iter().filter(|&remainder| remainder != 0);
    let places: Vec<_> =
        used.map(|remainder| Place { quotient: remainder as usize / 10, remainder }).collect();
    let geometry = Geometry::of_places(64, 8).unwrap();
    let mut writer = Writer::new(geometry, Token::Portable(Portable)).unwrap();
    writer.push_places(&places).unwrap();
    writer.finish().unwrap()
}

/// The remainders that an example shows of `table`.
pub fn remainders(table: &Table<'_>) -> [u64; SLOTS] {
    core::array::from_fn(|slot| table.remainder(AnyWidth, slot))
}
