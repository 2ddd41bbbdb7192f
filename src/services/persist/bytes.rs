//! The pieces that saved files are made of. Words are little-endian, and a *number* is LEB128:
//! seven bits to a byte, lowest first, with the top bit set in all but the last.

/// What is wrong with some bytes, in words that follow a file's name.
pub type Decoded<T> = Result<T, String>;

/// The version of both kinds of file. Each earlier one is a part of it: 1 has no people, and no sections.
pub const FORMAT: u32 = 2;

pub trait Put {
    fn word(&mut self, word: u64);
    fn number(&mut self, number: impl Into<u64>);
    /// 0 for none, or else one more than the number.
    fn optional(&mut self, number: Option<impl Into<u64>>);
    /// Its length, then its bytes.
    fn blob(&mut self, bytes: &[u8]);
    /// Adds the CRC-32 of all so far.
    fn seal(&mut self);
}

impl Put for Vec<u8> {
    #[inline]
    fn word(&mut self, word: u64) {
        self.extend_from_slice(&word.to_le_bytes());
    }

    #[inline]
    fn number(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn optional(&mut self, number: Option<impl Into<u64>>) {
        self.number(number.map_or(0, |number| number.into() + 1));
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }

    fn seal(&mut self) {
        self.extend(crc32fast::hash(self).to_le_bytes());
    }
}

/// The bytes before a CRC-32, if it is theirs.
pub fn unseal(sealed: &[u8]) -> Option<&[u8]> {
    let (bytes, sum) = sealed.split_last_chunk()?;
    (crc32fast::hash(bytes) == u32::from_le_bytes(*sum)).then_some(bytes)
}

/// How every file begins, in any version: eight letters, the format's version and that of the rules.
pub fn preamble(magic: &[u8; 8]) -> Vec<u8> {
    [&magic[..], &FORMAT.to_le_bytes(), &crate::engine::game::RULES_VERSION.to_le_bytes()].concat()
}

pub struct Versions {
    pub format: u32,
    pub rules: u32,
}

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| "it ends too soon".into())
    }

    /// A little-endian word of up to 8 bytes.
    pub fn word_of(&mut self, width: usize) -> Decoded<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    pub fn word(&mut self) -> Decoded<u64> {
        self.word_of(8)
    }

    pub fn number<N: TryFrom<u64>>(&mut self) -> Decoded<N> {
        let mut number = 0;
        for shift in (0..63).step_by(7) {
            let byte = self.word_of(1)?;
            number |= (byte & 0x7f) << shift;
            if byte < 0x80 {
                return narrowed(number);
            }
        }
        Err(TOO_LARGE.into())
    }

    pub fn at_most(&mut self, most: u64) -> Decoded<u64> {
        Some(self.number()?).filter(|&number| number <= most).ok_or_else(|| TOO_LARGE.into())
    }

    pub fn optional<N: TryFrom<u64>>(&mut self) -> Decoded<Option<N>> {
        self.number::<u64>()?.checked_sub(1).map(narrowed).transpose()
    }

    pub fn blob(&mut self) -> Decoded<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn preamble(&mut self, magic: &[u8; 8]) -> Decoded<Versions> {
        if self.take(magic.len())? != magic {
            return Err("it is another kind of file".into());
        }
        Ok(Versions { format: self.word_of(4)? as u32, rules: self.word_of(4)? as u32 })
    }
}

const TOO_LARGE: &str = "it holds a number that is too large";

fn narrowed<N: TryFrom<u64>>(number: u64) -> Decoded<N> {
    N::try_from(number).map_err(|_| TOO_LARGE.into())
}
