//! An entry as it travels between machines.

use std::io::{self, Read};
use std::time::Duration;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use crate::store::{verified, with_checksum};
use crate::{Key, LARGEST_SHARED_ENTRY};

#[derive(Debug, Clone, PartialEq)]
pub struct Parcel {
    /// How long it took to make.
    pub cost: Duration,
    /// The entries that were made at about the same time, and so are likely to be wanted with it.
    pub neighbours: Vec<Key>,
    pub contents: Vec<u8>,
}

impl Parcel {
    pub fn pack(&self, key: Key) -> io::Result<Vec<u8>> {
        let head = postcard::to_stdvec(&(self.cost, &self.neighbours)).map_err(io::Error::other)?;
        let whole = head.as_slice().chain(self.contents.as_slice());
        let mut packed = Vec::new();
        DeflateEncoder::new(whole, Compression::fast()).read_to_end(&mut packed)?;
        Ok(with_checksum(key, &packed))
    }

    /// Gives nothing for bytes that were not packed for this key.
    pub fn unpack(key: Key, bytes: Vec<u8>) -> Option<Parcel> {
        let (packed, limit) = (verified(key, bytes)?, LARGEST_SHARED_ENTRY);
        let mut whole = Vec::new();
        let mut decoder = DeflateDecoder::new(packed.as_slice()).take(limit as u64 + 1);
        let size = decoder.read_to_end(&mut whole).ok()?;
        let ((cost, neighbours), contents) = postcard::take_from_bytes(&whole).ok()?;
        (size <= limit).then(|| Parcel {
            cost,
            neighbours,
            contents: contents.to_vec(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_the_very_bytes_under_the_very_key_unpack(
            contents: Vec<u8>,
            place: prop::sample::Index,
            flip in 1..=255u8,
        ) {
            let (key, other) = (Key::new("test", 0), Key::new("test", 1));
            let parcel = Parcel { cost: Duration::from_millis(7), neighbours: vec![other], contents };
            let mut bytes = parcel.pack(key).unwrap();
            prop_assert_eq!(Parcel::unpack(key, bytes.clone()), Some(parcel));
            prop_assert_eq!(Parcel::unpack(other, bytes.clone()), None);
            let place = place.index(bytes.len());
            prop_assert_eq!(Parcel::unpack(key, bytes[..place].to_vec()), None);
            bytes[place] ^= flip;
            prop_assert_eq!(Parcel::unpack(key, bytes), None);
        }
    }
}
