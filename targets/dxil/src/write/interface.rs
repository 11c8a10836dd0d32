//! What a shader asks of the pipeline: its resources, signatures and features. The metadata and the
//! container both describe these.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::features::Features;
use crate::operations::Operation;
use crate::resource::{Binding, Class, Resource};
use crate::shader::{Shader, has_16_bits};
use crate::signature::{self, Direction, Element, Semantic};

pub struct BoundResource {
    pub resource: Resource,
    pub binding: Binding,
    pub name: BString,
    /// Its place among those of its class.
    pub id: u32,
    /// The step by which its counter changes, if it has one.
    pub counter: Option<i64>,
    pub has_wide_atomics: bool,
}

pub struct Interface {
    pub shader: Shader,
    pub name: BString,
    pub has_16_bits: bool,
    /// In the order of their classes, spaces and registers.
    pub resources: Vec<BoundResource>,
    pub inputs: Vec<Element>,
    pub outputs: Vec<Element>,
    pub features: Features,
    /// For each call that makes a handle, the index of its resource.
    makers: FxHashMap<Value, usize>,
}

impl Interface {
    pub fn new(module: &Module, function: &Function) -> Result<Interface> {
        let shader = Shader::new(module)?;
        let mut interface = Interface {
            name: module.globals[shader.entry].name.clone(),
            has_16_bits: has_16_bits(module),
            resources: Vec::new(),
            inputs: signature::read(module, &shader, Direction::Input)?,
            outputs: signature::read(module, &shader, Direction::Output)?,
            features: Features::default(),
            makers: FxHashMap::default(),
            shader,
        };
        interface.find_resources(module, function)?;
        for inst in function.all_insts() {
            if let Some((operation, overload)) = Operation::of(module, function, inst) {
                operation.check(&interface.shader)?;
                interface.note_operation(function, inst, operation, overload)?;
            }
        }
        interface.check_outputs()?;
        interface.features = Features::new(module, function, &interface)?;
        Ok(interface)
    }

    fn find_resources(&mut self, module: &Module, function: &Function) -> Result<()> {
        let mut calls = Vec::new();
        for inst in function.all_insts() {
            if let Some(binding) = Binding::of(module, function, inst)? {
                calls.push((Resource::new(&module.types, binding.handle)?, binding, inst));
            }
        }
        calls.sort_by_key(|(resource, binding, _)| (resource.class, binding.space, binding.first));
        for (resource, binding, call) in calls {
            let name = Binding::name(module, function, call);
            let previous = self
                .resources
                .last()
                .filter(|x| x.resource.class == resource.class);
            match previous {
                Some(previous) if previous.binding == binding => {}
                Some(BoundResource {
                    binding: other,
                    name: other_name,
                    ..
                }) if other.space == binding.space && other.last() >= binding.first => {
                    let (letter, Binding { first, space, .. }) = (resource.class.letter(), binding);
                    return Err(Error::new(format!(
                        "the resources '{other_name}' and '{name}' both have register {letter}{first} \
                         in space {space}"
                    )));
                }
                _ => self.resources.push(BoundResource {
                    resource,
                    binding,
                    name,
                    id: previous.map_or(0, |previous| previous.id + 1),
                    counter: None,
                    has_wide_atomics: false,
                }),
            }
            self.makers.insert(call, self.resources.len() - 1);
        }
        Ok(())
    }

    /// The index of the resource that a call of `casthandle` gives a handle to.
    fn resource_index(&self, function: &Function, cast: Value) -> Result<usize> {
        let maker = function
            .operands(cast)
            .next()
            .and_then(|x| self.makers.get(&x));
        maker
            .copied()
            .ok_or_else(|| Error::new("a handle cannot be traced to its binding"))
    }

    pub fn resource(&self, function: &Function, cast: Value) -> Result<&BoundResource> {
        Ok(&self.resources[self.resource_index(function, cast)?])
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &BoundResource> {
        (self.resources.iter()).filter(move |bound| bound.resource.class == class)
    }

    fn note_operation(
        &mut self,
        function: &Function,
        inst: Value,
        operation: Operation,
        overload: Type,
    ) -> Result<()> {
        let constant = |index| function.as_signed(function.operand(inst, index));
        match operation {
            Operation::BufferUpdateCounter => {
                let index = self.resource_index(function, function.operand(inst, 0))?;
                let bound = &mut self.resources[index];
                if std::mem::replace(&mut bound.counter, constant(1))
                    .is_some_and(|x| Some(x) != constant(1))
                {
                    let name = &bound.name;
                    return Err(Error::new(format!(
                        "the counter of '{name}' goes both up and down"
                    )));
                }
            }
            Operation::AtomicBinOp | Operation::AtomicCompareExchange if overload == Type::I64 => {
                let index = self.resource_index(function, function.operand(inst, 0))?;
                self.resources[index].has_wide_atomics = true;
            }
            Operation::LoadInput | Operation::StoreOutput => {
                let is_input = operation == Operation::LoadInput;
                let elements = if is_input {
                    &mut self.inputs
                } else {
                    &mut self.outputs
                };
                let element = &mut elements[constant(0).unwrap_or(0) as usize];
                let column = 1 << constant(2).unwrap_or(0);
                element.used |= column;
                element.indexed |= if constant(1).is_none() { column } else { 0 };
            }
            _ => {}
        }
        Ok(())
    }

    fn check_outputs(&self) -> Result<()> {
        let is_incomplete = |output: &&Element| {
            output.used != output.mask()
                && !matches!(output.semantic, Semantic::Arbitrary | Semantic::Target)
        };
        self.outputs
            .iter()
            .find(is_incomplete)
            .map_or(Ok(()), |output| {
                Err(Error::new(format!(
                    "the output {} is not written in full",
                    output.name
                )))
            })
    }

    /// For each column of each input register, a bit for each column of the output registers that may
    /// depend on it. Whatever is written is taken to depend on whatever is read.
    pub fn dependencies(&self) -> (Vec<u32>, [u32; 2]) {
        let columns = |element: &Element, mask: u8| {
            let (row, first) = element.register.unwrap_or_default();
            let rows = row..row + element.register.map_or(0, |_| element.rows);
            let own = move |row| {
                (0..4)
                    .filter(move |x| mask >> x & 1 != 0)
                    .map(move |x| 4 * row + first + x)
            };
            rows.flat_map(own)
        };
        let [inputs, outputs] = [&self.inputs, &self.outputs].map(|elements| {
            let all = elements
                .iter()
                .flat_map(|element| columns(element, element.mask()));
            all.max().map_or(0, |last| last + 1)
        });
        let mut written = vec![0; outputs.div_ceil(32) as usize];
        for column in self
            .outputs
            .iter()
            .flat_map(|output| columns(output, output.used))
        {
            written[column as usize / 32] |= 1 << (column % 32);
        }
        let mut table = vec![0; inputs as usize * written.len()];
        for column in self
            .inputs
            .iter()
            .flat_map(|input| columns(input, input.used))
        {
            table[column as usize * written.len()..][..written.len()].copy_from_slice(&written);
        }
        (table, [inputs, outputs])
    }
}
