//! The range of an integer of up to 64 bits, read with a sign and without.

/// The least and the greatest of some numbers.
pub type Interval = [i128; 2];

/// What is known of an integer, or of each lane of a vector. An `index` has 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    /// The number of bits.
    pub width: u32,
    /// Its values as a signed number.
    pub signed: Interval,
    /// Its values as an unsigned number.
    pub unsigned: Interval,
}

/// The least interval that holds all of `numbers`, unless one of them is unknown.
pub fn hull(numbers: impl IntoIterator<Item = Option<i128>>) -> Option<Interval> {
    numbers
        .into_iter()
        .try_fold([i128::MAX, i128::MIN], |[least, most], next| Some([least.min(next?), most.max(next?)]))
}

/// The interval of a function that is monotonic in each of its arguments.
pub fn corners(lhs: Interval, rhs: Interval, function: impl Fn(i128, i128) -> Option<i128>) -> Option<Interval> {
    hull(lhs.into_iter().flat_map(|left| rhs.map(|right| function(left, right))))
}

impl Range {
    /// All integers of a width.
    pub fn full(width: u32) -> Self {
        let half = 1 << (width - 1);
        Self { width, signed: [-half, half - 1], unsigned: [0, 2 * half - 1] }
    }

    /// What is left of the numbers of `exact` in `width` bits.
    pub fn wrapping(width: u32, exact: Option<Interval>) -> Self {
        let full = Self::full(width);
        let fit = |all: Interval| {
            let [least, most] = exact?;
            let start = least.checked_sub(all[0])?.rem_euclid(1 << width) + all[0];
            Some([start, start.checked_add(most.checked_sub(least)?)?]).filter(|fitted| fitted[1] <= all[1])
        };
        Self {
            width,
            signed: fit(full.signed).unwrap_or(full.signed),
            unsigned: fit(full.unsigned).unwrap_or(full.unsigned),
        }
    }

    /// The one integer that the range has, as a signed number.
    pub fn constant(self) -> Option<i64> {
        (self.signed[0] == self.signed[1]).then_some(self.signed[0] as i64)
    }

    /// Whether no value has its sign bit set.
    pub fn is_natural(self) -> bool {
        self.signed[0] >= 0
    }

    /// The values as signed or as unsigned numbers.
    pub fn read(self, is_signed: bool) -> Interval {
        if is_signed { self.signed } else { self.unsigned }
    }

    /// The values of both. Where there is none the result is poison, so any range is right.
    pub fn meet(self, other: Self) -> Self {
        let both = |own: Interval, other: Interval| {
            Some([own[0].max(other[0]), own[1].min(other[1])]).filter(|both| both[0] <= both[1]).unwrap_or(own)
        };
        let signed = both(self.signed, other.signed);
        let unsigned = both(self.unsigned, other.unsigned);
        Self {
            signed: both(signed, Self::wrapping(self.width, Some(unsigned)).signed),
            unsigned: both(unsigned, Self::wrapping(self.width, Some(signed)).unsigned),
            ..self
        }
    }

    /// The values of either. With `widens`, an end that moves goes all the way.
    pub fn join(self, other: Self, widens: bool) -> Self {
        let full = Self::full(self.width);
        let either = |own: Interval, other: Interval, all: Interval| {
            let joined = [own[0].min(other[0]), own[1].max(other[1])];
            [0, 1].map(|end| if widens && joined[end] != own[end] { all[end] } else { joined[end] })
        };
        Self {
            signed: either(self.signed, other.signed, full.signed),
            unsigned: either(self.unsigned, other.unsigned, full.unsigned),
            ..self
        }
    }
}
