//! Random numbers that depend on nothing but the seed: SplitMix64.

use std::ops::RangeInclusive;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        let choices = u64::from(range.end() - range.start()) + 1;
        range.start() + (self.bits() % choices) as u32
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.within(1..=100) <= chance
    }

    pub fn any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let index = self.bits().checked_rem(choices.len() as u64)?;
        Some(choices[index as usize].clone())
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.any(choices).expect("there is a choice")
    }

    pub fn weighted<T: Clone>(&mut self, choices: &[(u32, T)]) -> T {
        let drawn = self.within(1..=choices.iter().map(|(weight, _)| weight).sum());
        let mut passed = 0;
        let chosen = choices.iter().find(|(weight, _)| {
            passed += weight;
            passed >= drawn
        });
        chosen.expect("the weights add up").1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_are_those_of_splitmix64() {
        let mut random = Random::new(0);
        assert_eq!(random.bits(), 0xe220_a839_7b1d_cdaf);
        assert_eq!(random.bits(), 0x6e78_9e6a_a1b9_65f4);
    }
}
