//! Damaged files: a loader refuses them or gets a sound filter, and an unverified view survives them.

use crate::files::{as_version_1, body, reseal};
use crate::filter::{Call, Filter, Kind, Other, Type};
use crate::interpreter::Lockstep;
use crate::keys::{Keys, Random, Target};
use crate::program::{Amount, Op, Route, Shape, Via};
use crate::reference::Reference;
use arbitrary::Arbitrary;

/// A sound file, and what happens to it.
#[derive(Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Damage {
    pub of: Type,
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
        let mut filter = self.of.start(Shape { slots: self.shape.slots.min(512), ..self.shape });
        let facts = filter.facts();
        let (bits, slots, width) = (facts.bits, facts.slots, facts.width);
        let target = Target { present: &[], added: &[], bits, slots, width, room: slots };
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
        let block_len = if self.of.is_blocked() { 25 } else { block_len };
        // Few, because one edit of the header often hides all the others.
        for edit in [&self.first_edit].into_iter().chain(&self.more_edits).take(4) {
            edit.apply(&mut file, header_len, block_len);
        }
        reseal(&mut file);
        let Some(loaded) = try_file(self.of, &file) else {
            return self.of.view(&file, false).map_or(Reach::Refused, |_| Reach::UnverifiedView);
        };
        // A header may allow growth that the steps would then ask for.
        let bounded = loaded.facts().capacity < 1 << 14
            && loaded.facts().max_capacity <= facts.max_capacity.max(1 << 14);
        // No reader need check that a set has no repeats, and a rewrite may then keep or drop them.
        let has_repeats =
            self.of.kind() == Kind::Set && loaded.entries().iter().any(|entry| entry.1 > 1);
        if file == filter.bytes() {
            return Reach::Unharmed;
        } else if bounded && !has_repeats {
            Lockstep::new(&*loaded).run(&self.then);
        }
        Reach::Loaded
    }
}

impl Edit {
    fn apply(self, file: &mut Vec<u8>, header_len: usize, block_len: usize) {
        let end = file.len() - 8;
        let (header, body) = file[..end].split_at_mut(header_len);
        let (len, blocks) = (body.len(), body.len() / block_len);
        let flip = |bytes: &mut [u8], bit: usize| bytes[bit / 8 % bytes.len()] ^= 1 << (bit % 8);
        match self {
            Edit::HeaderBit(bit) => flip(header, bit.into()),
            // An empty scalable filter has no body.
            _ if blocks == 0 => {}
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
pub fn try_file(of: Type, file: &[u8]) -> Option<Box<dyn Filter>> {
    let (loaded, is_set) =
        (of.load(file, Route::Slice).ok(), file.get(26).is_some_and(|flags| flags & 1 == 1));
    if is_set != (of.kind() == Kind::Set) {
        // The type that it is a file of makes the other checks.
        assert!(loaded.as_ref().is_none_or(|set| !is_set && set.check().is_ok()));
        return loaded;
    }
    assert_eq!(of.view(file, true).is_ok(), loaded.is_some());
    assert_eq!(of.load(file, Route::Owner).ok(), loaded);
    match (of.load(file, Route::Stream), &loaded) {
        // A stream leaves whatever follows the filter.
        (Ok(streamed), None) => {
            assert!(streamed.facts().stored_len < file.len() + 16 * usize::from(file[4] == 1))
        }
        (streamed, _) => assert_eq!(streamed.ok(), loaded),
    }
    if let Ok(mut view) = of.view(file, false) {
        let hashes = [&[0, u64::MAX][..], &Random(0).words(150)].concat();
        let reference = loaded.as_deref().map(Reference::of);
        for backend in crate::backends() {
            view.use_backend(backend);
            assert_eq!(view.check().is_ok(), loaded.is_some(), "{backend}");
            let stored = view.entries().into_iter().map(|entry| entry.0).step_by(7);
            let hashes: Vec<u64> = stored.take(300).chain(hashes.iter().copied()).collect();
            view.values(&hashes);
            for (&hash, in_batch) in hashes.iter().zip(view.count_batch(&hashes, Via::Hashes)) {
                // Damage may give any answer, so long as it gives one.
                let answers = [view.count_one(hash), in_batch.min(1)];
                if let Some(count) = reference.as_ref().map(|reference| reference.count(hash)) {
                    assert_eq!(answers, [count, count.min(1)], "{hash:#x} on {backend}");
                }
            }
        }
        assert!(view.bytes() == file, "a view must not give damage a fresh checksum");
        if loaded.is_none() {
            let mut sound = of.start(Shape::new(64, 8, false));
            let reference = &Reference::of(&*sound);
            assert!(sound.call(&Call::Merge(Other { file, reference }, 1)).is_err());
        }
    }
    loaded.inspect(|filter| assert!(writes(&**filter, file), "{filter:?} has a second form"))
}

/// Whether `filter` writes `file`, but for its version and the bytes that only Python reads.
fn writes(filter: &dyn Filter, file: &[u8]) -> bool {
    let (written, rate) =
        (filter.bytes(), |file: &[u8]| file[..body(file).start - 8].last_chunk::<8>().copied());
    // A 32-bit target lowers the limits that it cannot reach.
    let is_lowered = usize::BITS < 64 && filter.facts().max_capacity >= 1 << 24;
    (file[4] == 1 || rate(file) == rate(&written))
        && (is_lowered || as_version_1(&written) == as_version_1(file))
}
