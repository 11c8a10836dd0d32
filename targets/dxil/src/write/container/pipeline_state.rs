//! The `PSV0` part, from which Direct3D checks a pipeline without reading the bitcode.

use super::signatures::component_number;
use super::{bytes, padded};
use crate::resource::{Class, Kind};
use crate::shader::Stage;
use crate::signature::{Element, Interpolation, Semantic, register_count};
use crate::write::Interface;
use crate::write::interface::BoundResource;

const RESOURCE_SIZE: u32 = 24;
const ELEMENT_SIZE: u32 = 16;

/// The tables that records point into.
struct Tables {
    strings: Vec<u8>,
    indexes: Vec<u32>,
}

pub fn write(interface: &Interface) -> Vec<u8> {
    let mut tables = Tables {
        strings: vec![0],
        indexes: Vec::new(),
    };
    let elements = interface.inputs.iter().chain(&interface.outputs);
    let elements: Vec<u8> = elements
        .flat_map(|element| tables.element(element))
        .collect();
    let information = information(interface, tables.string(&interface.name));
    let classes = [
        Class::Constants,
        Class::Sampler,
        Class::ReadOnly,
        Class::Writable,
    ];
    let resources = classes
        .into_iter()
        .flat_map(|class| interface.of_class(class));
    let resources: Vec<u32> = resources.flat_map(resource).collect();
    let strings = padded(tables.strings);
    let size_if_any =
        |size: u32, is_empty: bool| if is_empty { Vec::new() } else { bytes(&[size]) };
    [
        bytes(&[information.len() as u32]),
        information,
        bytes(&[interface.resources.len() as u32]),
        size_if_any(RESOURCE_SIZE, resources.is_empty()),
        bytes(&resources),
        bytes(&[strings.len() as u32]),
        strings,
        bytes(&[tables.indexes.len() as u32]),
        bytes(&tables.indexes),
        size_if_any(ELEMENT_SIZE, elements.is_empty()),
        elements,
        dependencies(interface),
    ]
    .concat()
}

fn information(interface: &Interface, name: u32) -> Vec<u8> {
    use Semantic::*;
    let Interface {
        shader,
        inputs,
        outputs,
        ..
    } = interface;
    let writes = |semantics: &[Semantic]| {
        outputs
            .iter()
            .any(|x| semantics.contains(&x.semantic))
            .into()
    };
    let is_per_sample = |input: &Element| {
        input.semantic == SampleIndex || input.interpolation >= Interpolation::Sample
    };
    let mut of_stage = [0; 16];
    match shader.stage {
        Stage::Vertex => of_stage[0] = writes(&[Position]),
        Stage::Pixel => {
            of_stage[0] = writes(&[Depth, DepthLessEqual, DepthGreaterEqual]);
            of_stage[1] = inputs.iter().any(is_per_sample).into();
        }
        Stage::Compute => {}
    }
    let lanes = shader
        .wave_size
        .map_or([0, u32::MAX], |[least, most, _]| [least, most.max(least)]);
    let [input_registers, output_registers] = [inputs, outputs].map(|x| register_count(x) as u8);
    [
        &of_stage[..],
        &bytes(&lanes),
        &[shader.stage.number(), 0, 0, 0],
        &[inputs.len() as u8, outputs.len() as u8, 0, input_registers],
        &[output_registers, 0, 0, 0],
        &bytes(&shader.threads),
        &bytes(&[name]),
    ]
    .concat()
}

fn resource(bound: &BoundResource) -> [u32; 6] {
    let (resource, binding) = (&bound.resource, &bound.binding);
    let form = match resource.kind {
        Kind::Bytes => 1,
        Kind::Structured => 2 + u32::from(bound.counter.is_some()),
        _ => 0,
    };
    let ty = match resource.class {
        Class::Sampler => 1,
        Class::Constants => 2,
        Class::ReadOnly => 3 + form,
        Class::Writable => 6 + form,
    };
    [
        ty,
        binding.space,
        binding.first,
        binding.last(),
        resource.kind as u32,
        bound.has_wide_atomics.into(),
    ]
}

/// Here the table is for whole registers.
fn dependencies(interface: &Interface) -> Vec<u8> {
    let (mut table, _) = interface.dependencies();
    let [inputs, outputs] = [&interface.inputs, &interface.outputs].map(|x| register_count(x));
    table.resize((4 * inputs * outputs.div_ceil(8)) as usize, 0);
    bytes(&table)
}

impl Tables {
    fn string(&mut self, text: &[u8]) -> u32 {
        let start = self.strings.len() as u32;
        self.strings.extend([text, &[0]].concat());
        start
    }

    /// The validator wants the first run of the table that fits.
    fn run_of_indexes(&mut self, element: &Element) -> u32 {
        let run: Vec<u32> = element.indexes().collect();
        let found = self
            .indexes
            .windows(run.len())
            .position(|window| window == run);
        found.unwrap_or_else(|| {
            self.indexes.extend(&run);
            self.indexes.len() - run.len()
        }) as u32
    }

    fn element(&mut self, element: &Element) -> Vec<u8> {
        const IS_ALLOCATED: u32 = 0x40;
        let name = if element.semantic == Semantic::Arbitrary {
            self.string(&element.name)
        } else {
            0
        };
        let (row, start) = element
            .register
            .map_or((0, 0), |(row, column)| (row, IS_ALLOCATED | column << 4));
        let shape = [element.rows, row, element.columns | start].map(|x| x as u8);
        let meaning = [
            element.semantic as u8,
            component_number(element),
            element.interpolation as u8,
        ];
        [
            &bytes(&[name, self.run_of_indexes(element)])[..],
            &shape,
            &meaning,
            &[element.indexed, 0],
        ]
        .concat()
    }
}
