//! Every back end against the references.

use crate::support::{decoded, for_all};
use arbitrary::Unstructured;
use proptest::collection::vec;
use proptest::prelude::*;
use rsqf_arch::Isa;
use rsqf_tests::classic::{Classic, Slot};
use rsqf_tests::damage::{Damage, Reach};
use rsqf_tests::filter::Type;
use rsqf_tests::filter::uniform;
use rsqf_tests::interpreter::{Lockstep, run};
use rsqf_tests::keys::{Keys, Len, Random, Source, Spot};
use rsqf_tests::primitives::Arguments;
use rsqf_tests::program::{Amount, Form, Op, PairOp, Program, Shape, Via, Way, WholeOp};
use std::{cell::RefCell, collections::BTreeSet, io::Write};

fn programs() -> impl Strategy<Value = Program> {
    let steps = vec(decoded::<Op, 32>(), 0..24);
    (decoded::<Shape, 8>(), steps).prop_map(|(shape, ops)| Program { shape, ops })
}

#[test]
fn membership() {
    for_all(1, programs(), |program| run(Type::Rsqf, &program));
}

#[test]
fn sets() {
    for_all(
        1,
        (prop::sample::select(&[Type::RsqfSet, Type::BlockedRsqfSet][..]), programs()),
        |(of, program)| run(of, &program),
    );
}

#[test]
fn blocked() {
    for_all(1, programs(), |program| run(Type::BlockedRsqf, &program));
}

#[test]
fn scalable() {
    for_all(
        1,
        (prop::sample::select(&[Type::ScalableRsqf, Type::ScalableRsqfSet][..]), programs()),
        |(of, program)| run(of, &program),
    );
}

#[test]
fn maps() {
    for_all(1, programs(), |program| run(Type::RsqfMap, &program));
}

#[test]
fn counting() {
    for_all(1, programs(), |program| run(Type::Cqf, &program));
}

#[test]
fn exact() {
    for_all(1, programs(), |program| run(Type::ExactCqf, &program));
}

/// Steps that are drawn freely seldom merge two filters that both hold much.
#[test]
fn chains_of_merges() {
    let links = vec(decoded::<(Type, Shape, Form, WholeOp), 24>(), 1..5);
    for_all(1, (decoded::<(Type, Shape), 8>(), links), |((of, shape), links)| {
        let fill = Keys { source: Source::Anywhere, len: Len::HalfFill, seed: shape.width as u16 };
        let ops = links.into_iter().flat_map(|(next, shape, form, then)| {
            let pair = [PairOp::Start(next, shape, fill), PairOp::Swap, PairOp::Merge(false, form)];
            pair.map(Op::Pair).into_iter().chain([Op::Whole(then), Op::Insert(fill)])
        });
        run(of, &Program { shape, ops: ops.collect() });
    });
}

/// Fills a table to 95%, then removes and adds again at that load, by each kind of call.
fn churn(source: Source, seed: u16) -> Vec<Op> {
    let keys = |source, len, n: u16| Keys { source, len, seed: seed.wrapping_add(n) };
    vec![
        Op::InsertBatch(keys(source, Len::HalfFill, 0), Way::Hashes, Form::Plain),
        Op::Insert(keys(source, Len::Fill, 1)),
        Op::Look(keys(Source::Anywhere, Len::Many(80), 2), Via::Hashes),
        Op::Look(keys(Source::Neighbours, Len::Many(80), 3), Via::Keys),
        Op::Remove(keys(Source::Present, Len::Some(63), 4), Amount::One),
        Op::InsertBatch(keys(source, Len::Fill, 5), Way::Keys, Form::Plain),
        Op::RemoveBatch(keys(Source::Present, Len::Many(60), 6), Via::Hashes, Form::Plain),
        Op::Add(keys(Source::Present, Len::Some(40), 7), Amount::Few(seed as u8)),
        Op::InsertBatch(keys(Source::Present, Len::HalfFill, 8), Way::Hashes, Form::Plain),
        Op::Whole(WholeOp::SetRate(0, Form::Plain)),
        Op::Whole(WholeOp::Resize(100, 0, Form::Plain)),
    ]
}

#[test]
fn every_width_when_full() {
    for width in 2..=58 {
        let crowd = Source::Crowd([Spot::End, Spot::Start][width as usize % 2], 6, false);
        for (slots, source) in [(512, Source::Anywhere), (320, crowd)] {
            let program = Program {
                shape: Shape::new(slots, width, false),
                ops: churn(source, width as u16),
            };
            [Type::Rsqf, Type::BlockedRsqf, Type::Cqf].into_iter().for_each(|of| run(of, &program));
        }
    }
}

#[test]
fn fast_widths_when_full() {
    let widths = prop::sample::select(&[7, 8, 9, 10, 13, 16][..]);
    let cases = (
        prop::sample::select(&[Type::Rsqf, Type::Cqf, Type::ExactCqf][..]),
        widths,
        8..48usize,
        any::<u16>(),
    );
    for_all(1, cases, |(of, width, blocks, seed)| {
        let shape = Shape::new(64 * blocks, width, false);
        run(of, &Program { shape, ops: churn(Source::Anywhere, seed) });
    });
}

/// Most back ends look a batch up in stages only once the remainders pass 1 MiB.
fn large_table(of: Type) {
    let keys = |source, fives, seed| Keys { source, len: Len::Many(fives), seed };
    // Stretches of 512 home slots: half full, nearly full, and one that saturates the last blocks.
    let stretches = [(Spot::Start, 50), (Spot::Slot(40_000), 97), (Spot::End, 255)]
        .map(|(spot, fives)| (Source::Crowd(spot, 9, false), fives));
    let mut ops = Vec::from(
        stretches.map(|(at, n)| Op::InsertBatch(keys(at, n, 0), Way::Hashes, Form::Plain)),
    );
    ops.push(Op::AddBatch(keys(Source::Present, 10, 1), Amount::Few(5)));
    ops.push(Op::RemoveBatch(keys(Source::Present, 20, 2), Via::Keys, Form::Plain));
    for source in [stretches[1].0, Source::Neighbours, Source::Anywhere] {
        ops.push(Op::Look(keys(source, 60, 3), Via::Keys));
    }
    for (slots, width) in [(1 << 21, 8), (1 << 20, 11)] {
        let start = of.start(Shape::new(slots, width, false));
        let facts = Lockstep::new(&*start).run(&ops).facts();
        assert!(facts.slots * facts.width as usize / 8 > 1 << 20, "{facts:?}");
        assert_eq!(facts.width, width);
    }
}

#[test]
fn batches_in_large_tables() {
    // `ExactCqf` runs the same code as `Cqf`.
    large_table(Type::Rsqf);
    large_table(Type::Cqf);
}

/// The same path with no reference to keep, which is cheap enough for any emulator.
#[test]
fn a_batch_in_one_large_table() {
    let (keys, mut found) = (Vec::from_iter(0..600), [false; 600]);
    for backend in rsqf_tests::backends() {
        let mut filter = rsqf::Rsqf::with_slots(1 << 21, 8).unwrap();
        filter.set_backend(backend).unwrap();
        filter.insert_many(&keys[..300]).unwrap();
        filter.contains_many(&keys, &mut found);
        assert_eq!(found, std::array::from_fn(|key| key < 300), "{backend}");
    }
}

#[test]
fn each_back_end_is_tested_or_named() {
    let tested = Lockstep::new(&*Type::Rsqf.start(Shape::new(64, 8, false))).filters;
    let tested: Vec<String> =
        tested.iter().map(|filter| filter.facts().backend.to_string()).collect();
    let (_, others): (Vec<_>, Vec<_>) =
        Isa::ALL.into_iter().partition(|isa| tested.iter().any(|name| name == isa.name()));
    if std::env::var_os("RSQF_TEST_BACKENDS").is_none() {
        assert!(others.iter().all(|isa| isa.detect().is_none()), "{others:?}");
    }
    let others: Vec<_> = others.into_iter().map(Isa::name).collect();
    // The harness holds back what `eprintln!` prints, but not this.
    let note =
        format!("back ends tested: {}; NOT tested: {}\n", tested.join(", "), others.join(", "));
    std::io::stderr().write_all(note.as_bytes()).unwrap();
}

#[test]
fn primitives() {
    for_all(40, decoded::<Arguments, 96>(), |arguments| arguments.check());
}

#[test]
fn damaged_files() {
    let reached = RefCell::new(BTreeSet::new());
    let check = |damage: Damage| _ = reached.borrow_mut().insert((damage.of, damage.check()));
    for_all(4, decoded::<Damage, 128>(), check);
    // A short run may miss an outcome, so more cases follow until it has had each.
    let mut more = (0..4096).map(|seed| Random(seed).words(16));
    for of in Type::ALL {
        for reach in [Reach::Refused, Reach::UnverifiedView, Reach::Loaded] {
            while !reached.borrow().contains(&(of, reach)) {
                let words = more.next().unwrap_or_else(|| panic!("no {of:?} is {reach:?}"));
                let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
                check(Unstructured::new(&bytes).arbitrary().unwrap());
            }
        }
    }
}

/// A textbook example, with 3-bit remainders: (2, 5), (2, 1) and (3, 4), in that order.
#[test]
fn the_classic_filter_follows_the_worked_trace() {
    let slot = |remainder, [occupied, continuation, shifted]: [u8; 3]| Slot {
        remainder,
        occupied: occupied == 1,
        continuation: continuation == 1,
        shifted: shifted == 1,
    };
    let empty = Slot::default();
    let trace = [
        ((2, 5), [slot(5, [1, 0, 0]), empty, empty]),
        ((2, 1), [slot(1, [1, 0, 0]), slot(5, [0, 1, 1]), empty]),
        ((3, 4), [slot(1, [1, 0, 0]), slot(5, [1, 1, 1]), slot(4, [0, 0, 1])]),
    ];
    let (mut classic, mut filter) = (Classic::default(), rsqf::Rsqf::with_slots(64, 3).unwrap());
    let hash = |quotient: usize, remainder: u64| (quotient as u64) << 58 | remainder << 55;
    let mut hashes = Vec::new();
    for ((quotient, remainder), [a, b, c]) in trace {
        classic.insert(quotient, remainder);
        let slots: [Slot; 8] = std::array::from_fn(|i| classic.slot(i));
        assert_eq!(slots, [empty, empty, a, b, c, empty, empty, empty]);

        hashes.push(hash(quotient, remainder));
        filter.insert(uniform(hash(quotient, remainder))).unwrap();
        rsqf_tests::classic::assert_same_slots(&filter, hashes.iter().copied());
    }
    for (remainder, present) in [(1, true), (6, false)] {
        assert_eq!(classic.contains(2, remainder), present);
        assert_eq!(filter.contains(uniform(hash(2, remainder))), present);
    }
}
