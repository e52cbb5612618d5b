//! Inputs for the fuzzers to start from, in states that a short run would not find.
//!
//! They are searched for, not written down, so they follow any change in how programs decode.
//! `.ci/fuzz` names its corpus in `RSQF_FUZZ_CORPUS`, and gets them there.
//!
//! Each has a first step that gives one of these: a block with so many open runs that its count saturates, a
//! tail of eight blocks or more, or a table that is 95% full.

use rsqf_tests::files::body;
use rsqf_tests::filter::Type;
use rsqf_tests::fuzzing::Fuzzer;
use rsqf_tests::interpreter::Lockstep;
use rsqf_tests::keys::{Len, Random, Source, Spot};
use rsqf_tests::program::{Op, Program};
use std::path::PathBuf;

/// Half of what `.ci/fuzz` allows, which leaves the fuzzer room to add steps.
const INPUT_LEN: usize = 128;
/// The first step reaches the state, and the others work in it.
const STEPS: usize = 5;

#[derive(Clone, Copy, Debug)]
enum State {
    /// A block has more open runs than its byte can count.
    Saturated,
    /// Runs go on for eight blocks or more past the last home slot.
    LongTail,
    /// 95% of the slots are in use.
    Full,
}

impl State {
    /// How many of the marks of a likely program `program` has, up to the first that it lacks.
    fn marks(self, program: &Program, width: u32) -> (usize, bool) {
        let Program { shape, ops } = program;
        let keys = match ops.first() {
            Some(Op::Insert(keys) | Op::InsertBatch(keys, ..)) => Some(keys),
            _ => None,
        };
        let source = keys.map(|keys| keys.source);
        let aimed = match (self, source) {
            (State::Full, Some(Source::Anywhere)) => [true; 3],
            (State::Saturated, Some(Source::Crowd(_, spread, extreme))) => {
                [true, spread % 10 == 9, !extreme]
            }
            (State::LongTail, Some(Source::Crowd(spot, _, extreme))) => {
                [true, matches!(spot, Spot::End), !extreme]
            }
            _ => [false; 3],
        };
        let slots = if matches!(self, State::Saturated) { 2048 } else { 1024 };
        let marks = [shape.width == width, shape.slots == slots, !shape.grows, keys.is_some()]
            .into_iter()
            .chain(aimed)
            .chain([keys.is_some_and(|keys| matches!(keys.len, Len::Fill))])
            .chain((1..STEPS).map(|step| ops.len() > step));
        (marks.clone().take_while(|&mark| mark).count(), marks.into_iter().all(|mark| mark))
    }

    /// Whether the table is in this state after the program's first step, by its stored bytes.
    fn is_reached(self, of: Type, program: &Program) -> bool {
        let filter = &Lockstep::new(&*of.start(program.shape)).run(&program.ops[..1]).filters[0];
        let (facts, file) = (filter.facts(), filter.bytes());
        let table = &file[body(&file)];
        let blocks = table.len() / (17 + 8 * facts.width as usize);
        let ones = |bytes: &[u8]| bytes.iter().map(|byte| byte.count_ones()).sum::<u32>();
        let mut open = 0;
        match self {
            State::Saturated => table.chunks(17).take(blocks).any(|block| {
                open = open + ones(&block[8..16]) - ones(&block[..8]);
                open > 255
            }),
            State::LongTail => blocks >= facts.slots / 64 + 8,
            State::Full => facts.total >= facts.slots as u128 * 19 / 20,
        }
    }
}

/// Changes one byte at a time, and keeps each change that leaves the program as promising.
fn search(of: Type, fuzzer: Fuzzer, state: State, width: u32, random: &mut Random) -> Vec<u8> {
    for _ in 0..50 {
        let mut input: Vec<u8> = (0..INPUT_LEN).map(|_| random.word() as u8).collect();
        let mut best = 0;
        for _ in 0..100_000 {
            let at = random.below(INPUT_LEN);
            let old = std::mem::replace(&mut input[at], random.word() as u8);
            let (first, program) = fuzzer.decode(&input).unwrap();
            match if first == of { state.marks(&program, width) } else { (0, false) } {
                (_, true) if state.is_reached(of, &program) => return input,
                (_, true) => break,
                (marks, _) if marks >= best => best = marks,
                _ => input[at] = old,
            }
        }
    }
    panic!("no input makes a {of:?} of width {width} {state:?}");
}

fn seeds(of: Type) {
    let fuzzer = if of == Type::Rsqf { Fuzzer::Membership } else { Fuzzer::Counting };
    let corpus = std::env::var_os("RSQF_FUZZ_CORPUS").map(PathBuf::from);
    let mut random = Random(1);
    for state in [State::Saturated, State::LongTail, State::Full] {
        for width in [8, 13] {
            let input = search(of, fuzzer, state, width, &mut random);
            // A crowd or a full table fills the lines and the spill of the other layout.
            let twin = (of == Type::Rsqf).then_some(Fuzzer::Blocked);
            for fuzzer in [fuzzer].into_iter().chain(twin) {
                fuzzer.run(&input);
                if let Some(corpus) = &corpus {
                    let folder = corpus.join(format!("{fuzzer:?}").to_lowercase());
                    let name = format!("seed-{of:?}-{state:?}-{width}").to_lowercase();
                    std::fs::create_dir_all(&folder).unwrap();
                    std::fs::write(folder.join(name), &input).unwrap();
                }
            }
        }
    }
}

#[test]
fn each_kind_has_inputs_that_reach_each_state() {
    [Type::Rsqf, Type::Cqf, Type::ExactCqf].into_iter().for_each(seeds);
}
