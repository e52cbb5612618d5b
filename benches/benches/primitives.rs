//! Each primitive of each back end that this CPU has.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rsqf_arch::{Cpu, Isa, MAX_STRIDE, Words, dispatch};
use rsqf_benches::keys;
use std::hint::black_box;

const CALLS: usize = 1024;

/// Times `$body` over random words, inside one dispatch as the filters do.
macro_rules! primitive {
    ($criterion:ident, $name:literal, |$cpu:ident, $word:ident, $window:ident| $body:expr) => {
        let mut group = $criterion.benchmark_group($name);
        group.throughput(Throughput::Elements(CALLS as u64));
        let words = &keys::hashes(0..CALLS);
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        for token in Isa::ALL.into_iter().filter_map(Isa::detect) {
            group.bench_function(BenchmarkId::from_parameter(token.isa().name()), |bencher| {
                bencher.iter(|| {
                    let bytes = &mut bytes[..];
                    dispatch!(token, |$cpu| {
                        let mut sum = 0u64;
                        for &$word in words {
                            let $window = &mut bytes[$word as usize % 64 * MAX_STRIDE..];
                            sum = sum.wrapping_add($body);
                        }
                        sum
                    })
                })
            });
        }
        group.finish();
    };
}

fn primitives(criterion: &mut Criterion) {
    primitive!(criterion, "select_bit", |cpu, word, _window| cpu
        .select_bit(word, word as u32 % 32));
    primitive!(criterion, "equal_bytes", |cpu, word, window| cpu.equal_bytes(window, word as u8));
    primitive!(criterion, "lesser_bytes", |cpu, word, window| cpu.lesser_bytes(window, word as u8));
    primitive!(criterion, "rising_bytes", |cpu, word, window| cpu.rising_bytes(window));
    primitive!(criterion, "pick_bytes", |cpu, word, _window| {
        cpu.pick_bytes(word, word & 0x0707_0707_0707_0707)
    });
    primitive!(criterion, "insert_byte", |cpu, word, window| {
        cpu.insert_byte(window, word as u32 % 16, 24, word as u8);
        0
    });
    // One call selects in all of a back end's words: eight under AVX-512.
    primitive!(criterion, "select_words", |cpu, word, _window| {
        let (words, mut indices) = (cpu.words().splat(word), [0; 8]);
        words.select(words >> words.splat(59)).store(&mut indices);
        black_box(indices)[0]
    });
    primitive!(criterion, "balanced", |cpu, word, _window| cpu.balanced(
        word,
        word.rotate_left(3),
        2
    ));
    primitive!(criterion, "insert_bits", |cpu, word, window| {
        cpu.insert_bits(window, word as u32 % 64, 200, 10, word >> 54);
        0
    });
    primitive!(criterion, "remove_bits", |cpu, word, window| {
        cpu.remove_bits(window, word as u32 % 64, 200, 10, 0);
        0
    });
}

criterion_group!(benches, primitives);
criterion_main!(benches);
