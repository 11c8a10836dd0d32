//! The DXContainer: the bitcode, the parts that describe it to Direct3D, and a hash of them all.

mod pipeline_state;
mod root_signature;
mod signatures;

use rcc_ir::{Module, Result};

use super::Interface;
use crate::signature::Direction;

const HASH_END: usize = 20;

/// Little-endian, as all numbers in a container are.
fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

pub fn write(module: &Module, interface: &Interface, bitcode: &[u8]) -> Result<Vec<u8>> {
    let mut parts = vec![
        (b"SFI0", interface.features.container.to_le_bytes().to_vec()),
        (
            b"ISG1",
            signatures::write(&interface.inputs, Direction::Input),
        ),
        (
            b"OSG1",
            signatures::write(&interface.outputs, Direction::Output),
        ),
        (b"PSV0", pipeline_state::write(interface)),
    ];
    parts
        .extend(root_signature::write(module, interface.shader.entry)?.map(|part| (b"RTS0", part)));
    parts.push((b"DXIL", program(interface, bitcode)));

    let (mut offsets, mut body) = (Vec::new(), Vec::new());
    let header_size = HASH_END + 4 * (3 + parts.len());
    for (name, data) in &parts {
        offsets.push((header_size + body.len()) as u32);
        body.extend([&name[..], &bytes(&[data.len() as u32]), data].concat());
    }
    let (version, size) = (1, (header_size + body.len()) as u32);
    let header = bytes(&[version, size, parts.len() as u32]);
    let hashed = [header, bytes(&offsets), body].concat();
    Ok([&b"DXBC"[..], &hash(&hashed), &hashed].concat())
}

fn program(interface: &Interface, bitcode: &[u8]) -> Vec<u8> {
    let (stage, minor) = (
        u32::from(interface.shader.stage.number()),
        u32::from(interface.shader.model.0),
    );
    let (size, offset_from_magic) = (bitcode.len() as u32, 16);
    let magic = u32::from_le_bytes(*b"DXIL");
    let header = [
        stage << 16 | 6 << 4 | minor,
        6 + size / 4,
        magic,
        1 << 8 | minor,
        offset_from_magic,
        size,
    ];
    [&bytes(&header), bitcode].concat()
}

/// MD5, except that the length goes at the start of the last block, and a variant of it at the end.
fn hash(data: &[u8]) -> Vec<u8> {
    let (blocks, rest) = data.as_chunks::<64>();
    let bits = (data.len() as u32).wrapping_mul(8);
    let mut ending = [rest, &[0x80]].concat();
    let last_block = if ending.len() <= 56 { 0 } else { 64 };
    ending.resize(last_block + 56, 0);
    ending.splice(last_block..last_block, bits.to_le_bytes());
    ending.extend((bits >> 2 | 1).to_le_bytes());
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    md5::block_api::compress(&mut state, blocks);
    md5::block_api::compress(&mut state, ending.as_chunks().0);
    bytes(&state)
}
