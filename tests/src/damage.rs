//! Damaged files: a loader refuses them or gets a sound filter, and an unverified view survives them.

use crate::filter::{Filter, Kind};
use crate::interpreter::Lockstep;
use crate::keys::{Keys, Random, Target};
use crate::program::{Amount, Combination, Op, Route, Shape, Via};
use crate::reference::Multiset;
use arbitrary::Arbitrary;
use rsqf::Backend;
use std::ops::Range;

const CHECKSUM_LEN: usize = 8;

/// Where the table lies in a file whose header has its true length.
pub fn body(file: &[u8]) -> Range<usize> {
    u16::from_le_bytes([file[6], file[7]]).into()..file.len() - CHECKSUM_LEN
}

/// Makes the checksum right again.
pub fn reseal(file: &mut [u8]) {
    if let Some((covered, checksum)) = file.split_last_chunk_mut::<CHECKSUM_LEN>() {
        *checksum = xxhash_rust::xxh3::xxh3_64(covered).to_le_bytes();
    }
}

/// A sound file, and what happens to it.
#[derive(Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Damage {
    pub kind: Kind,
    /// Which layout a membership filter has.
    pub blocked: bool,
    pub shape: Shape,
    /// Early in the input, so that even a short one does damage.
    pub first_edit: Edit,
    pub contents: [(Keys, Amount); 2],
    /// What to do with the filter, if the file still loads.
    pub then: [Op; 2],
    pub more_edits: Vec<Edit>,
}

/// One change to a file. Offsets wrap round.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Edit {
    /// Flips a bit of the header.
    HeaderBit(u16),
    /// Flips a bit of the metadata.
    MetadataBit(u16),
    /// Flips a bit anywhere in the body.
    BodyBit(u32),
    /// Sets up to 255 bytes of the body to one value.
    Fill(u16, u8, u8),
    /// Makes the whole body random.
    Scramble(u16),
    /// Adds or drops up to three blocks at the end, and says so in the header.
    Blocks(i8),
}

/// How far a damaged file got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The edits changed nothing.
    Unharmed,
    /// Nothing opened it.
    Refused,
    /// Only an unverified view opened it.
    UnverifiedView,
    /// It is another sound filter.
    Loaded,
}

impl Damage {
    /// Makes the file, damages it, makes its checksum right again and tries it.
    pub fn check(&self) -> Reach {
        match self.kind {
            Kind::Membership if self.blocked => self.check_as::<rsqf::BlockedRsqf>(),
            Kind::Membership => self.check_as::<rsqf::Rsqf>(),
            Kind::Counting => self.check_as::<cqf::Cqf>(),
            Kind::Exact => self.check_as::<cqf::ExactCqf>(),
        }
    }

    fn check_as<F: Filter>(&self) -> Reach {
        let mut filter = F::start(Shape { slots: self.shape.slots.min(512), ..self.shape });
        let facts = filter.facts();
        let contents = &Multiset::new(F::KIND, facts.bits);
        let target = Target { contents, slots: facts.slots, width: facts.width, room: facts.slots };
        for (keys, amount) in self.contents {
            // A refusal leaves a filter that is just as good to damage.
            keys.hashes(&target)
                .iter()
                .take(500)
                .for_each(|&h| _ = filter.add_one(h, amount.get()));
        }
        let mut file = filter.bytes();
        let (header_len, block_len) = (body(&file).start, 17 + 8 * filter.facts().width as usize);
        // Lines have no blocks, and are edited as if they had small ones.
        let block_len = if F::BLOCKED { 25 } else { block_len };
        // Few, because one edit of the header often hides all the others.
        for edit in [&self.first_edit].into_iter().chain(&self.more_edits).take(4) {
            edit.apply(&mut file, header_len, block_len);
        }
        reseal(&mut file);
        // A header may allow growth that the steps would then ask for.
        let modest = |loaded: &F| loaded.facts().capacity < 1 << 14;
        let bounded = |loaded: &F| loaded.facts().max_capacity <= facts.max_capacity.max(1 << 14);
        let Some(loaded) = try_file::<F>(&file) else {
            return F::unverified_view(&file).map_or(Reach::Refused, |_| Reach::UnverifiedView);
        };
        if file == filter.bytes() {
            return Reach::Unharmed;
        } else if modest(&loaded) && bounded(&loaded) {
            Lockstep::new(loaded).run(&self.then);
        }
        Reach::Loaded
    }
}

impl Edit {
    fn apply(self, file: &mut Vec<u8>, header_len: usize, block_len: usize) {
        let end = file.len() - CHECKSUM_LEN;
        let (header, body) = file[..end].split_at_mut(header_len);
        let (len, blocks) = (body.len(), body.len() / block_len);
        let flip = |bytes: &mut [u8], bit: usize| bytes[bit / 8 % bytes.len()] ^= 1 << (bit % 8);
        match self {
            Edit::HeaderBit(bit) => flip(header, bit.into()),
            Edit::MetadataBit(bit) => flip(&mut body[..17 * blocks], bit.into()),
            Edit::BodyBit(bit) => flip(body, bit as usize),
            Edit::Fill(at, count, byte) => {
                body[usize::from(at) % len..].iter_mut().take(count.into()).for_each(|b| *b = byte);
            }
            Edit::Scramble(seed) => {
                let mut random = Random(seed.into());
                body.fill_with(|| random.word() as u8);
            }
            Edit::Blocks(by) => {
                let after = blocks.saturating_add_signed((by % 4).into()).max(1);
                let (metadata, remainders) = body.split_at(17 * blocks);
                let (mut metadata, mut remainders) = (metadata.to_vec(), remainders.to_vec());
                metadata.resize(17 * after, 0);
                remainders.resize((block_len - 17) * after, 0);
                header[8..16].copy_from_slice(&((after * block_len) as u64).to_le_bytes());
                file.splice(header_len..end, metadata.into_iter().chain(remainders));
            }
        }
    }
}

/// Opens any bytes in every way, and returns the filter if they are one.
///
/// All ways must agree, every call on an unverified view must end, and an accepted file must be the
/// one that its filter writes.
pub fn try_file<F: Filter>(file: &[u8]) -> Option<F> {
    let loaded = F::load(file, Route::Slice).ok();
    assert_eq!(F::view(file).is_ok(), loaded.is_some());
    assert_eq!(F::load(file, Route::Owner).ok(), loaded);
    match (F::load(file, Route::Stream), &loaded) {
        // A stream leaves whatever follows the filter.
        (Ok(streamed), None) => assert!(streamed.facts().stored_len < file.len()),
        (streamed, _) => assert_eq!(streamed.ok(), loaded),
    }
    if let Ok(mut view) = F::unverified_view(file) {
        let hashes = [&[0, u64::MAX][..], &Random(0).words(150)].concat();
        let reference = loaded
            .as_ref()
            .map(|filter| Multiset::of(F::KIND, filter.facts().bits, filter.entries()).unwrap());
        for backend in crate::backends() {
            view.use_backend(backend);
            assert_eq!(view.check().is_ok(), loaded.is_some(), "{backend}");
            let stored = view.entries().into_iter().map(|entry| entry.0).step_by(7);
            let hashes: Vec<u64> = stored.chain(hashes.iter().copied()).collect();
            for (&hash, in_batch) in hashes.iter().zip(view.count_batch(&hashes, Via::Hashes)) {
                // Damage may give any answer, so long as it gives one.
                let answers = [view.count_one(hash), in_batch];
                if let Some(reference) = &reference {
                    assert_eq!(answers, [reference.answer(hash); 2], "{hash:#x} on {backend}");
                }
            }
        }
        assert!(view.bytes() == file, "a view must not give damage a fresh checksum");
        if loaded.is_none() {
            let sound = F::start(Shape::new(64, 8, false));
            assert!(sound.combine_with(file, Combination::Union).is_err());
            assert!(F::merge_files(&[file], Backend::default()).is_err());
        }
    }
    loaded.inspect(|filter| assert!(writes(filter, file), "{filter:?} has a second form"))
}

/// Whether `filter` writes `file`, but for limits that a 32-bit target cannot reach and so lowers.
fn writes(filter: &impl Filter, file: &[u8]) -> bool {
    const UNREACHABLE: usize = 1 << 24;
    let (facts, mut written) = (filter.facts(), filter.bytes());
    for (field, limit) in [(44..50, facts.capacity), (50..56, facts.max_capacity)] {
        let stored = file[field.clone()].iter().rfold(0, |n, &byte| n << 8 | u64::from(byte));
        if usize::BITS < 64 && limit >= UNREACHABLE && stored >= limit as u64 {
            written[field.clone()].copy_from_slice(&file[field]);
            reseal(&mut written);
        }
    }
    written == file
}
