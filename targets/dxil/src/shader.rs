//! What a module says of the shader as a whole: its model, stage, entry and thread counts.

use std::fmt::Display;

use rcc_ir::*;

keywords!(Stage { Pixel = "pixel", Vertex = "vertex", Compute = "compute" });

impl Stage {
    /// Its number in a container.
    pub fn number(self) -> u8 {
        [0, 1, 5][self as usize]
    }

    pub fn profile(self) -> &'static str {
        ["ps", "vs", "cs"][self as usize]
    }
}

/// The minor version of shader model 6, which is that of DXIL 1 too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Model(pub u8);

impl Model {
    pub const NATIVE_16_BITS: Model = Model(2);
    pub const RAW_BUFFER_OPERATIONS: Model = Model(2);
    pub const WIDE_BUFFER_OPERATIONS: Model = Model(3);
    pub const WIDE_ATOMICS: Model = Model(6);
    pub const ANNOTATED_HANDLES: Model = Model(6);
    pub const COMPUTE_DERIVATIVES: Model = Model(6);
    pub const WAVE_SIZE: Model = Model(6);
    pub const UNALIASED_RESOURCES: Model = Model(7);
    pub const WAVE_SIZE_RANGE: Model = Model(8);
    const LATEST: Model = Model(8);

    pub fn of(module: &Module) -> Result<Model> {
        let triple = module.triple.to_string();
        let mut words = triple.split('-');
        let Some(version) = words.find_map(|word| word.strip_prefix("shadermodel")) else {
            return Err(Error::new(format!(
                "the triple '{triple}' names no shader model, as dxil-unknown-shadermodel6.0-compute does"
            )));
        };
        let minor = version.strip_prefix("6.").and_then(|x| x.parse().ok());
        let model = minor.map(Model).filter(|&model| model <= Model::LATEST);
        model.ok_or_else(|| {
            Error::new(format!(
                "shader model {version} is not supported: the models are 6.0 to 6.{}",
                Model::LATEST.0
            ))
        })
    }

    /// Fails unless this is at least `needed`.
    pub fn require(self, needed: Model, what: impl Display) -> Result<()> {
        if self >= needed {
            return Ok(());
        }
        Err(Error::new(format!(
            "{what} needs shader model 6.{}, and the target is 6.{}",
            needed.0, self.0
        )))
    }
}

/// The module flag without which DXIL would take 16-bit types for mere hints of precision.
pub const NATIVE_16_BITS_FLAG: &str = "dx.nativelowprec";

pub fn has_16_bits(module: &Module) -> bool {
    let flag = module.flag(NATIVE_16_BITS_FLAG);
    flag.and_then(MetadataValue::as_u64)
        .is_some_and(|on| on != 0)
        && Model::of(module).is_ok_and(|model| model >= Model::NATIVE_16_BITS)
}

/// Whether DXIL computes with numbers of this type.
pub fn is_legal(ty: Type, has_16_bits: bool) -> bool {
    [Type::I1, Type::I32, Type::I64, Type::F32, Type::F64].contains(&ty)
        || has_16_bits && [Type::I16, Type::F16].contains(&ty)
}

/// The nodes of the named metadata `name`.
pub fn named_nodes<'m>(module: &'m Module, name: &str) -> impl Iterator<Item = &'m MetadataNode> {
    let lists = (module.named_metadata.iter()).filter(move |list| list.0 == name);
    lists
        .flat_map(|list| &list.1)
        .map(|&id| &module.metadata[id])
}

pub struct Shader {
    pub entry: GlobalId,
    pub model: Model,
    pub stage: Stage,
    /// Zeros unless the stage is compute.
    pub threads: [u32; 3],
    /// The least, greatest and preferred number of lanes, of which the last two may be 0.
    pub wave_size: Option<[u32; 3]>,
}

impl Shader {
    pub fn new(module: &Module) -> Result<Shader> {
        let model = Model::of(module)?;
        if module.layout().scalar_bits(Type::PTR) != 32 {
            return Err(Error::new("DXIL needs a data layout with 32-bit pointers"));
        }
        let (entry, stage) = find_entry(module)?;
        if module.globals[entry].name.is_empty() {
            return Err(Error::new("the entry of a shader must have a name"));
        }
        let mut shader = Shader {
            entry,
            model,
            stage,
            threads: [0; 3],
            wave_size: None,
        };
        if stage == Stage::Compute {
            let global = &module.globals[entry];
            (shader.read_sizes(global)).map_err(|error| error.in_symbol(&global.name))?;
        }
        Ok(shader)
    }

    fn read_sizes(&mut self, entry: &Global) -> Result<()> {
        let threads = three_numbers(entry, "hlsl.numthreads")?.ok_or_else(|| {
            Error::new("a compute shader needs an attribute such as \"hlsl.numthreads\"=\"64,1,1\"")
        })?;
        let total = (threads.iter()).fold(1, |total: u32, &count| total.saturating_mul(count));
        if !(1..=1024).contains(&total) || threads[2] > 64 {
            return Err(Error::new(
                "\"hlsl.numthreads\" must give a group 1 to 1024 threads, and at most 64 along z",
            ));
        }
        self.threads = threads;
        self.wave_size = three_numbers(entry, "hlsl.wavesize")?;
        let Some([least, most, preferred]) = self.wave_size else {
            return Ok(());
        };
        self.model.require(Model::WAVE_SIZE, "a wave size")?;
        if most != 0 {
            (self.model).require(Model::WAVE_SIZE_RANGE, "a range of wave sizes")?;
        }
        let fits = |size: u32, from, to| size.is_power_of_two() && (from..=to).contains(&size);
        let is_valid = fits(least, 4, 128)
            && (most == 0 || fits(most, least + 1, 128))
            && (preferred == 0 || fits(preferred, least, most));
        is_valid.then_some(()).ok_or_else(|| {
            Error::new("\"hlsl.wavesize\" must be a range of powers of two within 4 to 128")
        })
    }
}

fn attribute<'g>(function: &'g Global, key: &str) -> Option<&'g BStr> {
    function.signature()?.attributes.string(key)
}

fn three_numbers(function: &Global, key: &str) -> Result<Option<[u32; 3]>> {
    let Some(text) = attribute(function, key).map(BStr::to_string) else {
        return Ok(None);
    };
    let numbers: Option<Vec<u32>> = text.split(',').map(|x| x.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    let invalid = || Error::new(format!("\"{key}\" must be three numbers, not \"{text}\""));
    numbers.map(Some).ok_or_else(invalid)
}

/// The one function that is marked as a shader of the triple's stage.
fn find_entry(module: &Module) -> Result<(GlobalId, Stage)> {
    let stage_named = |name: &[u8]| {
        Stage::from_keyword(name).ok_or_else(|| {
            Error::new(format!(
                "the shader stage '{}' is not supported: the stages are compute, vertex and pixel",
                BStr::new(name)
            ))
        })
    };
    let triple = module.triple.to_string();
    let mut words = triple
        .split('-')
        .skip_while(|word| !word.starts_with("shadermodel"));
    let wanted = words.nth(1).map(|word| stage_named(word.as_bytes()));
    let wanted = wanted.transpose()?.map(Stage::keyword);
    let mut entries = module.globals.iter().filter_map(|(id, global)| {
        let stage = attribute(global, "hlsl.shader").filter(|_| !global.is_declaration())?;
        (wanted.is_none_or(|wanted| stage == wanted)).then_some((id, stage))
    });
    match (entries.next(), entries.next()) {
        (Some((id, stage)), None) => Ok((id, stage_named(stage)?)),
        (Some((first, _)), Some((second, _))) => Err(Error::new(format!(
            "a container holds one shader, but @{} and @{} are both entries",
            module.globals[first].name, module.globals[second].name
        ))),
        (None, _) => Err(Error::new(format!(
            "the shader has no entry: no function has the attribute \"hlsl.shader\"=\"{}\"",
            wanted.unwrap_or("compute")
        ))),
    }
}
