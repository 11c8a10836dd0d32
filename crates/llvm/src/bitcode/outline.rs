//! The first look at a file: the module's own records, and where its blocks lie.

use rcc_ir::{Error, Result};

use super::stream::{BLOCK_INFO, BlockPlace, Fields, Item, Records, Stream, cut_off};
use super::{constants, unknown};

const MODULE: u32 = 8;
pub const ATTRIBUTE_LISTS: u32 = 9;
pub const ATTRIBUTE_GROUPS: u32 = 10;
pub const CONSTANTS: u32 = 11;
pub const FUNCTION: u32 = 12;
pub const NAMES: u32 = 14;
pub const METADATA: u32 = 15;
pub const ATTACHMENTS: u32 = 16;
pub const TYPES: u32 = 17;
pub const BUNDLE_TAGS: u32 = 21;
pub const METADATA_KINDS: u32 = 22;
const STRING_TABLE: u32 = 23;

/// The first record of a function block.
pub const DECLARE_BLOCKS: u32 = 1;

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Apple's tools put a header with this in front.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}

pub struct Outline<'t> {
    pub stream: Stream<'t>,
    pub records: Records,
    /// The names of globals and comdats.
    pub strings: &'t [u8],
    blocks: Vec<BlockPlace>,
}

impl<'t> Outline<'t> {
    pub fn scan(input: &'t [u8]) -> Result<Self> {
        let mut stream = Stream::new(unwrap(input).ok_or_else(cut_off)?);
        let top = stream.top_blocks()?;
        let mut modules = top.iter().filter(|place| place.id == MODULE);
        let mut records = Records::default();
        let blocks = stream.read(*modules.next().ok_or_else(cut_off)?, &mut records)?;
        if modules.next().is_some() {
            return Err(Error::unsupported("bitcode with several modules"));
        }
        check_version(&records)?;
        if let Some(&info) = blocks.iter().find(|place| place.id == BLOCK_INFO) {
            stream.read_block_info(info)?;
        }

        let table = top.iter().find(|place| place.id == STRING_TABLE);
        let mut strings = Records::default();
        stream.read(*table.ok_or_else(cut_off)?, &mut strings)?;
        let (_, mut blob) = strings.iter().next().ok_or_else(cut_off)?;
        Ok(Outline {
            strings: stream.blob(&mut blob)?,
            stream,
            records,
            blocks,
        })
    }

    pub fn places(&self, id: u32) -> impl Iterator<Item = BlockPlace> {
        self.blocks.iter().copied().filter(move |x| x.id == id)
    }

    /// The records of the module's blocks of this kind.
    pub fn block(&self, id: u32) -> Result<Records> {
        let mut records = Records::default();
        for place in self.places(id) {
            self.stream.read(place, &mut records)?;
        }
        Ok(records)
    }
}

fn unwrap(input: &[u8]) -> Option<&[u8]> {
    if !input.starts_with(WRAPPER_MAGIC) {
        return Some(input);
    }
    let word = |at: usize| Some(u32::from_le_bytes(*input.get(at..)?.first_chunk()?) as usize);
    input.get(word(8)?..)?.get(..word(12)?)
}

fn check_version(records: &Records) -> Result<()> {
    const VERSION: u32 = 1;
    match records.with_code(VERSION).next() {
        Some(Fields([2])) => Ok(()),
        other => Err(unknown("version", other.map_or(0, |mut x| x.optional()))),
    }
}

/// What a function block holds before its instructions that the whole module must know: metadata
/// lives in the module, and any function may take the address of another's block.
#[derive(Default)]
pub struct Prelude {
    pub metadata: Records,
    pub block_addresses: Vec<[u64; 2]>,
}

impl Prelude {
    pub fn scan(stream: &Stream<'_>, function: BlockPlace) -> Result<Self> {
        let (mut cursor, mut prelude) = (stream.open(function), Prelude::default());
        let mut fields = Vec::new();
        loop {
            match cursor.next(&mut fields)? {
                Item::Record(DECLARE_BLOCKS) => {}
                Item::Block(place) if place.id == CONSTANTS => {
                    let mut records = Records::default();
                    stream.read(place, &mut records)?;
                    (prelude.block_addresses).extend(constants::block_addresses(&records));
                }
                Item::Block(place) if place.id == METADATA => {
                    stream.read(place, &mut prelude.metadata)?;
                }
                _ => return Ok(prelude),
            }
        }
    }
}
