//! The choices that the generator makes.

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.u32(..limit)
    }

    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        self.0.u32(low..=high)
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.below(length as u32) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())].clone()
    }

    /// Any of the items, but more often an early one.
    pub fn pick_early<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        let within = (!items.is_empty()).then(|| 1 + self.index(items.len()))?;
        Some(self.pick(&items[..within]))
    }

    /// An integer of the given width, usually at or beside a boundary.
    pub fn bits(&mut self, width: u32) -> u64 {
        let power = 1u64 << self.below(width);
        let sign = 1u64 << (width - 1);
        match self.below(10) {
            0..3 => self.below(5).into(),
            3 => self.pick(&[u64::MAX, u64::MAX - 1]),
            4 => self.pick(&[sign, sign - 1, sign + 1]),
            5 | 6 => self.pick(&[power, power - 1, power.wrapping_neg()]),
            _ => self.0.u64(..),
        }
    }
}
