//! Resources: what the type of a handle says, and the registers that it is bound to.

use rcc_ir::*;

use crate::intrinsics::{self, Meaning};

/// The kinds of register, by their numbers in DXIL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    ReadOnly,
    Writable,
    Constants,
    Sampler,
}

impl Class {
    pub const ALL: [Class; 4] = [
        Class::ReadOnly,
        Class::Writable,
        Class::Constants,
        Class::Sampler,
    ];

    pub fn letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }
}

/// By their numbers in DXIL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Texture1D = 1,
    Texture2D,
    Multisampled,
    Texture3D,
    Cube,
    Texture1DArray,
    Texture2DArray,
    MultisampledArray,
    CubeArray,
    Typed,
    Bytes,
    Structured,
    Constants,
    Sampler,
}

impl Kind {
    pub fn is_texture(self) -> bool {
        (self as u8) < Kind::Typed as u8
    }

    /// Whether it holds elements that the hardware converts, and reads and writes whole.
    pub fn is_typed(self) -> bool {
        self.is_texture() || self == Kind::Typed
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Kind::Multisampled | Kind::MultisampledArray)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, Kind::Cube | Kind::CubeArray)
    }

    /// The number of coordinates within one layer.
    pub fn dimensions(self) -> u32 {
        use Kind::*;
        match self {
            Texture2D | Texture2DArray | Multisampled | MultisampledArray => 2,
            Texture3D | Cube | CubeArray => 3,
            _ => 1,
        }
    }

    /// The number of coordinates, the layer included.
    pub fn coordinates(self) -> u32 {
        use Kind::*;
        let has_layers = matches!(
            self,
            Texture1DArray | Texture2DArray | MultisampledArray | CubeArray
        );
        self.dimensions() + u32::from(has_layers)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Resource {
    pub class: Class,
    pub kind: Kind,
    /// Or the layout of a constant buffer.
    pub element: Type,
    /// The size of the element.
    pub stride: u32,
    pub is_signed: bool,
    /// Whether accesses from overlapping pixels happen in the order of their primitives.
    pub is_ordered: bool,
    pub samples: u32,
    /// Whether it is a sampler that compares.
    pub compares: bool,
}

const MAX_STRIDE: u64 = 2048;
const MAX_CONSTANT_BYTES: u64 = 65536;
const PADDING: &str = "dx.Padding";
const UNTYPED_HANDLE: &str = "dx.Handle";

fn extension_name(types: &Types, ty: Type) -> Option<&BStr> {
    match types.composite(ty)? {
        Composite::Extension { name, .. } => Some(name.as_ref()),
        _ => None,
    }
}

pub fn is_padding(types: &Types, ty: Type) -> bool {
    extension_name(types, ty).is_some_and(|name| name == PADDING)
}

/// Whether it is a handle that tells the type of its resource.
pub fn is_handle(types: &Types, ty: Type) -> bool {
    extension_name(types, ty).is_some_and(|name| name != PADDING && name != UNTYPED_HANDLE)
}

/// The type of the handles that operations take.
pub fn untyped_handle(types: &Types) -> Result<Type> {
    types.intern(Composite::Extension {
        name: UNTYPED_HANDLE.into(),
        types: [].into(),
        integers: [].into(),
    })
}

impl Resource {
    pub fn new(types: &Types, handle: Type) -> Result<Resource> {
        let unknown = || {
            let handle = types.display(handle);
            Error::unsupported(format_args!("this form of the handle type {handle}"))
        };
        let resource = Resource::parse(types, handle).ok_or_else(unknown)?;
        let (element, size) = (resource.element, types.size(resource.element));
        let fault = match resource.kind {
            Kind::Constants if size > MAX_CONSTANT_BYTES => {
                "a constant buffer holds at most 65536 bytes"
            }
            Kind::Structured if !(1..=MAX_STRIDE).contains(&size) || size % 2 != 0 => {
                "an element of a structured buffer has an even size of 2 to 2048 bytes"
            }
            kind if kind.is_typed() && !is_texel(element) => {
                "an element of a typed buffer or texture is up to four numbers, in up to 16 bytes"
            }
            kind if resource.class == Class::Writable
                && (kind.is_cube() || kind.is_multisampled()) =>
            {
                "cubes and multisampled textures cannot be writable"
            }
            _ => return Ok(resource),
        };
        let element = types.display(element);
        Err(Error::new(format!("a resource of {element}: {fault}")))
    }

    fn parse(types: &Types, handle: Type) -> Option<Resource> {
        let Composite::Extension {
            name,
            types: elements,
            integers,
        } = types.composite(handle)?
        else {
            return None;
        };
        let element = elements.first().copied().unwrap_or(Type::I32);
        let plain = |class, kind| Resource {
            class,
            kind,
            element,
            stride: types.size(element) as u32,
            is_signed: false,
            is_ordered: false,
            samples: 0,
            compares: false,
        };
        let view = |kind, writable: u32, ordered: u32, signed: u32| Resource {
            is_signed: signed != 0,
            is_ordered: writable != 0 && ordered != 0,
            ..plain(Class::ALL[usize::from(writable != 0)], kind)
        };
        let texture =
            |number: u32, kinds: &[Kind]| kinds.iter().copied().find(|&x| x as u32 == number);
        use Kind::*;
        Some(match (&name[..], elements.len(), &integers[..]) {
            (b"dx.RawBuffer", 1, &[writable, ordered]) if element == Type::I8 => {
                view(Bytes, writable, ordered, 0)
            }
            (b"dx.RawBuffer", 1, &[writable, ordered]) => view(Structured, writable, ordered, 0),
            (b"dx.TypedBuffer", 1, &[writable, ordered, signed]) => {
                view(Typed, writable, ordered, signed)
            }
            (b"dx.Texture", 1, &[writable, ordered, signed, kind]) => {
                let kinds = [
                    Texture1D,
                    Texture2D,
                    Texture3D,
                    Cube,
                    Texture1DArray,
                    Texture2DArray,
                    CubeArray,
                ];
                view(texture(kind, &kinds)?, writable, ordered, signed)
            }
            (b"dx.MSTexture", 1, &[writable, samples @ 0..=32, signed, kind]) => Resource {
                samples,
                ..view(
                    texture(kind, &[Multisampled, MultisampledArray])?,
                    writable,
                    0,
                    signed,
                )
            },
            (b"dx.CBuffer", 1, []) if !is_handle(types, element) => {
                plain(Class::Constants, Constants)
            }
            (b"dx.Sampler", 0, &[mode @ (0 | 1)]) => Resource {
                compares: mode == 1,
                ..plain(Class::Sampler, Sampler)
            },
            _ => return None,
        })
    }

    /// The type and number of a typed element's components. A 64-bit number takes two.
    pub fn components(&self) -> (Type, u32) {
        match self.element.scalar_bits() {
            64 => (Type::I32, 2 * self.element.lanes()),
            _ => (self.element.scalar(), self.element.lanes()),
        }
    }

    pub fn component_number(&self) -> u8 {
        let is_signed = self.is_signed && self.element.scalar_bits() < 64;
        component_number(self.components().0, is_signed)
    }
}

/// DXIL's number for the type of a component, of 16 or 32 bits.
pub fn component_number(ty: Type, is_signed: bool) -> u8 {
    match ty {
        Type::I16 => 3 - u8::from(is_signed),
        Type::I32 => 5 - u8::from(is_signed),
        Type::F16 => 8,
        _ => 9,
    }
}

fn is_texel(ty: Type) -> bool {
    ty.scalar() != Type::I1
        && crate::shader::is_legal(ty.scalar(), true)
        && ty.lanes() <= 4
        && ty.bits() <= 128
}

/// A range of registers, as a call of `handlefrombinding` or its implicit twin names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub handle: Type,
    pub space: u32,
    /// For an implicit binding, its place in the order in which registers are given out.
    pub first: u32,
    /// [`Self::UNBOUNDED`] for all the registers from the first on.
    pub count: u32,
    pub is_implicit: bool,
}

impl Binding {
    pub const UNBOUNDED: u32 = u32::MAX;
    /// The number of the argument that is the index within the range.
    pub const SLOT: usize = 3;

    /// `None` if `call` makes no handle.
    pub fn of(module: &Module, function: &Function, call: Value) -> Result<Option<Binding>> {
        let is_implicit = match intrinsics::meaning(module, function, call) {
            Some(Meaning::Binding) => false,
            Some(Meaning::ImplicitBinding) => true,
            _ => return Ok(None),
        };
        let number = |index| {
            let number = function.as_unsigned(function.operand(call, index));
            number.map(|x| x as u32).ok_or_else(|| {
                Error::new("the space, register and range of a binding must be constants")
            })
        };
        let (space, first, count) = (
            number(usize::from(is_implicit))?,
            number(usize::from(!is_implicit))?,
            number(2)?,
        );
        Ok(Some(Binding {
            handle: function.ty(call),
            space,
            first,
            count: if count == 0 { Self::UNBOUNDED } else { count },
            is_implicit,
        }))
    }

    pub fn last(&self) -> u32 {
        match self.count {
            Self::UNBOUNDED => u32::MAX,
            count => self.first.saturating_add(count - 1),
        }
    }

    /// The name that `call` gives its resource; empty if it gives none.
    pub fn name(module: &Module, function: &Function, call: Value) -> BString {
        let Op::Global { id, offset: 0 } = function.op(function.operand(call, 4)) else {
            return BString::default();
        };
        match module.globals[id]
            .defining_constant()
            .map(|text| &text.kind)
        {
            Some(ConstantKind::Bytes(bytes)) => {
                bytes.iter().copied().take_while(|&x| x != 0).collect()
            }
            _ => BString::default(),
        }
    }
}
