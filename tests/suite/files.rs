//! Stored filters: damaged, foreign, streamed and read in place.

use crate::support::{assert_says, on_each_kind};
use cqf::{Cqf, ExactCqf};
use rsqf::{Error, Rsqf};
use rsqf_tests::damage::{body, reseal, try_file};
use rsqf_tests::filter::{Filter, Whole};
use rsqf_tests::keys::Random;
use rsqf_tests::program::{Route, Shape};
use std::io::{self, ErrorKind, Read};

/// Three blocks with counters and a tail, and places that no fingerprint has.
fn small<F: Filter>() -> F {
    let (mut filter, mut random) = (F::start(Shape::new(192, 7, false)), Random(7));
    (0..100).for_each(|i| _ = filter.add_one(random.word(), 1 + i % 7 / 5 * i).unwrap());
    (0..5).for_each(|i| _ = filter.add_one(!(i << 50), 1).unwrap());
    filter
}

#[track_caller]
fn assert_refused<F: Filter>(file: &[u8], words: &[&str]) {
    Route::ALL.into_iter().for_each(|route| assert_says(F::load(file, route), words));
    assert!(try_file::<F>(file).is_none());
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    fn check<F: Filter>() {
        let file = small::<F>().bytes();
        (0..file.len()).for_each(|len| assert_refused::<F>(&file[..len], &["truncated"]));
        let longer = [&file[..], &[0]].concat();
        assert_says(F::load(&longer, Route::Slice), &["trailing"]);
        assert_says(F::unverified_view(&longer), &["trailing"]);
    }
    on_each_kind!(check);
}

#[test]
fn every_flipped_bit_is_refused() {
    fn check<F: Filter>() {
        let file = small::<F>().bytes();
        for bit in 0..8 * file.len() {
            let mut flipped = file.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(try_file::<F>(&flipped).is_none(), "bit {bit}");
            // With the checksum made right, it is refused or else a sound filter.
            reseal(&mut flipped);
            try_file::<F>(&flipped).inspect(|sound| assert_eq!(sound.check(), Ok(())));
        }
    }
    on_each_kind!(check);
}

#[test]
fn a_body_of_one_byte_value_is_refused() {
    fn check<F: Filter>() {
        for byte in [0xff, 0x55, 0x01, 0] {
            let mut file = small::<F>().bytes();
            let table = body(&file);
            file[table].fill(byte);
            assert_refused::<F>(&file, &["checksum"]);
            reseal(&mut file);
            assert_refused::<F>(&file, &["corrupt"]);
        }
    }
    on_each_kind!(check);
}

#[test]
fn a_header_that_claims_a_huge_table_is_refused_before_allocating() {
    fn check<F: Filter>() {
        // Consistent in itself: 2^29 slots of 8 bits, and a body to match.
        let mut file = small::<F>().bytes();
        file[8..16].copy_from_slice(&((1u64 << 23) * (17 + 64)).to_le_bytes());
        file[28] = 29 + 8;
        file[32..38].copy_from_slice(&(1u64 << 29).to_le_bytes()[..6]);
        reseal(&mut file);
        let used = allocation_counter::measure(|| assert_refused::<F>(&file, &["truncated"]));
        assert!(used.bytes_max < 200_000, "{used:?}");
    }
    on_each_kind!(check);
}

#[test]
fn what_this_release_does_not_know_is_named() {
    fn check<F: Filter>() {
        let edits = [
            (0, b'X', "not an rsqf filter"),
            (4, 2, "format version 2"),
            (6, 200, "header length 200"),
            (24, 99, "kind of filter 99"),
            (25, 99, "hash 99"),
            (26, 1, "flags 1"),
            (29, 1, "reserved"),
        ];
        for (offset, byte, cause) in edits {
            let mut file = small::<F>().bytes();
            file[offset] = byte;
            reseal(&mut file);
            assert_refused::<F>(&file, &[cause]);
        }
    }
    on_each_kind!(check);
}

#[test]
fn another_kind_of_file_says_what_opens_it() {
    assert_refused::<Rsqf>(&small::<Cqf>().to_bytes(), &["open it with Cqf"]);
    assert_refused::<Cqf>(&small::<ExactCqf>().to_bytes(), &["open it with ExactCqf"]);
    assert_refused::<ExactCqf>(&small::<Rsqf>().to_bytes(), &["open it with Rsqf"]);
}

#[test]
fn a_view_works_at_any_address_and_allocates_nothing() {
    fn check<F: Filter>() {
        for filter in [small::<F>(), F::start(Shape::new(64, 8, true))] {
            for offset in 0..64 {
                let shifted = [vec![0; offset], filter.bytes()].concat();
                let view = F::view(&shifted[offset..]).unwrap();
                assert_eq!(view.entries(), filter.entries());
                let probes = filter.entries().into_iter().map(|entry| entry.0).chain([0, !0]);
                probes.for_each(|hash| assert_eq!(view.count_one(hash), filter.count_one(hash)));
            }
            let file = filter.bytes();
            // The one allocation is the test's own box.
            assert_eq!(allocation_counter::measure(|| drop(F::view(&file))).count_total, 1);
        }
    }
    on_each_kind!(check);
}

/// Gives three bytes at a time, and is interrupted before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(ErrorKind::Interrupted.into()) } else { (&mut self.0).take(3).read(buffer) }
    }
}

#[test]
fn filters_follow_each_other_in_one_stream() {
    let all = (small::<Rsqf>(), small::<Cqf>(), small::<ExactCqf>());
    let bytes = [all.0.streamed(), all.1.streamed(), all.2.streamed(), b"rest".to_vec()].concat();
    let mut input = Trickle(&bytes, false);
    assert_eq!(Rsqf::read_from(&mut input).unwrap(), all.0);
    assert_eq!(Cqf::read_from(&mut input).unwrap(), all.1);
    assert_eq!(ExactCqf::read_from(&mut input).unwrap(), all.2);
    assert_eq!(input.0, b"rest");
}

#[test]
fn a_stream_keeps_the_kind_of_its_error() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(ErrorKind::ConnectionReset.into())
        }
    }
    let filter = small::<Rsqf>();
    let start = &filter.to_bytes()[..100];
    assert_eq!(
        Rsqf::read_from(start.chain(Broken)).unwrap_err().kind(),
        ErrorKind::ConnectionReset
    );
    let cut = Rsqf::read_from(start).unwrap_err();
    assert_eq!(cut.kind(), ErrorKind::UnexpectedEof);
    assert!(matches!(cut.downcast(), Ok(Error::WrongLength { found: 100, .. })));
    assert_eq!(filter.write_to(&mut [0; 100][..]).unwrap_err().kind(), ErrorKind::WriteZero);
}

#[test]
fn streaming_makes_no_second_copy() {
    let filter = Rsqf::from_keys(0..1_000_000, 0.01).unwrap();
    assert_eq!(allocation_counter::measure(|| filter.write_to(io::sink()).unwrap()).bytes_max, 0);
    let file = filter.to_bytes();
    let read =
        allocation_counter::measure(|| assert_eq!(Rsqf::read_from(&file[..]).unwrap(), filter));
    assert!(read.bytes_max as usize <= file.len() + file.len() / 10, "{read:?}");
}
