//! The inputs and outputs of a vertex or pixel shader, from `!dx.inputs` and `!dx.outputs`.

use rcc_ir::*;

use crate::resource::component_number;
use crate::shader::{Shader, Stage, named_nodes};

const ROWS: u32 = 32;
const TARGETS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

impl Direction {
    pub fn metadata_name(self) -> &'static str {
        ["dx.inputs", "dx.outputs"][self as usize]
    }
}

/// What an element means to the pipeline, by its number in DXIL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantic {
    Arbitrary = 0,
    VertexId = 1,
    InstanceId = 2,
    Position = 3,
    RenderTargetIndex = 4,
    ViewportIndex = 5,
    ClipDistance = 6,
    CullDistance = 7,
    PrimitiveId = 10,
    SampleIndex = 12,
    IsFrontFace = 13,
    Coverage = 14,
    Target = 16,
    Depth = 17,
    DepthLessEqual = 18,
    DepthGreaterEqual = 19,
    StencilRef = 20,
}

/// A name, its meaning, its number in a container, and its type. Then its part among a vertex
/// shader's inputs and outputs and a pixel shader's: `r` if it has a register, `n` if it has none,
/// `a` if it is a name like any other there, and `-` if it is not allowed.
type SystemValue = (&'static str, Semantic, u32, Type, &'static [u8; 4]);

#[rustfmt::skip]
const SYSTEM_VALUES: &[SystemValue] = &[
    ("SV_VertexID", Semantic::VertexId, 6, Type::I32, b"r---"),
    ("SV_InstanceID", Semantic::InstanceId, 8, Type::I32, b"raa-"),
    ("SV_Position", Semantic::Position, 1, Type::F32.vector(4), b"arr-"),
    ("SV_RenderTargetArrayIndex", Semantic::RenderTargetIndex, 4, Type::I32, b"arr-"),
    ("SV_ViewportArrayIndex", Semantic::ViewportIndex, 5, Type::I32, b"arr-"),
    ("SV_ClipDistance", Semantic::ClipDistance, 2, Type::F32, b"arr-"),
    ("SV_CullDistance", Semantic::CullDistance, 3, Type::F32, b"arr-"),
    ("SV_PrimitiveID", Semantic::PrimitiveId, 7, Type::I32, b"--r-"),
    ("SV_SampleIndex", Semantic::SampleIndex, 10, Type::I32, b"--n-"),
    ("SV_IsFrontFace", Semantic::IsFrontFace, 9, Type::I32, b"--r-"),
    ("SV_Coverage", Semantic::Coverage, 66, Type::I32, b"---n"),
    ("SV_Target", Semantic::Target, 64, Type::VOID, b"---r"),
    ("SV_Depth", Semantic::Depth, 65, Type::F32, b"---n"),
    ("SV_DepthLessEqual", Semantic::DepthLessEqual, 68, Type::F32, b"---n"),
    ("SV_DepthGreaterEqual", Semantic::DepthGreaterEqual, 67, Type::F32, b"---n"),
    ("SV_StencilRef", Semantic::StencilRef, 69, Type::I32, b"---n"),
];

keywords!(
    /// In the order of their numbers in DXIL.
    Interpolation {
        Undefined = "", Constant = "nointerpolation", Linear = "linear", Centroid = "centroid",
        NoPerspective = "noperspective", NoPerspectiveCentroid = "noperspective centroid",
        Sample = "sample", NoPerspectiveSample = "noperspective sample",
    }
);

const TYPES: [(&str, Type, bool); 6] = [
    ("float", Type::F32, false),
    ("half", Type::F16, false),
    ("int", Type::I32, true),
    ("uint", Type::I32, false),
    ("int16_t", Type::I16, true),
    ("uint16_t", Type::I16, false),
];

#[derive(Clone, Debug)]
pub struct Element {
    pub name: BString,
    pub semantic: Semantic,
    /// The number of its semantic in a container.
    pub system_value: u32,
    /// The semantic index of the first row.
    pub index: u32,
    pub ty: Type,
    pub is_signed: bool,
    pub rows: u32,
    pub columns: u32,
    pub interpolation: Interpolation,
    /// Its first row and column among the registers, if it is in them.
    pub register: Option<(u32, u32)>,
    /// A bit for each of its columns that the code uses, and that it uses with a variable row.
    pub used: u8,
    pub indexed: u8,
}

impl Element {
    pub fn component_number(&self) -> u8 {
        component_number(self.ty, self.is_signed)
    }

    /// A bit for each of its own columns.
    pub fn mask(&self) -> u8 {
        (1 << self.columns) - 1
    }

    pub fn first_column(&self) -> u32 {
        self.register.map_or(0, |place| place.1)
    }

    pub fn indexes(&self) -> std::ops::Range<u32> {
        self.index..self.index + self.rows
    }
}

/// The number of registers that a signature reaches.
pub fn register_count(elements: &[Element]) -> u32 {
    let ends = (elements.iter()).filter_map(|element| Some(element.register?.0 + element.rows));
    ends.max().unwrap_or(0)
}

pub fn read(module: &Module, shader: &Shader, direction: Direction) -> Result<Vec<Element>> {
    let list = direction.metadata_name();
    let mut elements: Vec<Element> = Vec::new();
    for (number, node) in named_nodes(module, list).enumerate() {
        let element = parse(node).and_then(|mut element| {
            element.interpret(shader.stage, direction, &elements)?;
            element.check_beside(&elements)?;
            Ok(element)
        });
        let describe = |fault| Error::new(format!("element {number} of !{list} {fault}"));
        elements.push(element.map_err(describe)?);
    }
    Ok(elements)
}

/// Errors complete a sentence about the element.
fn parse(node: &MetadataNode) -> Result<Element, &'static str> {
    const FORM: &str = "must be !{!\"NAME\", i32 INDEX, !\"TYPE\", i32 ROWS, i32 COLUMNS}, \
                        and may go on with !\"INTERPOLATION\" and then i32 ROW, i32 COLUMN";
    let text = |index| {
        node.element(index)
            .and_then(MetadataValue::as_string)
            .ok_or(FORM)
    };
    let number = |index| {
        let number = node.element(index).and_then(MetadataValue::as_u64);
        number
            .and_then(|x| u16::try_from(x).ok())
            .map(u32::from)
            .ok_or(FORM)
    };
    let (interpolation, register) = match node.fields.len() {
        5 => (&b""[..], None),
        6 => (text(5)?, None),
        8 => (text(5)?, Some((number(6)?, number(7)?))),
        _ => return Err(FORM),
    };
    let (name, type_name) = (text(0)?, text(2)?);
    if !(1..=64).contains(&name.len()) || name.contains(&0) {
        return Err("must have a name of 1 to 64 characters");
    }
    let &(_, ty, is_signed) = (TYPES.iter().find(|row| row.0.as_bytes() == type_name))
        .ok_or("must have the type float, half, int, uint, int16_t or uint16_t")?;
    let (rows, columns) = (number(3)?, number(4)?);
    if !(1..=ROWS).contains(&rows) || !(1..=4).contains(&columns) {
        return Err("must have 1 to 32 rows and 1 to 4 columns");
    }
    Ok(Element {
        name: name.into(),
        semantic: Semantic::Arbitrary,
        system_value: 0,
        index: number(1)?,
        ty,
        is_signed,
        rows,
        columns,
        interpolation: Interpolation::from_keyword(interpolation)
            .ok_or("has an unknown mode of interpolation")?,
        register,
        used: 0,
        indexed: 0,
    })
}

impl Element {
    /// Works out its semantic, and what was left unsaid.
    fn interpret(
        &mut self,
        stage: Stage,
        direction: Direction,
        earlier: &[Element],
    ) -> Result<(), &'static str> {
        let point = match stage {
            Stage::Vertex => direction as usize,
            Stage::Pixel => 2 + direction as usize,
            Stage::Compute => return Err("is there, but a compute shader has no signatures"),
        };
        let name = &self.name;
        let known = (SYSTEM_VALUES.iter()).find(|row| name.eq_ignore_ascii_case(row.0.as_bytes()));
        let parts = match known {
            Some(row) => row.4,
            None if name.to_ascii_uppercase().starts_with(b"SV_") => {
                return Err("is a system value that is not supported");
            }
            None => b"aaa-",
        };
        match (parts[point], known) {
            (b'-', _) => return Err("has a semantic that this stage cannot have there"),
            (b'r' | b'n', Some(row)) => self.make_system_value(row)?,
            _ => {}
        }
        self.register = match self.semantic {
            _ if parts[point] == b'n' => None,
            Semantic::Target => Some((self.index, 0)),
            _ => self.register.or(Some((register_count(earlier), 0))),
        };
        let is_interpolated = (stage == Stage::Vertex) == (direction == Direction::Output);
        self.interpolation = if is_interpolated {
            self.chosen_interpolation()?
        } else {
            Interpolation::Undefined
        };
        Ok(())
    }

    fn make_system_value(&mut self, row: &SystemValue) -> Result<(), &'static str> {
        let &(_, semantic, system_value, ty, _) = row;
        (self.semantic, self.system_value) = (semantic, system_value);
        let fits = match semantic {
            Semantic::Target => self.index + self.rows <= TARGETS,
            Semantic::ClipDistance | Semantic::CullDistance => self.ty == ty && self.rows <= 2,
            _ => {
                let shape = (self.ty, self.is_signed, self.columns, self.rows, self.index);
                shape == (ty.scalar(), false, ty.lanes(), 1, 0)
            }
        };
        fits.then_some(())
            .ok_or("has the wrong type, size or index for its system value")
    }

    fn chosen_interpolation(&self) -> Result<Interpolation, &'static str> {
        use Interpolation::*;
        Ok(
            match (self.interpolation, self.semantic == Semantic::Position) {
                (Undefined | Constant, false) if self.ty.is_int() => Constant,
                _ if self.ty.is_int() => return Err("is an integer, and cannot be interpolated"),
                (Undefined, false) => Linear,
                (Undefined | Linear, true) => NoPerspective,
                (Centroid, true) => NoPerspectiveCentroid,
                (Sample, true) => NoPerspectiveSample,
                (Constant, true) => return Err("is a position, and must be interpolated"),
                (stated, _) => stated,
            },
        )
    }

    fn check_beside(&self, earlier: &[Element]) -> Result<(), &'static str> {
        let overlap = |first: u32, count: u32, other: u32, more: u32| {
            first < other + more && other < first + count
        };
        let (row, column) = self.register.unwrap_or_default();
        if row + self.rows > ROWS || column + self.columns > 4 {
            return Err("does not fit in the 32 registers of 4 columns");
        }
        for other in earlier {
            if self.name.eq_ignore_ascii_case(&other.name)
                && overlap(self.index, self.rows, other.index, other.rows)
            {
                return Err("has the name and index of an earlier one");
            }
            if let (Some(_), Some((other_row, other_column))) = (self.register, other.register)
                && overlap(row, self.rows, other_row, other.rows)
                && (overlap(column, self.columns, other_column, other.columns)
                    || self.interpolation != other.interpolation)
            {
                return Err("overlaps an earlier one, or shares a row with other interpolation");
            }
        }
        Ok(())
    }
}
