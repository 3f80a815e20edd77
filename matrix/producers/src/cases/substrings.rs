//! Finds the texts that hold a piece of text, without looking at the others: a suffix array.

pub struct SubstringIndex {
    texts: Vec<Vec<u8>>,
    /// Every suffix of every text, as the text's index and an offset, in the order of their bytes.
    suffixes: Vec<(usize, usize)>,
}

impl SubstringIndex {
    pub fn new<'a>(texts: impl Iterator<Item = &'a [u8]>) -> SubstringIndex {
        let texts: Vec<Vec<u8>> = texts.map(Vec::from).collect();
        let mut suffixes = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            suffixes.extend((0..text.len()).map(|offset| (index, offset)));
        }
        suffixes.sort_unstable_by_key(|&(index, offset)| &texts[index][offset..]);
        SubstringIndex { texts, suffixes }
    }

    /// The sorted indices of the texts that hold the rarest of `pieces`, unless there is no piece.
    pub fn holding_rarest(&self, pieces: &[String]) -> Option<Vec<usize>> {
        let occurrences = pieces
            .iter()
            .map(|piece| self.starting_with(piece.as_bytes()));
        let rarest = occurrences.min_by_key(|suffixes| suffixes.len())?;
        let mut indices: Vec<usize> = rarest.iter().map(|&(index, _)| index).collect();
        indices.sort_unstable();
        indices.dedup();
        Some(indices)
    }

    fn starting_with(&self, piece: &[u8]) -> &[(usize, usize)] {
        let bytes = |&(index, offset): &(usize, usize)| &self.texts[index][offset..];
        let from = &self.suffixes[self
            .suffixes
            .partition_point(|suffix| bytes(suffix) < piece)..];
        &from[..from.partition_point(|suffix| bytes(suffix).starts_with(piece))]
    }
}
