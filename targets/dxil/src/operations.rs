//! DXIL's operations, as one table.
//!
//! In DXIL an operation is a call of `dx.op.CLASS.OVERLOAD` with its number as the first argument. In
//! the shared IR it is the intrinsic `llvm.dx.op.NAME.OVERLOAD`, without that argument.

use rcc_ir::*;

use crate::shader::{Model, Shader, Stage};

/// What an operation does besides giving its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Pure,
    /// It reads what cannot change while the shader runs.
    Constant,
    Read,
    Write,
    /// It takes differences across a quad of pixels.
    Derivative,
    /// It reads a texture at a level that derivatives choose.
    Sample,
    Wave,
    Barrier,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub number: u32,
    pub class: &'static str,
    /// The types that it comes in; none if its name has no type.
    pub overloads: &'static [Type],
    pub nature: Nature,
    stages: &'static [Stage],
    model: Model,
}

macro_rules! operations {
    ($($class:literal $overloads:ident $nature:ident $stages:ident $model:literal {
        $($name:ident = $number:literal),* $(,)?
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($($name,)*)*
        }

        const TABLE: &[(Operation, Row)] = &[$($((Operation::$name, Row {
            name: stringify!($name),
            number: $number,
            class: $class,
            overloads: $overloads,
            nature: Nature::$nature,
            stages: $stages,
            model: Model($model),
        }),)*)*];
    };
}

const NONE: &[Type] = &[];
const WORD: &[Type] = &[Type::I32];
const SINGLE: &[Type] = &[Type::F32];
const DOUBLE: &[Type] = &[Type::F64];
const SHORT_FLOATS: &[Type] = &[Type::F16, Type::F32];
const FLOATS: &[Type] = &[Type::F16, Type::F32, Type::F64];
const INTS: &[Type] = &[Type::I16, Type::I32, Type::I64];
const ATOMICS: &[Type] = &[Type::I32, Type::I64];
const COMPONENTS: &[Type] = &[Type::F16, Type::F32, Type::I16, Type::I32];
const NUMBERS: &[Type] = SCALARS.split_at(1).1;
const SCALARS: &[Type] = &[
    Type::I1,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::F16,
    Type::F32,
    Type::F64,
];

const ALL: &[Stage] = Stage::ALL;
const COMPUTE: &[Stage] = &[Stage::Compute];
const PIXEL: &[Stage] = &[Stage::Pixel];
const GRAPHICS: &[Stage] = &[Stage::Vertex, Stage::Pixel];
const QUADS: &[Stage] = &[Stage::Pixel, Stage::Compute];

// Each line: class, overloads, nature, stages, and the first shader model 6.x that has it.
operations! {
    "unary" FLOATS Pure ALL 0 { FAbs = 6, Saturate = 7 }
    "unary" SHORT_FLOATS Pure ALL 0 {
        Cos = 12, Sin = 13, Tan = 14, Acos = 15, Asin = 16, Atan = 17, Hcos = 18, Hsin = 19,
        Htan = 20, Exp = 21, Frc = 22, Log = 23, Sqrt = 24, Rsqrt = 25, RoundNearest = 26,
        RoundDown = 27, RoundUp = 28, RoundToZero = 29,
    }
    "isSpecialFloat" SHORT_FLOATS Pure ALL 0 { IsNaN = 8, IsInf = 9 }
    "unary" INTS Pure ALL 0 { Bfrev = 30 }
    "unaryBits" INTS Pure ALL 0 {
        Countbits = 31, FirstbitLo = 32, FirstbitHi = 33, FirstbitSHi = 34,
    }
    "binary" FLOATS Pure ALL 0 { FMax = 35, FMin = 36 }
    "binary" INTS Pure ALL 0 { IMax = 37, IMin = 38, UMax = 39, UMin = 40 }
    "tertiary" FLOATS Pure ALL 0 { FMad = 46 }
    "tertiary" DOUBLE Pure ALL 0 { Fma = 47 }
    "tertiary" INTS Pure ALL 0 { IMad = 48, UMad = 49 }
    "dot2" SHORT_FLOATS Pure ALL 0 { Dot2 = 54 }
    "dot3" SHORT_FLOATS Pure ALL 0 { Dot3 = 55 }
    "dot4" SHORT_FLOATS Pure ALL 0 { Dot4 = 56 }
    "dot2AddHalf" SINGLE Pure ALL 4 { Dot2AddHalf = 162 }
    "dot4AddPacked" WORD Pure ALL 4 { Dot4AddI8Packed = 163, Dot4AddU8Packed = 164 }
    "makeDouble" DOUBLE Pure ALL 0 { MakeDouble = 101 }
    "splitDouble" DOUBLE Pure ALL 0 { SplitDouble = 102 }
    "legacyF32ToF16" NONE Pure ALL 0 { LegacyF32ToF16 = 130 }
    "legacyF16ToF32" NONE Pure ALL 0 { LegacyF16ToF32 = 131 }

    "threadId" WORD Pure COMPUTE 0 { ThreadId = 93 }
    "groupId" WORD Pure COMPUTE 0 { GroupId = 94 }
    "threadIdInGroup" WORD Pure COMPUTE 0 { ThreadIdInGroup = 95 }
    "flattenedThreadIdInGroup" WORD Pure COMPUTE 0 { FlattenedThreadIdInGroup = 96 }
    "barrier" NONE Barrier ALL 0 { Barrier = 80 }
    "loadInput" COMPONENTS Pure GRAPHICS 0 { LoadInput = 4 }
    "storeOutput" COMPONENTS Write GRAPHICS 0 { StoreOutput = 5 }
    "sampleIndex" WORD Pure PIXEL 0 { SampleIndex = 90 }
    "discard" NONE Write PIXEL 0 { Discard = 82 }
    "unary" SHORT_FLOATS Derivative QUADS 0 {
        DerivCoarseX = 83, DerivCoarseY = 84, DerivFineX = 85, DerivFineY = 86,
    }

    "waveIsFirstLane" NONE Wave ALL 0 { WaveIsFirstLane = 110 }
    "waveGetLaneIndex" NONE Wave ALL 0 { WaveGetLaneIndex = 111 }
    "waveGetLaneCount" NONE Wave ALL 0 { WaveGetLaneCount = 112 }
    "waveAnyTrue" NONE Wave ALL 0 { WaveAnyTrue = 113 }
    "waveAllTrue" NONE Wave ALL 0 { WaveAllTrue = 114 }
    "waveActiveAllEqual" SCALARS Wave ALL 0 { WaveActiveAllEqual = 115 }
    "waveActiveBallot" NONE Wave ALL 0 { WaveActiveBallot = 116 }
    "waveReadLaneAt" SCALARS Wave ALL 0 { WaveReadLaneAt = 117 }
    "waveReadLaneFirst" SCALARS Wave ALL 0 { WaveReadLaneFirst = 118 }
    "waveActiveOp" NUMBERS Wave ALL 0 { WaveActiveOp = 119 }
    "waveActiveBit" INTS Wave ALL 0 { WaveActiveBit = 120 }
    "wavePrefixOp" NUMBERS Wave ALL 0 { WavePrefixOp = 121 }
    "quadOp" NUMBERS Wave QUADS 0 { QuadOp = 123 }
    "waveAllOp" NONE Wave ALL 0 { WaveAllBitCount = 135 }
    "wavePrefixOp" NONE Wave ALL 0 { WavePrefixBitCount = 136 }

    "createHandle" NONE Constant ALL 0 { CreateHandle = 57 }
    "annotateHandle" NONE Pure ALL 6 { AnnotateHandle = 216 }
    "createHandleFromBinding" NONE Pure ALL 6 { CreateHandleFromBinding = 217 }
    "cbufferLoadLegacy" NUMBERS Constant ALL 0 { CBufferLoadLegacy = 59 }
    "getDimensions" NONE Constant ALL 0 { GetDimensions = 72 }
    "bufferLoad" COMPONENTS Read ALL 0 { BufferLoad = 68 }
    "bufferStore" COMPONENTS Write ALL 0 { BufferStore = 69 }
    "rawBufferLoad" NUMBERS Read ALL 2 { RawBufferLoad = 139 }
    "rawBufferStore" NUMBERS Write ALL 2 { RawBufferStore = 140 }
    "bufferUpdateCounter" NONE Write ALL 0 { BufferUpdateCounter = 70 }
    "checkAccessFullyMapped" WORD Read ALL 0 { CheckAccessFullyMapped = 71 }
    "atomicBinOp" ATOMICS Write ALL 0 { AtomicBinOp = 78 }
    "atomicCompareExchange" ATOMICS Write ALL 0 { AtomicCompareExchange = 79 }

    "sample" SHORT_FLOATS Sample QUADS 0 { Sample = 60 }
    "sampleBias" SHORT_FLOATS Sample QUADS 0 { SampleBias = 61 }
    "sampleLevel" SHORT_FLOATS Read ALL 0 { SampleLevel = 62 }
    "sampleGrad" SHORT_FLOATS Read ALL 0 { SampleGrad = 63 }
    "sampleCmp" SHORT_FLOATS Sample QUADS 0 { SampleCmp = 64 }
    "sampleCmpLevelZero" SHORT_FLOATS Read ALL 0 { SampleCmpLevelZero = 65 }
    "textureLoad" COMPONENTS Read ALL 0 { TextureLoad = 66 }
    "textureStore" COMPONENTS Write ALL 0 { TextureStore = 67 }
    "textureGather" COMPONENTS Read ALL 0 { TextureGather = 73 }
    "textureGatherCmp" COMPONENTS Read ALL 0 { TextureGatherCmp = 74 }
    "calculateLOD" SINGLE Sample QUADS 0 { CalculateLod = 81 }
}

/// The bits of a barrier's mode.
pub mod barrier {
    pub const SYNC: u8 = 1;
    pub const DEVICE: u8 = 2;
    pub const GROUP: u8 = 8;
}

pub const PREFIX: &str = "dx.op.";

impl Operation {
    pub fn row(self) -> &'static Row {
        &TABLE[self as usize].1
    }

    /// The operation that `inst` is, and its overload, which is `void` if it has none.
    pub fn of(module: &Module, function: &Function, inst: Value) -> Option<(Operation, Type)> {
        let Op::Intrinsic(intrinsic, _) = function.op(inst) else {
            return None;
        };
        let name = module.intrinsic_name(intrinsic).strip_prefix(PREFIX)?;
        let (name, suffix) = name.split_once('.').unwrap_or((name, ""));
        let (operation, row) = TABLE.iter().find(|entry| entry.1.name == name)?;
        let overload = (row.overloads.iter()).find(|&&ty| type_suffix(ty) == suffix);
        Some((*operation, overload.copied().unwrap_or(Type::VOID)))
    }

    pub fn name_of(number: u32) -> Option<&'static str> {
        let row = TABLE.iter().find(|entry| entry.1.number == number);
        row.map(|entry| entry.1.name)
    }

    pub fn effects(self) -> Effects {
        match self.row().nature {
            Nature::Pure | Nature::Constant => Effects::Pure,
            Nature::Read => Effects::Memory(MemoryEffects::READ),
            Nature::Write => Effects::Unknown,
            Nature::Derivative | Nature::Wave => Effects::Convergent(MemoryEffects::empty()),
            Nature::Sample => Effects::Convergent(MemoryEffects::READ),
            Nature::Barrier => Effects::Convergent(MemoryEffects::all()),
        }
    }

    /// Fails unless the shader's stage and model have this operation.
    pub fn check(self, shader: &Shader) -> Result<()> {
        let (row, stage) = (self.row(), shader.stage.keyword());
        if !row.stages.contains(&shader.stage) {
            return Err(Error::new(format!(
                "a {stage} shader cannot use the operation {}",
                row.name
            )));
        }
        let takes_derivatives = matches!(row.nature, Nature::Derivative | Nature::Sample);
        if takes_derivatives && shader.stage == Stage::Compute {
            let what = format_args!("the operation {} in a compute shader", row.name);
            shader.model.require(Model::COMPUTE_DERIVATIVES, what)?;
            let [x, y, z] = shader.threads;
            if !(x % 4 == 0 && y == 1 && z == 1 || x % 2 == 0 && y % 2 == 0) {
                return Err(Error::new(format!("{what} needs threads that form quads")));
            }
        }
        (shader.model).require(row.model, format_args!("the operation {}", row.name))
    }
}

/// How the name of an overload spells a scalar type.
pub fn type_suffix(ty: Type) -> String {
    match ty {
        Type::F16 | Type::F32 | Type::F64 => format!("f{}", ty.bits()),
        _ => ty.to_string(),
    }
}
