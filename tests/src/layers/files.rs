//! Any bytes as a map or a scalable filter: each way of opening them must agree, and none may panic.

use super::map_reference::Pairs;
use super::scalable_reference::Prefixes;
use crate::damage::reseal;
use crate::keys::Random;
use arbitrary::Arbitrary;
use rsqf::{RsqfMap, RsqfMapView, ScalableRsqf, ScalableRsqfView};

/// Changes to a file, after which its checksums are made right again.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Flip {
    /// The first byte, which wraps round. Half of all values are within the headers.
    pub at: u16,
    /// The bits to flip in it.
    pub bits: u8,
    /// Whether to scramble all the bytes after it too.
    pub scramble: bool,
}

impl Flip {
    /// The damaged file.
    pub fn apply(self, mut file: Vec<u8>) -> Vec<u8> {
        let at = usize::from(if self.at < 1 << 15 { self.at % 100 } else { self.at }) % file.len();
        file[at] ^= self.bits;
        let mut random = Random(self.bits.into());
        if self.scramble {
            file[at + 1..]
                .iter_mut()
                .take(4 * usize::from(self.bits))
                .for_each(|b| *b = random.word() as u8);
        }
        reseal_all(&mut file);
        file
    }
}

/// [`reseal`], and first the same for the tables of a scalable filter, as far as they can be found.
pub fn reseal_all(file: &mut [u8]) {
    let mut at = 40;
    while file.get(24) == Some(&9)
        && let Some(body_len) = file.get(at + 8..at + 16)
        && let Ok(body_len) = u32::try_from(u64::from_le_bytes(body_len.try_into().unwrap()))
        && let Some(table) = file[at..].get_mut(..(body_len as usize).saturating_add(64))
    {
        reseal(table);
        at += table.len();
    }
    reseal(file);
}

fn probes() -> Vec<u64> {
    [&[0, u64::MAX][..], &Random(0).words(100)].concat()
}

/// The checks that both kinds share. `$ask` makes every lookup on an unverified `$view`.
macro_rules! try_file {
    ($file:ident, $owned:ident, $view:ident, |$unverified:ident, $loaded:ident| $ask:expr) => {{
        let $loaded = $owned::from_bytes($file).ok();
        assert_eq!($view::new($file).is_ok(), $loaded.is_some());
        assert_eq!($view::from_owner($file.to_vec()).ok(), $loaded.as_ref().map($owned::as_view));
        match ($owned::read_from($file), &$loaded) {
            // A stream leaves whatever follows the filter.
            (Ok(streamed), None) => assert!(streamed.stored_len() < $file.len()),
            (streamed, _) => assert_eq!(streamed.ok(), $loaded),
        }
        if let Ok(mut $unverified) = $view::new_unverified($file) {
            for backend in crate::backends() {
                $unverified.set_backend(backend).unwrap();
                assert_eq!($unverified.validate().is_ok(), $loaded.is_some(), "{backend}");
                $ask;
            }
            assert!(
                $unverified.clone().to_bytes() == $file,
                "damage must not get a fresh checksum"
            );
            if $loaded.is_none() {
                assert!($unverified.empty_like().unwrap().merge_all([&$unverified]).is_err());
            }
        }
        // A 32-bit target lowers a limit that it cannot reach.
        let has_one_form = |loaded: &$owned| usize::BITS < 64 || loaded.to_bytes() == $file;
        $loaded.inspect(|loaded| assert!(has_one_form(loaded), "{loaded:?} has a second form"))
    }};
}

/// The map in `file`, if it is one.
pub fn try_map(file: &[u8]) -> Option<RsqfMap> {
    try_file!(file, RsqfMap, RsqfMapView, |view, loaded| {
        let step = view.len() / 32 + 1;
        let hashes: Vec<u64> =
            view.pairs().step_by(step).map(|pair| pair.0).chain(probes()).collect();
        match &loaded {
            Some(map) => Pairs::of(map).check(&view, &hashes),
            // Damage may give any values, so long as they fit and come to an end.
            None => view.get_hashes(&hashes, |i, mut values| {
                assert_eq!(view.contains_hash(hashes[i]), values.clone().count() > 0);
                assert!(values.all(|value| value >> view.value_bits() == 0));
            }),
        }
    })
}

/// The scalable filter in `file`, if it is one.
pub fn try_scalable(file: &[u8]) -> Option<ScalableRsqf> {
    let mut reference = None;
    try_file!(file, ScalableRsqf, ScalableRsqfView, |view, loaded| {
        let stored = view.tables().flat_map(|table| table.into_iter().step_by(7).take(32));
        let hashes: Vec<u64> = stored.chain(probes()).collect();
        match &loaded {
            Some(filter) => {
                reference
                    .get_or_insert_with(|| Prefixes::of(&filter.as_view()))
                    .check(&view, &hashes);
            }
            // Damage may give any answer, so long as it gives one.
            None => view.contains_hashes(&hashes, &mut vec![false; hashes.len()]),
        }
    })
}
