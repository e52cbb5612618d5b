//! The list of the kinds of filter: all that the core knows of any of them by name.

/// What a file's header says of one public type, and the rules that follow from its fingerprints.
#[derive(Debug)]
pub struct Kind {
    /// Its number in files.
    pub number: u8,
    /// The type that opens it.
    pub name: &'static str,
    pub(crate) hash: Hash,
    /// The length of its own header fields.
    pub(crate) fields: usize,
    pub fingerprints: Fingerprints,
    /// What its calls name the capacity.
    pub capacity: &'static str,
    /// A step of growth adds one in so many to the room.
    pub(crate) growth: usize,
    /// Whether neighbouring keys get neighbouring fingerprints. No growth would spread those.
    pub(crate) lumpy: bool,
}

/// How keys were mapped, as stored in the header.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hash {
    Xxh3 = 1,
    Mixer = 2,
    /// No hash: the file holds a map that keeps the keys' order.
    Ordered = 3,
}

/// What a fingerprint is, and so what a merge may do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fingerprints {
    /// The top bits of a hash. Cutting it short only raises the rate.
    Cuttable,
    /// The whole key. It is never cut, there is no rate, and so growth needs no limit.
    WholeKeys,
}

impl Kind {
    pub const MEMBERSHIP: &Kind = &Kind::new(1, "Rsqf", Hash::Xxh3, 28);
    /// Its header takes two cache lines, so that the lines of a mapped file are aligned.
    pub const BLOCKED: &Kind = &Kind::new(7, "BlockedRsqf", Hash::Xxh3, 100);
    /// It grows by a third: memory follows the data, and each entry is moved only about three times.
    pub const COUNTING: &Kind =
        &Kind { capacity: "distinct_keys", growth: 3, ..Kind::new(2, "Cqf", Hash::Xxh3, 52) };
    pub const EXACT: &Kind = &Kind {
        number: 3,
        name: "ExactCqf",
        hash: Hash::Mixer,
        fingerprints: Fingerprints::WholeKeys,
        ..*Kind::COUNTING
    };
    pub const RANGE: &Kind = &Kind::new(4, "RangeFilter", Hash::Ordered, 28);
    pub const BYTES_RANGE: &Kind = &Kind::new(5, "BytesRangeFilter", Hash::Ordered, 28);
    pub const PREFIX: &Kind = &Kind::new(6, "PrefixFilter", Hash::Xxh3, 16);
    pub const MAP: &Kind = &Kind::new(8, "RsqfMap", Hash::Xxh3, 32);
    /// Its tables grow by a quarter, since it has no other way to keep memory close to the data.
    pub const SCALABLE: &Kind = &Kind { growth: 4, ..Kind::new(9, "ScalableRsqf", Hash::Xxh3, 12) };
    pub const SHORT_RANGE: &Kind =
        &Kind { lumpy: true, ..Kind::new(10, "ShortRangeFilter", Hash::Xxh3, 36) };
    /// The same type as [`Self::BYTES_RANGE`], when it hashes prefixes too.
    pub const HASHED_BYTES_RANGE: &Kind = &Kind { number: 11, ..*Kind::BYTES_RANGE };

    pub(crate) const ALL: &[&Kind] = &[
        Kind::MEMBERSHIP,
        Kind::BLOCKED,
        Kind::COUNTING,
        Kind::EXACT,
        Kind::RANGE,
        Kind::BYTES_RANGE,
        Kind::PREFIX,
        Kind::MAP,
        Kind::SCALABLE,
        Kind::SHORT_RANGE,
        Kind::HASHED_BYTES_RANGE,
    ];

    const fn new(number: u8, name: &'static str, hash: Hash, fields: usize) -> Kind {
        Kind {
            number,
            name,
            hash,
            fields,
            fingerprints: Fingerprints::Cuttable,
            capacity: "capacity",
            growth: 1,
            lumpy: false,
        }
    }

    /// Whether answers are never wrong.
    pub fn is_exact(&self) -> bool {
        self.fingerprints == Fingerprints::WholeKeys
    }
}
