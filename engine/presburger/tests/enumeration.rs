//! Random sets in a small box, against a list of their points.

use std::collections::BTreeSet;

use fastrand::Rng;
use tessir_presburger::{Extreme, Int, Linear, Relation, Set, System};

const EDGE: i64 = 4;

type Points = BTreeSet<Vec<i64>>;

fn all_points(dims: u32) -> Points {
    let longer = |point: Vec<i64>| (-EDGE..=EDGE).map(move |last| [&point[..], &[last]].concat());
    (0..dims).fold([Vec::new()].into(), |points: Points, _| points.into_iter().flat_map(longer).collect())
}

fn random_sum(rng: &mut Rng, dims: u32) -> Linear {
    (0..dims).fold(rng.i64(-12..=12).into(), |sum: Linear, var| sum + Linear::var(var) * rng.i64(-7..=7))
}

fn value(sum: &Linear, point: &[i64]) -> i64 {
    sum.substitute(|var| point[var as usize].into()).as_i64().unwrap()
}

fn random_system(rng: &mut Rng, dims: u32) -> (System, Points) {
    let mut system = System::new(dims);
    let mut points = all_points(dims);
    for var in (0..dims).map(Linear::var) {
        system.at_most(-EDGE, &var);
        system.at_most(&var, EDGE);
    }
    for _ in 0..rng.u32(1..5) {
        let sum = random_sum(rng, dims);
        match rng.u32(0..8) {
            0 => {
                system.equal(&sum, 0);
                points.retain(|point| value(&sum, point) == 0);
            }
            1 => {
                let quotient = system.floor_div(&sum, 3);
                system.equal(quotient * 3, &sum);
                points.retain(|point| value(&sum, point) % 3 == 0);
            }
            2 => {
                system.at_most(0, &sum);
                system.at_most(&sum, 2);
                points.retain(|point| (0..=2).contains(&value(&sum, point)));
            }
            _ => {
                system.at_most(0, &sum);
                points.retain(|point| value(&sum, point) >= 0);
            }
        }
    }
    (system, points)
}

fn random_set(rng: &mut Rng) -> (Set, Points) {
    let (system, points) = random_system(rng, 2);
    (Set::new(2, [system]), points)
}

fn points_of(set: &Set) -> Points {
    all_points(set.dims()).into_iter().filter(|point| set.contains(point).unwrap()).collect()
}

#[test]
fn emptiness_bounds_and_shadows() {
    let mut unknown = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (mut system, points) = random_system(rng, 3);
        // Large systems take another path. These further variables can always be met.
        for _ in 0..seed % 2 * 10 {
            let extra = system.fresh() * rng.i64(1..=2);
            let base = Linear::var(rng.u32(..system.vars() - 1));
            system.at_most(&base, &extra);
            system.at_most(&extra, base + 1);
        }
        match system.is_empty() {
            Some(is_empty) => assert_eq!(is_empty, points.is_empty(), "seed {seed}"),
            None => unknown += 1,
        }
        let sum = random_sum(rng, 3);
        let least = points.iter().map(|point| value(&sum, point)).min();
        match system.minimum(&sum) {
            Some(found) => assert_eq!(found, least.map_or(Extreme::Empty, |at| Extreme::At(at.into())), "seed {seed}"),
            None => unknown += 1,
        }
        let shadow = system.shadow(|var| var == 0).unwrap();
        for point in &points {
            assert!(shadow.inequalities().iter().all(|row| value(row, &point[..1]) >= 0), "seed {seed}");
            assert!(shadow.equalities().iter().all(|row| value(row, &point[..1]) == 0), "seed {seed}");
        }
    }
    assert!(unknown < 20, "{unknown} answers are unknown");
}

#[test]
fn sets_and_relations() {
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let (left, in_left) = random_set(rng);
        let (right, in_right) = random_set(rng);
        assert_eq!(points_of(&left.union(&right)), &in_left | &in_right);
        assert_eq!(points_of(&left.intersect(&right)), &in_left & &in_right);
        assert_eq!(points_of(&left.subtract(&right).unwrap()), &in_left - &in_right);
        let [first, second] = [left, right].map(|set| Relation::new(1, set));
        assert_eq!(points_of(&first.domain()), in_left.iter().map(|pair| vec![pair[0]]).collect());
        let chains = in_left
            .iter()
            .flat_map(|from| in_right.iter().filter(move |to| to[1] == from[1]).map(move |to| vec![from[0], to[0]]));
        assert_eq!(points_of(first.then(&second.inverse()).pairs()), chains.collect());
    }
}

#[test]
fn numbers_beyond_64_bits_are_exact() {
    let mut system = System::default();
    let [x, y] = [(); 2].map(|()| system.fresh());
    system.at_most(&x, i64::MAX);
    system.equal(&y, &x * i64::MAX);
    let square = &Int::from(i64::MAX) * &Int::from(i64::MAX);
    assert_eq!(system.maximum(&y), Some(Extreme::At(square.clone())));
    assert_eq!(system.minimum(&y), Some(Extreme::Unbounded));
    system.less(&y, square.clone());
    assert_eq!(system.maximum(&y), Some(Extreme::At(&square - &i64::MAX.into())));
}

#[test]
fn a_hard_question_is_unknown() {
    let rng = &mut Rng::with_seed(0);
    let mut system = System::new(24);
    (0..200).for_each(|_| system.at_most(random_sum(rng, 24), 20));
    assert_eq!(system.is_empty(), None);
}

#[test]
fn a_long_chain_is_within_the_budget() {
    let mut system = System::default();
    let links: Vec<Linear> = (0..1000).map(|_| system.fresh()).collect();
    system.equal(&links[0], 0);
    for pair in links.windows(2) {
        system.less(&pair[0], &pair[1]);
        system.at_most(&pair[1], &pair[0] + 2);
    }
    assert_eq!(system.minimum(&links[500]), Some(Extreme::At(500.into())));
    assert_eq!(system.maximum(&links[999]), Some(Extreme::At(1998.into())));
}
