//! Unions of systems, and relations.

use crate::eliminate::Budget;
use crate::{Extreme, Linear, System, Var};

/// A union of systems. Their first variables are the coordinates; the others only need to exist.
#[derive(Clone, Debug)]
pub struct Set {
    dims: u32,
    parts: Vec<System>,
}

fn vars(range: impl IntoIterator<Item = Var>) -> Vec<Linear> {
    range.into_iter().map(Linear::var).collect()
}

impl Set {
    /// The points with `dims` coordinates that lie in any of `parts`.
    ///
    /// # Panics
    /// If a part has fewer variables.
    pub fn new(dims: u32, parts: impl IntoIterator<Item = System>) -> Self {
        let parts: Vec<System> = parts.into_iter().collect();
        assert!(parts.iter().all(|part| part.vars() >= dims), "a part needs a variable for each coordinate");
        Self { dims, parts }
    }

    /// The number of coordinates.
    pub fn dims(&self) -> u32 {
        self.dims
    }

    /// Whether there is no point.
    pub fn is_empty(&self) -> Option<bool> {
        let budget = &mut Budget::new();
        for part in &self.parts {
            if !part.is_empty_within(budget)? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Whether the set has `point`.
    pub fn contains(&self, point: &[i64]) -> Option<bool> {
        let point: Vec<Linear> = point.iter().map(|&value| value.into()).collect();
        Self::new(0, [System::default()]).restricted(self, &point).is_empty().map(|is_empty| !is_empty)
    }

    /// The points of either set.
    pub fn union(&self, other: &Self) -> Self {
        assert_eq!(self.dims, other.dims, "the sets must have the same coordinates");
        Self::new(self.dims, self.parts.iter().chain(&other.parts).cloned())
    }

    /// The points of both sets.
    pub fn intersect(&self, other: &Self) -> Self {
        self.restricted(other, &vars(0..self.dims))
    }

    /// The points at which the sums `point` are a point of `other`.
    fn restricted(&self, other: &Self, point: &[Linear]) -> Self {
        assert_eq!(point.len(), other.dims as usize, "the point must have the set's coordinates");
        let both = |own: &System, part: &System| {
            let mut both = own.clone();
            both.include(part, point);
            both
        };
        Self::new(self.dims, self.parts.iter().flat_map(|own| other.parts.iter().map(move |part| both(own, part))))
    }

    /// The points that `other` lacks. Unknown also if `other` has further variables that are not quotients.
    pub fn subtract(&self, other: &Self) -> Option<Self> {
        assert_eq!(self.dims, other.dims, "the sets must have the same coordinates");
        let budget = &mut Budget::new();
        let mut parts = self.parts.clone();
        for hole in &other.parts {
            (self.dims..hole.vars()).all(|var| hole.quotient(var).is_some()).then_some(())?;
            for mut inside in std::mem::take(&mut parts) {
                let images = inside.images(hole, &vars(0..self.dims));
                let halves = hole.equalities().iter().flat_map(|row| [row.clone(), -row]);
                for row in halves.chain(hole.inequalities().iter().cloned()) {
                    let row = row.substitute(|var| images[var as usize].clone());
                    let mut outside = inside.clone();
                    outside.less(&row, 0);
                    if !outside.is_empty_within(budget)? {
                        parts.push(outside);
                    }
                    inside.at_most(0, row);
                }
            }
        }
        Some(Self::new(self.dims, parts))
    }

    /// Whether `other` has every point, as far as [`Self::subtract`] knows.
    pub fn is_subset_of(&self, other: &Self) -> Option<bool> {
        self.subtract(other)?.is_empty()
    }

    /// The values that the sums `coordinates` take together.
    pub fn project(&self, coordinates: &[Linear]) -> Self {
        let dims = coordinates.len() as u32;
        let image = |part: &System| {
            let mut image = System::new(dims);
            let old = image.include(part, &[]);
            for (new, sum) in (0..).zip(coordinates) {
                image.equal(Linear::var(new), sum.substitute(|var| old[var as usize].clone()));
            }
            image
        };
        Self::new(dims, self.parts.iter().map(image))
    }

    /// The greatest value of a sum of coordinates.
    pub fn maximum(&self, sum: &Linear) -> Option<Extreme> {
        self.parts.iter().try_fold(Extreme::Empty, |best, part| {
            Some(match (best, part.maximum(sum)?) {
                (Extreme::At(best), Extreme::At(own)) => Extreme::At(best.max(own)),
                (Extreme::Empty, other) | (other, Extreme::Empty) => other,
                _ => Extreme::Unbounded,
            })
        })
    }
}

/// A set of pairs of points.
#[derive(Clone, Debug)]
pub struct Relation {
    inputs: u32,
    pairs: Set,
}

impl Relation {
    /// Relates the first `inputs` coordinates of each point to the others.
    pub fn new(inputs: u32, pairs: Set) -> Self {
        assert!(inputs <= pairs.dims, "the pairs must have a coordinate for each input");
        Self { inputs, pairs }
    }

    /// The pairs, with the inputs first.
    pub fn pairs(&self) -> &Set {
        &self.pairs
    }

    /// The points that are related to some point.
    pub fn domain(&self) -> Set {
        self.pairs.project(&vars(0..self.inputs))
    }

    /// The points that those of `set` are related to.
    pub fn apply(&self, set: &Set) -> Set {
        self.pairs.restricted(set, &vars(0..self.inputs)).project(&vars(self.inputs..self.pairs.dims))
    }

    /// Each pair the other way round.
    pub fn inverse(&self) -> Self {
        let swapped = vars((self.inputs..self.pairs.dims).chain(0..self.inputs));
        Self::new(self.pairs.dims - self.inputs, self.pairs.project(&swapped))
    }

    /// This relation, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let middle_end = self.pairs.dims;
        let end = self.inputs + next.pairs.dims;
        let triples = Set::new(end, [System::new(end)])
            .restricted(&self.pairs, &vars(0..middle_end))
            .restricted(&next.pairs, &vars(self.inputs..end));
        Self::new(self.inputs, triples.project(&vars((0..self.inputs).chain(middle_end..end))))
    }
}
