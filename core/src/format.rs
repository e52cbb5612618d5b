//! The kinds of file, and what follows from each for the filter that it holds.

/// A kind of file. docs/format.md specifies each.
#[derive(Debug)]
pub struct Format {
    /// Its number in files.
    pub number: u8,
    /// The type that opens it.
    pub name: &'static str,
    /// The type that opens it if it holds a set, unless it never does.
    pub(crate) set_name: Option<&'static str>,
    pub(crate) hash: Hash,
    /// The length of its own header fields.
    pub(crate) fields: usize,
    /// What its calls name the capacity.
    pub(crate) capacity: &'static str,
    /// A step of growth adds one in so many to the room.
    pub(crate) growth: usize,
}

/// How keys were mapped, as stored in the header.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hash {
    Xxh3 = 1,
    Mixer = 2,
    /// No hash: the file holds a map that keeps the keys' order.
    Ordered = 3,
}

impl Format {
    pub const COMPACT: &Format =
        &Format { set_name: Some("RsqfSet"), ..Format::new(1, "Rsqf", Hash::Xxh3, 28) };
    /// It grows by a third: memory follows the data, and each entry is moved only about three times.
    pub const COUNTING: &Format =
        &Format { capacity: "distinct_keys", growth: 3, ..Format::new(2, "Cqf", Hash::Xxh3, 52) };
    pub const EXACT: &Format =
        &Format { number: 3, name: "ExactCqf", hash: Hash::Mixer, ..*Format::COUNTING };
    pub const RANGE: &Format = &Format::new(4, "RangeFilter", Hash::Ordered, 28);
    pub const BYTES_RANGE: &Format = &Format::new(5, "BytesRangeFilter", Hash::Ordered, 28);
    pub const PREFIX: &Format = &Format::new(6, "PrefixFilter", Hash::Xxh3, 16);
    /// Its header takes two cache lines, so that the lines of a mapped file are aligned.
    pub const BLOCKED: &Format = &Format {
        set_name: Some("BlockedRsqfSet"),
        ..Format::new(7, "BlockedRsqf", Hash::Xxh3, 84)
    };
    pub const MAP: &Format = &Format::new(8, "RsqfMap", Hash::Xxh3, 32);
    /// Its tables grow by a quarter, since it has no other way to keep memory close to the data.
    pub const SCALABLE: &Format = &Format {
        set_name: Some("ScalableRsqfSet"),
        growth: 4,
        ..Format::new(9, "ScalableRsqf", Hash::Xxh3, 12)
    };
    pub const SHORT_RANGE: &Format = &Format::new(10, "ShortRangeFilter", Hash::Xxh3, 36);
    /// The same type as [`Self::BYTES_RANGE`], when it hashes prefixes too.
    pub const HASHED_BYTES_RANGE: &Format = &Format { number: 11, ..*Format::BYTES_RANGE };

    /// In the order of their numbers, from 1.
    pub(crate) const ALL: [&Format; 11] = [
        Format::COMPACT,
        Format::COUNTING,
        Format::EXACT,
        Format::RANGE,
        Format::BYTES_RANGE,
        Format::PREFIX,
        Format::BLOCKED,
        Format::MAP,
        Format::SCALABLE,
        Format::SHORT_RANGE,
        Format::HASHED_BYTES_RANGE,
    ];

    const fn new(number: u8, name: &'static str, hash: Hash, fields: usize) -> Format {
        Format { number, name, set_name: None, hash, fields, capacity: "capacity", growth: 1 }
    }

    /// The type that owns such a filter.
    pub(crate) fn type_name(&self, is_set: bool) -> &'static str {
        self.set_name.filter(|_| is_set).unwrap_or(self.name)
    }
}

impl PartialEq for Format {
    #[inline]
    fn eq(&self, other: &Format) -> bool {
        self.number == other.number
    }
}
