//! A shuffle as the source of each byte or lane, and the shapes that instructions can make.

use smallvec::SmallVec;

/// The bytes within which most shuffle instructions move.
pub const BLOCK: usize = 16;

/// For each place of the result, a place of the sources laid end to end.
#[derive(Clone, PartialEq)]
pub struct Pattern(pub SmallVec<[Option<usize>; 16]>);

impl FromIterator<Option<usize>> for Pattern {
    fn from_iter<I: IntoIterator<Item = Option<usize>>>(places: I) -> Self {
        Pattern(places.into_iter().collect())
    }
}

impl Pattern {
    /// The bytes of a mask whose lanes have `size` bytes.
    pub fn of_lanes(mask: &[i32], size: usize) -> Self {
        let bytes = |&lane: &i32| {
            (0..size).map(move |byte| Some(usize::try_from(lane).ok()? * size + byte))
        };
        mask.iter().flat_map(bytes).collect()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each defined place, with its source.
    pub fn moves(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..)
            .zip(&self.0)
            .filter_map(|(to, &from)| Some((to, from?)))
    }

    pub fn map(&self, change: impl Fn(usize, usize) -> Option<usize>) -> Self {
        (0..)
            .zip(&self.0)
            .map(|(to, &from)| change(to, from?))
            .collect()
    }

    /// Whether each defined place has what `expected` gives for it.
    pub fn is(&self, expected: impl Fn(usize) -> usize) -> bool {
        self.moves().all(|(to, from)| from == expected(to))
    }

    /// The pattern in groups of `size` places, if each of those moves as a whole.
    pub fn regroup(&self, size: usize) -> Option<Self> {
        let whole = |group: &[Option<usize>]| {
            let source = group.iter().flatten().next().map(|from| from / size);
            let is_right = |(within, from): (usize, &Option<usize>)| {
                from.is_none_or(|from| Some(from / size) == source && from % size == within)
            };
            group.iter().enumerate().all(is_right).then_some(source)
        };
        self.0.chunks(size).map(whole).collect()
    }

    /// The part that source number `source` gives.
    pub fn part_from(&self, source: usize) -> Self {
        self.map(|_, from| (from / self.len() == source).then_some(from % self.len()))
    }

    /// Whether no byte leaves its block.
    pub fn stays_in_blocks(&self) -> bool {
        self.moves()
            .all(|(to, from)| from % self.len() / BLOCK == to / BLOCK)
    }

    /// The pattern of one block, if all blocks of bytes have the same.
    pub fn repeated(&self) -> Option<Self> {
        let mut block: Pattern = [None; BLOCK].into_iter().collect();
        for (to, from) in self.moves() {
            let within = from / self.len() * BLOCK + from % BLOCK;
            (*block.0[to % BLOCK].get_or_insert(within) == within).then_some(())?;
        }
        self.stays_in_blocks().then_some(block)
    }

    /// If no two sources are needed at one place: the blend that brings them together, and the
    /// shuffle of that.
    pub fn as_blend_first(&self) -> Option<[Self; 2]> {
        let mut blend = self.map(|_, _| None);
        for (_, from) in self.moves() {
            (*blend.0[from % self.len()].get_or_insert(from) == from).then_some(())?;
        }
        Some([blend, self.map(|_, from| Some(from % self.len()))])
    }

    /// The immediate that picks these four places, by their lowest two bits.
    pub fn selector(places: &[Option<usize>]) -> u8 {
        let field =
            |(to, from): (usize, &Option<usize>)| (from.unwrap_or(to) as u8 & 3) << (2 * to);
        places.iter().enumerate().map(field).sum()
    }

    /// A bit for each place that comes from the second source.
    pub fn second_source_bits(&self) -> u8 {
        self.moves()
            .map(|(to, from)| u8::from(from >= self.len()) << to)
            .sum()
    }
}
