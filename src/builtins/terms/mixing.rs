//! The function behind `term_hash/2`: multiply and fold, in the family of wyhash.
//!
//! Programs store these hashes, and tables that use them list their keys in the hashes' order. So it
//! must give the same everywhere and in every version, which crates for hash tables do not promise.
//! The constants and steps are those that `rustc-hash` 2 has on 64-bit targets.

const SEEDS: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344, 0xa409_3822_299f_31d0];
const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;

/// A hash of a sequence of pieces.
#[derive(Default)]
pub struct Mixer(u64);

impl Mixer {
    pub fn add(&mut self, piece: &[u8]) {
        self.0 = self.0.wrapping_add(digest(piece)).wrapping_mul(MULTIPLIER);
    }

    /// A product's high bits are its best, and callers keep the low ones.
    pub fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}

fn folded_product(x: u64, y: u64) -> u64 {
    let product = u128::from(x) * u128::from(y);
    product as u64 ^ (product >> 64) as u64
}

/// Two words that hold all of up to 16 bytes, and the last 16 of more. They may overlap.
#[inline]
fn last_words(bytes: &[u8]) -> (u64, u64) {
    let bytes = &bytes[bytes.len().saturating_sub(16)..];
    if let Some((&low, &high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        (u64::from_le_bytes(low), u64::from_le_bytes(high))
    } else if let Some((&low, &high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        (u32::from_le_bytes(low).into(), u32::from_le_bytes(high).into())
    } else if let Some((&first, &last)) = bytes.first().zip(bytes.last()) {
        (first.into(), u16::from_le_bytes([bytes[bytes.len() / 2], last]).into())
    } else {
        (0, 0)
    }
}

#[inline]
fn digest(bytes: &[u8]) -> u64 {
    let [mut older, mut newer, offset] = SEEDS;
    for block in bytes[..bytes.len().saturating_sub(1)].as_chunks::<16>().0 {
        let (low, high) = last_words(block);
        (older, newer) = (newer, folded_product(older ^ low, offset ^ high));
    }
    let (low, high) = last_words(bytes);
    folded_product(older ^ low, newer ^ high) ^ bytes.len() as u64
}
