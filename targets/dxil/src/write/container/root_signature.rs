//! The `RTS0` part, from the `!dx.rootsignatures` that clang makes of HLSL's `[RootSignature]`.

use rcc_ir::*;

use super::bytes;
use crate::shader::named_nodes;

const HEADER_WORDS: usize = 6;
const PARAMETER_WORDS: usize = 3;
/// The version before 1.1, whose descriptors have no flags.
const VERSION_1_0: u32 = 1;

#[derive(Default)]
struct RootSignature {
    version: u32,
    flags: u32,
    parameters: Vec<Parameter>,
    samplers: Vec<Vec<u32>>,
}

struct Parameter {
    kind: u32,
    visibility: u32,
    /// For a table, the number of ranges in its words.
    ranges: Option<u32>,
    words: Vec<u32>,
}

/// `None` if the entry has none.
pub fn write(module: &Module, entry: GlobalId) -> Result<Option<Vec<u8>>> {
    let entry = MetadataValue::Constant(Constant::global(Type::PTR, entry, 0));
    let Some(node) =
        named_nodes(module, "dx.rootsignatures").find(|node| node.element(0) == Some(&entry))
    else {
        return Ok(None);
    };
    let invalid = || Error::new("!dx.rootsignatures holds no root signature of version 1.0 or 1.1");
    Ok(Some(bytes(
        &RootSignature::read(module, node)
            .ok_or_else(invalid)?
            .words(),
    )))
}

/// The name that a node starts with, and the bits of the constants after it.
fn name_and_words(node: &MetadataNode) -> Option<(&[u8], Vec<u32>)> {
    let words = node
        .fields
        .iter()
        .skip(1)
        .map_while(|field| field.value.as_u64());
    Some((
        node.element(0)?.as_string()?,
        words.map(|word| word as u32).collect(),
    ))
}

impl RootSignature {
    fn read(module: &Module, node: &MetadataNode) -> Option<Self> {
        let mut this = RootSignature {
            version: node.element(2)?.as_u64().filter(|x| (1..=2).contains(x))? as u32,
            ..RootSignature::default()
        };
        for field in &module.metadata[node.element(1)?.as_node()?].fields {
            this.add(module, &module.metadata[field.value.as_node()?])?;
        }
        Some(this)
    }

    fn add(&mut self, module: &Module, node: &MetadataNode) -> Option<()> {
        let (name, words) = name_and_words(node)?;
        let kinds = [
            &b"DescriptorTable"[..],
            b"RootConstants",
            b"RootCBV",
            b"RootSRV",
            b"RootUAV",
        ];
        let kind = kinds.iter().position(|&kind| kind == name);
        let (ranges, payload) = match (name, kind, &words[..]) {
            (b"RootFlags", _, &[flags]) => {
                self.flags = flags;
                return Some(());
            }
            // Flags for samplers come only with version 1.2.
            (b"StaticSampler", _, _)
                if words.len() >= 13 && words[13..].iter().all(|&x| x == 0) =>
            {
                self.samplers.push(words[..13].to_vec());
                return Some(());
            }
            (_, Some(0), [_]) => {
                let ranges = node.fields[2..]
                    .iter()
                    .map(|x| self.range(&module.metadata[x.value.as_node()?]));
                let ranges: Vec<Vec<u32>> = ranges.collect::<Option<_>>()?;
                (Some(ranges.len() as u32), ranges.concat())
            }
            (_, Some(2..), &[_, register, space, _]) if self.version == VERSION_1_0 => {
                (None, vec![register, space])
            }
            (_, Some(1..), [_, rest @ ..]) if rest.len() == 3 => (None, rest.to_vec()),
            _ => return None,
        };
        self.parameters.push(Parameter {
            kind: kind? as u32,
            visibility: words[0],
            ranges,
            words: payload,
        });
        Some(())
    }

    fn range(&self, node: &MetadataNode) -> Option<Vec<u32>> {
        let (name, words) = name_and_words(node)?;
        let kind = [&b"SRV"[..], b"UAV", b"CBV", b"Sampler"]
            .iter()
            .position(|&kind| kind == name)? as u32;
        let [count, register, space, offset, flags] = words.try_into().ok()?;
        Some(match self.version {
            VERSION_1_0 => vec![kind, count, register, space, offset],
            _ => vec![kind, count, register, space, flags, offset],
        })
    }

    /// A header, a record for each parameter, their payloads, and the samplers.
    fn words(&self) -> Vec<u32> {
        let (mut records, mut payloads) = (Vec::new(), Vec::new());
        let before = HEADER_WORDS + PARAMETER_WORDS * self.parameters.len();
        let offset = |payloads: &[u32]| 4 * (before + payloads.len()) as u32;
        for parameter in &self.parameters {
            records.extend([parameter.kind, parameter.visibility, offset(&payloads)]);
            if let Some(count) = parameter.ranges {
                payloads.extend([count, offset(&payloads) + 8]);
            }
            payloads.extend(&parameter.words);
        }
        let (parameters, samplers) = (self.parameters.len() as u32, self.samplers.len() as u32);
        let header = [
            self.version,
            parameters,
            4 * HEADER_WORDS as u32,
            samplers,
            offset(&payloads),
            self.flags,
        ];
        [&header[..], &records, &payloads, &self.samplers.concat()].concat()
    }
}
