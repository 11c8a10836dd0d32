//! The bitstream container: nested blocks of records, each a code and a list of numbers.

use rcc_ir::{BString, Error, Result, WideInt};
use rustc_hash::FxHashMap;

use super::damaged;

/// The block that holds abbreviations for the blocks after it.
pub const BLOCK_INFO: u32 = 0;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const MAX_WIDTH: u64 = 32;

/// A position in a stream of bits. Past the end it reads zeros, so that bounds need checking only
/// once a record.
#[derive(Clone, Copy)]
pub struct Bits<'t> {
    bytes: &'t [u8],
    at: usize,
}

impl<'t> Bits<'t> {
    pub fn new(bytes: &'t [u8]) -> Self {
        Bits { bytes, at: 0 }
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => (rest.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = (word >> (self.at % 8)) & ((1 << width) - 1);
        self.at += width as usize;
        value
    }

    /// A number in chunks of `width` bits, of which the highest says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut value, mut shift) = (chunk & !more, width - 1);
        while chunk & more != 0 && shift < 64 {
            chunk = self.fixed(width);
            value |= (chunk & !more) << shift;
            shift += width - 1;
        }
        value
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        const LETTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Letter => LETTERS[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Letter,
}

/// The shape of some records. The first scalar is the code.
struct Abbreviation {
    scalars: Vec<Encoding>,
    tail: Option<Tail>,
}

#[derive(Clone, Copy)]
enum Tail {
    Array(Encoding),
    /// It becomes two fields: its offset in the stream, and its length.
    Blob,
}

/// Where a block's contents lie, in bits.
#[derive(Clone, Copy)]
pub struct BlockPlace {
    pub id: u32,
    start: usize,
    end: usize,
    width: u32,
    /// Whether it comes after the [`BLOCK_INFO`].
    has_info: bool,
}

impl BlockPlace {
    pub fn bits(self) -> usize {
        self.end - self.start
    }
}

pub enum Item {
    Record(u32),
    Block(BlockPlace),
    End,
}

pub struct Stream<'t> {
    bytes: &'t [u8],
    abbreviations: FxHashMap<u64, Vec<Abbreviation>>,
}

impl<'t> Stream<'t> {
    pub fn new(bytes: &'t [u8]) -> Self {
        Stream {
            bytes,
            abbreviations: FxHashMap::default(),
        }
    }

    /// The outermost blocks, which follow the four bytes that tell the format.
    pub fn top_blocks(&self) -> Result<Vec<BlockPlace>> {
        let mut cursor = self.open(BlockPlace {
            id: u32::MAX,
            start: 32,
            end: 8 * self.bytes.len(),
            width: 2,
            has_info: false,
        });
        let mut blocks = Vec::new();
        // Some writers pad the file with zeros.
        while cursor.bits.at < cursor.place.end && cursor.bits.fixed(2) == ENTER_BLOCK {
            blocks.push(cursor.pass_block().map_err(|_| cut_off())?);
        }
        Ok(blocks)
    }

    pub fn read_block_info(&mut self, place: BlockPlace) -> Result<()> {
        const SET_BLOCK: u32 = 1;
        let (mut cursor, mut fields) = (self.open(place), Vec::new());
        let (mut abbreviations, mut block) = (FxHashMap::<u64, Vec<_>>::default(), u64::MAX);
        loop {
            fields.clear();
            let item = cursor.next(&mut fields)?;
            let defined = abbreviations.entry(block).or_default();
            defined.append(&mut cursor.own);
            match item {
                Item::Record(SET_BLOCK) => block = Fields(&fields).next()?,
                Item::End => break,
                _ => {}
            }
        }
        self.abbreviations = abbreviations;
        Ok(())
    }

    pub fn open(&self, place: BlockPlace) -> Cursor<'_> {
        let shared = self.abbreviations.get(&place.id.into());
        Cursor {
            bits: Bits {
                bytes: self.bytes,
                at: place.start,
            },
            place,
            shared: shared.filter(|_| place.has_info).map_or(&[], Vec::as_slice),
            own: Vec::new(),
        }
    }

    /// Adds a block's records to `records`, and returns the blocks inside it.
    pub fn read(&self, place: BlockPlace, records: &mut Records) -> Result<Vec<BlockPlace>> {
        let (mut cursor, mut blocks) = (self.open(place), Vec::new());
        loop {
            let start = records.fields.len();
            match cursor.next(&mut records.fields)? {
                Item::Record(code) => records.spans.push((code, start..records.fields.len())),
                Item::Block(inner) => blocks.push(inner),
                Item::End => return Ok(blocks),
            }
        }
    }

    /// The bytes that the next two fields stand for.
    pub fn blob(&self, fields: &mut Fields<'_>) -> Result<&'t [u8]> {
        fields.slice_of(self.bytes)
    }
}

#[cold]
pub fn cut_off() -> Error {
    Error::new("the bitcode is cut off")
}

#[cold]
fn overrun() -> Error {
    damaged("a record runs past the end of its block")
}

/// Reads one block.
pub struct Cursor<'s> {
    bits: Bits<'s>,
    place: BlockPlace,
    shared: &'s [Abbreviation],
    own: Vec<Abbreviation>,
}

impl Cursor<'_> {
    /// A record's fields are appended to `fields`. A block is passed over.
    #[inline]
    pub fn next(&mut self, fields: &mut Vec<u64>) -> Result<Item> {
        loop {
            let item = match self.bits.fixed(self.place.width) {
                END_BLOCK if self.bits.at.next_multiple_of(32) == self.place.end => Item::End,
                END_BLOCK => return Err(damaged("a block does not end where it says")),
                ENTER_BLOCK => Item::Block(self.pass_block()?),
                DEFINE_ABBREVIATION => {
                    self.define_abbreviation()?;
                    continue;
                }
                PLAIN_RECORD => {
                    let code = self.bits.variable(6);
                    let count = self.length(6)?;
                    fields.extend((0..count).map(|_| self.bits.variable(6)));
                    Item::Record(code as u32)
                }
                number => Item::Record(self.abbreviated(number as usize - 4, fields)?),
            };
            if self.bits.at > self.place.end {
                return Err(overrun());
            }
            return Ok(item);
        }
    }

    /// A count of things that take at least a bit each.
    #[inline]
    fn length(&mut self, width: u32) -> Result<usize> {
        let length = self.bits.variable(width);
        if length > self.place.end.saturating_sub(self.bits.at) as u64 {
            return Err(overrun());
        }
        Ok(length as usize)
    }

    #[inline]
    fn abbreviated(&mut self, number: usize, fields: &mut Vec<u64>) -> Result<u32> {
        let own = || self.own.get(number - self.shared.len());
        let abbreviation = self.shared.get(number).or_else(own);
        let abbreviation = abbreviation.ok_or_else(|| damaged("an abbreviation is not defined"))?;
        let mut bits = self.bits;
        let code = bits.scalar(abbreviation.scalars[0]);
        fields.extend(abbreviation.scalars[1..].iter().map(|&x| bits.scalar(x)));
        self.bits = bits;
        match abbreviation.tail {
            None => {}
            Some(Tail::Array(element)) => {
                let length = self.length(6)?;
                fields.extend((0..length).map(|_| self.bits.scalar(element)));
            }
            Some(Tail::Blob) => {
                let length = self.length(6)?;
                self.bits.align();
                fields.extend([self.bits.at as u64 / 8, length as u64]);
                self.bits.at += 8 * length;
                self.bits.align();
            }
        }
        Ok(code as u32)
    }

    fn pass_block(&mut self) -> Result<BlockPlace> {
        let (id, width) = (self.bits.variable(8) as u32, self.bits.variable(4));
        self.bits.align();
        let length = 32 * self.bits.fixed(32) as usize;
        let (start, end) = (self.bits.at, self.bits.at + length);
        if end > self.place.end || !(2..=MAX_WIDTH).contains(&width) {
            return Err(damaged("a block does not fit in the one around it"));
        }
        self.bits.at = end;
        let has_info = self.place.has_info;
        self.place.has_info |= id == BLOCK_INFO;
        Ok(BlockPlace {
            id,
            start,
            end,
            width: width as u32,
            has_info,
        })
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        /// Literals take no room in a record, so this bounds how far a file can expand.
        const MAX_SCALARS: usize = 64;
        const ARRAY: u64 = 3 << 1;
        const BLOB: u64 = 5 << 1;
        let (mut scalars, mut tail) = (Vec::new(), None);
        for remaining in (1..=self.length(5)?).rev() {
            let mut ahead = self.bits;
            match (ahead.fixed(4), remaining) {
                (ARRAY, 2) => {
                    self.bits = ahead;
                    tail = Some(Tail::Array(self.encoding()?));
                    break;
                }
                (BLOB, 1) => (self.bits, tail) = (ahead, Some(Tail::Blob)),
                _ => scalars.push(self.encoding()?),
            }
        }
        let is_free = matches!(tail, Some(Tail::Array(Encoding::Literal(_))));
        if !(1..=MAX_SCALARS).contains(&scalars.len()) || is_free {
            return Err(damaged("an abbreviation is malformed"));
        }
        self.own.push(Abbreviation { scalars, tail });
        Ok(())
    }

    fn encoding(&mut self) -> Result<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Literal(self.bits.variable(8)));
        }
        let kind = self.bits.fixed(3);
        if kind == 4 {
            return Ok(Encoding::Letter);
        }
        match (kind, self.bits.variable(5)) {
            (1 | 2, 0) => Ok(Encoding::Literal(0)),
            (1, width @ ..=MAX_WIDTH) => Ok(Encoding::Fixed(width as u32)),
            (2, width @ 2..=MAX_WIDTH) => Ok(Encoding::Variable(width as u32)),
            _ => Err(damaged("an abbreviation is malformed")),
        }
    }
}

/// The records of a block, for those that refer to later ones.
#[derive(Default)]
pub struct Records {
    spans: Vec<(u32, std::ops::Range<usize>)>,
    fields: Vec<u64>,
}

impl Records {
    /// Each code, with its fields.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Fields<'_>)> {
        (self.spans.iter()).map(|(code, span)| (*code, Fields(&self.fields[span.clone()])))
    }

    pub fn with_code(&self, code: u32) -> impl Iterator<Item = Fields<'_>> {
        self.iter().filter(move |x| x.0 == code).map(|x| x.1)
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.fields.clear();
    }
}

/// The fields of a record that are still to be read.
#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// A field that writers may leave out, which then means zero.
    #[inline]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn optional_array<const N: usize>(&mut self) -> [u64; N] {
        std::array::from_fn(|_| self.optional())
    }

    pub fn take(&mut self, count: u64) -> Result<Fields<'r>> {
        let count = usize::try_from(count).map_err(|_| too_short())?;
        (self.0.split_off(..count).map(Fields)).ok_or_else(too_short)
    }

    /// As many fields as the next one says.
    pub fn counted(&mut self) -> Result<Fields<'r>> {
        let count = self.next()?;
        self.take(count)
    }

    /// The fields up to a zero.
    pub fn terminated(&mut self) -> Result<Fields<'r>> {
        let length = self.0.iter().take_while(|&&field| field != 0).count();
        let taken = self.take(length as u64)?;
        self.next().map(|_| taken)
    }

    /// The part of `bytes` that an offset and a length name.
    pub fn slice_of<'t>(&mut self, bytes: &'t [u8]) -> Result<&'t [u8]> {
        let [offset, length] = self.array()?.map(|field| field as usize);
        let slice = bytes.get(offset..).and_then(|rest| rest.get(..length));
        slice.ok_or_else(|| damaged("a string lies outside its table"))
    }

    pub fn into_text(self) -> BString {
        self.0.iter().map(|&field| field as u8).collect()
    }

    /// An integer whose words are the fields, the lowest first, each one [`signed`].
    pub fn into_integer(self, bits: u32) -> WideInt {
        if let &[word] = self.0 {
            return WideInt::new(bits, (signed(word) as u64).into());
        }
        let words = self.0.iter().map(|&word| signed(word).to_le_bytes());
        let mut bytes: Vec<u8> = words.flatten().collect();
        bytes.resize(bits.div_ceil(8) as usize, 0);
        WideInt::from_le_bytes(bits, &bytes)
    }

    /// The two ends of a range of integers of this width.
    pub fn range(&mut self, bits: u64) -> Result<(WideInt, WideInt)> {
        let bits = super::types::integer(bits)?.scalar_bits();
        let words = if bits > 64 { self.next()? } else { 1 << 32 | 1 };
        let low = self.take(words & 0xffff_ffff)?.into_integer(bits);
        Ok((low, self.take(words >> 32)?.into_integer(bits)))
    }
}

#[cold]
fn too_short() -> Error {
    damaged("a record is too short")
}

/// A number whose sign is its lowest bit. Minus zero is the most negative one.
#[inline]
pub fn signed(field: u64) -> i64 {
    let magnitude = (field >> 1) as i64;
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -magnitude,
        _ => magnitude,
    }
}
