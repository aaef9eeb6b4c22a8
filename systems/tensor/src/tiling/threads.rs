//! Shares a copy among the threads of a GPU's block.

use super::Refusable;
use super::index::gcd;

/// The most bits that a thread moves at once.
const WIDEST_ACCESS: u64 = 128;

/// The most threads that a copy is shared among.
const MOST_THREADS: i64 = 1 << 16;

/// The counts that divide `shape` and use the most threads up to `budget`. The last dimension gets a thread for each
/// element, so that neighbours touch neighbouring memory.
fn most_threads(shape: &[i64], budget: i64) -> Option<Vec<i64>> {
    let (&size, inner) = shape.split_first()?;
    if inner.is_empty() {
        return (size <= budget).then(|| vec![size]);
    }
    let divisors = (1..=size.min(budget)).filter(|count| size % count == 0);
    let choices = divisors.filter_map(|count| Some([vec![count], most_threads(inner, budget / count)?].concat()));
    choices.rev().max_by_key(|counts| counts.iter().product::<i64>())
}

/// How many threads to use along each dimension of a copy of the static `shape`, whose elements have `bits` bits.
/// It uses all `threads` if it can, and then gives each as wide an access as `alignment`, in bits, allows.
///
/// # Errors
/// If the shape has no elements or more than three dimensions, or its rows need more threads than there are.
pub fn copy_threads(shape: &[i64], bits: u32, threads: i64, alignment: i64) -> Refusable<Vec<i64>> {
    if !(1..=3).contains(&shape.len()) || shape.iter().any(|&size| size <= 0) || bits == 0 {
        return Err("it needs a static shape of one to three dimensions, with elements".into());
    }
    if !(1..=MOST_THREADS).contains(&threads) {
        return Err(format!("the number of threads must be from 1 to {MOST_THREADS}"));
    }
    let bits = u64::from(bits);
    let alignment = u64::try_from(alignment).ok().filter(|&alignment| alignment > 0 && alignment % bits == 0);
    let row = shape[shape.len() - 1];
    let widest = gcd(gcd(alignment.unwrap_or(bits) / bits, row as u64), (WIDEST_ACCESS / bits).max(1)) as i64;
    let with_width = |width: i64| most_threads(&[&shape[..shape.len() - 1], &[row / width]].concat(), threads);
    let widths = std::iter::successors(Some(widest), |&width| (width % 2 == 0).then_some(width / 2));
    let mut choices = widths.filter_map(with_width);
    let first = choices.next().ok_or_else(|| format!("its rows need more than {threads} threads"))?;
    let uses_all = |counts: &Vec<i64>| counts.iter().product::<i64>() == threads;
    Ok(if uses_all(&first) { first } else { choices.find(uses_all).unwrap_or(first) })
}
