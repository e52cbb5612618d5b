//! Timing rivals in turn.

use std::hint::black_box;
use std::time::Instant;

/// The nanoseconds that `work` takes for each of its `items`. Dropping its result is not counted.
pub fn time<R>(items: usize, work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1e9 / items as f64
}

/// The best time of each rival over `rounds`, in which they take turns. Noise only ever adds time.
pub fn race<const N: usize>(rounds: usize, mut rivals: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, rival) in best.iter_mut().zip(&mut rivals) {
            *best = best.min(rival());
        }
    }
    best
}

/// How often to repeat a job on so many keys: about as long whatever their number.
pub fn rounds_for(keys: usize) -> usize {
    (8_000_000 / keys.max(1)).clamp(1, 15)
}
