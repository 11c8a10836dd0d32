//! The `llvm.dx.*` intrinsics that a front end may call: their signatures, effects and meanings.
//!
//! The reader lets any signature pass and believes any declaration, so each pass of this target
//! first [checks](check) the calls against this table.

use rcc_ir::*;

use crate::operations::Operation::{self, *};
use crate::operations::PREFIX;
use crate::operations::barrier::{DEVICE, GROUP, SYNC};
use crate::resource::is_handle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// This operation on each lane, with these bytes as further arguments.
    Lanes(Operation, &'static [u8]),
    Formula(Formula),
    Barrier(u8),
    Ballot,
    Input,
    Output,
    Binding,
    ImplicitBinding,
    NonUniformIndex,
    /// Turns a handle into the untyped one that operations take.
    CastHandle,
    Pointer,
    BufferLoad,
    BufferStore,
    RowLoad,
    /// Whether an element is in memory that is mapped.
    Status,
    Counter,
    /// These results of `GetDimensions`.
    Dimensions(&'static [u32]),
    Texture(Operation),
}

/// What is computed from simpler things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    All,
    Any,
    /// With the maximum and the minimum that it takes.
    Clamp(Intrinsic, Intrinsic),
    Cross,
    Degrees,
    FloatDot,
    /// With the name of its multiply-add.
    IntDot(&'static str),
    Lerp,
    Normalize,
    Radians,
    Sign,
    Step,
}

use self::Formula as F;
use Meaning::{Dimensions, Lanes, Texture};

/// A name without `llvm.dx.`, a signature, and a meaning.
///
/// A signature is a letter for the result, a colon, and a letter for each argument:
/// - `v`, `b`, `c`, `i`, `h`, `f`: void, `i1`, `i8`, `i32`, `half`, `float`;
/// - `F`, `N`, `A`: the overloaded type, of floats, integers or either; `E`: its element;
/// - `B`, `I`, `S`, `D`: `i1`, `i32`, `float` or `double` in the shape of the overloaded type;
/// - `H`, `p`, `*`: a handle, a pointer, anything;
/// - `2`, `4`: so many `I`s; `L`: a value and an `i1`; `V`: up to four numbers;
/// - `C`, `G`: float coordinates and gradients; `X`, `O`: integer coordinates and offsets;
/// - `l`: the `float` that limits the level of detail.
pub type Row = (&'static str, &'static str, Meaning);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("all", "b:A", Meaning::Formula(F::All)),
    ("any", "b:A", Meaning::Formula(F::Any)),
    ("nclamp", "F:FFF", Meaning::Formula(F::Clamp(Intrinsic::MaxNum, Intrinsic::MinNum))),
    ("sclamp", "N:NNN", Meaning::Formula(F::Clamp(Intrinsic::SMax, Intrinsic::SMin))),
    ("uclamp", "N:NNN", Meaning::Formula(F::Clamp(Intrinsic::UMax, Intrinsic::UMin))),
    ("cross", "F:FF", Meaning::Formula(F::Cross)),
    ("degrees", "F:F", Meaning::Formula(F::Degrees)),
    ("radians", "F:F", Meaning::Formula(F::Radians)),
    ("fdot", "E:FF", Meaning::Formula(F::FloatDot)),
    ("sdot", "E:NN", Meaning::Formula(F::IntDot("imad"))),
    ("udot", "E:NN", Meaning::Formula(F::IntDot("umad"))),
    ("lerp", "F:FFF", Meaning::Formula(F::Lerp)),
    ("normalize", "F:F", Meaning::Formula(F::Normalize)),
    ("sign", "I:A", Meaning::Formula(F::Sign)),
    ("step", "F:FF", Meaning::Formula(F::Step)),

    ("saturate", "F:F", Lanes(Saturate, &[])),
    ("frac", "F:F", Lanes(Frc, &[])),
    ("rsqrt", "F:F", Lanes(Rsqrt, &[])),
    ("isinf", "B:F", Lanes(IsInf, &[])),
    ("isnan", "B:F", Lanes(IsNaN, &[])),
    ("imad", "N:NNN", Lanes(IMad, &[])),
    ("umad", "N:NNN", Lanes(UMad, &[])),
    ("firstbitlow", "I:N", Lanes(FirstbitLo, &[])),
    ("firstbituhigh", "I:N", Lanes(FirstbitHi, &[])),
    ("firstbitshigh", "I:N", Lanes(FirstbitSHi, &[])),
    ("dot2", "F:FFFF", Lanes(Dot2, &[])),
    ("dot3", "F:FFFFFF", Lanes(Dot3, &[])),
    ("dot4", "F:FFFFFFFF", Lanes(Dot4, &[])),
    ("dot2add", "f:fhhhh", Lanes(Dot2AddHalf, &[])),
    ("dot4add.i8packed", "i:iii", Lanes(Dot4AddI8Packed, &[])),
    ("dot4add.u8packed", "i:iii", Lanes(Dot4AddU8Packed, &[])),
    ("asdouble", "D:II", Lanes(MakeDouble, &[])),
    ("splitdouble", "2:D", Lanes(SplitDouble, &[])),
    ("legacyf16tof32", "S:I", Lanes(LegacyF16ToF32, &[])),
    ("legacyf32tof16", "I:S", Lanes(LegacyF32ToF16, &[])),

    ("thread.id", "i:i", Lanes(ThreadId, &[])),
    ("group.id", "i:i", Lanes(GroupId, &[])),
    ("thread.id.in.group", "i:i", Lanes(ThreadIdInGroup, &[])),
    ("flattened.thread.id.in.group", "i:", Lanes(FlattenedThreadIdInGroup, &[])),
    ("group.memory.barrier", "v:", Meaning::Barrier(GROUP)),
    ("group.memory.barrier.with.group.sync", "v:", Meaning::Barrier(GROUP | SYNC)),
    ("device.memory.barrier", "v:", Meaning::Barrier(DEVICE)),
    ("device.memory.barrier.with.group.sync", "v:", Meaning::Barrier(DEVICE | SYNC)),
    ("all.memory.barrier", "v:", Meaning::Barrier(GROUP | DEVICE)),
    ("all.memory.barrier.with.group.sync", "v:", Meaning::Barrier(GROUP | DEVICE | SYNC)),
    ("load.input", "V:iiici", Meaning::Input),
    ("store.output", "v:iiiciV", Meaning::Output),
    ("discard", "v:b", Lanes(Discard, &[])),
    ("ddx.coarse", "F:F", Lanes(DerivCoarseX, &[])),
    ("ddy.coarse", "F:F", Lanes(DerivCoarseY, &[])),
    ("ddx.fine", "F:F", Lanes(DerivFineX, &[])),
    ("ddy.fine", "F:F", Lanes(DerivFineY, &[])),

    ("wave.is.first.lane", "b:", Lanes(WaveIsFirstLane, &[])),
    ("wave.getlaneindex", "i:", Lanes(WaveGetLaneIndex, &[])),
    ("wave.get.lane.count", "i:", Lanes(WaveGetLaneCount, &[])),
    ("wave.any", "b:b", Lanes(WaveAnyTrue, &[])),
    ("wave.all", "b:b", Lanes(WaveAllTrue, &[])),
    ("wave.all.equal", "B:A", Lanes(WaveActiveAllEqual, &[])),
    ("wave.ballot", "4:b", Meaning::Ballot),
    ("wave.active.countbits", "i:b", Lanes(WaveAllBitCount, &[])),
    ("wave.prefix.bit.count", "i:b", Lanes(WavePrefixBitCount, &[])),
    ("wave.readlane", "A:Ai", Lanes(WaveReadLaneAt, &[])),
    ("wave.readlane.first", "A:A", Lanes(WaveReadLaneFirst, &[])),
    // Sum, product, minimum or maximum; and whether it is unsigned.
    ("wave.reduce.sum", "A:A", Lanes(WaveActiveOp, &[0, 0])),
    ("wave.reduce.usum", "N:N", Lanes(WaveActiveOp, &[0, 1])),
    ("wave.product", "A:A", Lanes(WaveActiveOp, &[1, 0])),
    ("wave.uproduct", "N:N", Lanes(WaveActiveOp, &[1, 1])),
    ("wave.reduce.min", "A:A", Lanes(WaveActiveOp, &[2, 0])),
    ("wave.reduce.umin", "N:N", Lanes(WaveActiveOp, &[2, 1])),
    ("wave.reduce.max", "A:A", Lanes(WaveActiveOp, &[3, 0])),
    ("wave.reduce.umax", "N:N", Lanes(WaveActiveOp, &[3, 1])),
    ("wave.prefix.sum", "A:A", Lanes(WavePrefixOp, &[0, 0])),
    ("wave.prefix.usum", "N:N", Lanes(WavePrefixOp, &[0, 1])),
    ("wave.prefix.product", "A:A", Lanes(WavePrefixOp, &[1, 0])),
    ("wave.prefix.uproduct", "N:N", Lanes(WavePrefixOp, &[1, 1])),
    ("wave.reduce.and", "N:N", Lanes(WaveActiveBit, &[0])),
    ("wave.reduce.or", "N:N", Lanes(WaveActiveBit, &[1])),
    ("wave.reduce.xor", "N:N", Lanes(WaveActiveBit, &[2])),
    ("quad.read.across.x", "A:A", Lanes(QuadOp, &[0])),
    ("quad.read.across.y", "A:A", Lanes(QuadOp, &[1])),
    ("quad.read.across.diagonal", "A:A", Lanes(QuadOp, &[2])),

    ("resource.handlefrombinding", "H:iiiip", Meaning::Binding),
    ("resource.handlefromimplicitbinding", "H:iiiip", Meaning::ImplicitBinding),
    ("resource.nonuniformindex", "i:i", Meaning::NonUniformIndex),
    ("resource.casthandle", "*:H", Meaning::CastHandle),
    ("resource.getpointer", "p:HX", Meaning::Pointer),
    ("resource.load.typedbuffer", "L:Hi", Meaning::BufferLoad),
    ("resource.load.rawbuffer", "L:Hii", Meaning::BufferLoad),
    ("resource.store.typedbuffer", "v:HiV", Meaning::BufferStore),
    ("resource.store.rawbuffer", "v:Hii*", Meaning::BufferStore),
    ("resource.store.texture", "v:HXV", Meaning::BufferStore),
    ("resource.load.cbufferrow.2", "*:Hi", Meaning::RowLoad),
    ("resource.load.cbufferrow.4", "*:Hi", Meaning::RowLoad),
    ("resource.load.cbufferrow.8", "*:Hi", Meaning::RowLoad),
    ("resource.status", "b:Hi", Meaning::Status),
    ("resource.updatecounter", "i:Hc", Meaning::Counter),
    ("resource.getdimensions.x", "i:H", Dimensions(&[0])),
    ("resource.getdimensions.xy", "X:H", Dimensions(&[0, 1])),
    ("resource.getdimensions.levels.xy", "X:Hi", Dimensions(&[0, 1, 3])),
    ("resource.getdimensions", "X:Hi", Dimensions(&[0, 1, 2, 3])),

    ("resource.load.level", "V:HXiO", Texture(TextureLoad)),
    ("resource.load.ms", "V:HXiO", Texture(TextureLoad)),
    ("resource.sample", "V:HHCO", Texture(Sample)),
    ("resource.sample.clamp", "V:HHCOl", Texture(Sample)),
    ("resource.samplebias", "V:HHCfO", Texture(SampleBias)),
    ("resource.samplebias.clamp", "V:HHCfOl", Texture(SampleBias)),
    ("resource.samplegrad", "V:HHCGGO", Texture(SampleGrad)),
    ("resource.samplegrad.clamp", "V:HHCGGOl", Texture(SampleGrad)),
    ("resource.samplelevel", "V:HHCfO", Texture(SampleLevel)),
    ("resource.samplecmp", "V:HHCfO", Texture(SampleCmp)),
    ("resource.samplecmp.clamp", "V:HHCfOl", Texture(SampleCmp)),
    ("resource.samplecmplevelzero", "V:HHCfO", Texture(SampleCmpLevelZero)),
    ("resource.gather", "V:HHCiO", Texture(TextureGather)),
    ("resource.gather.cmp", "V:HHCfiO", Texture(TextureGatherCmp)),
    ("resource.calculate.lod", "f:HHG", Texture(CalculateLod)),
    ("resource.calculate.lod.unclamped", "f:HHG", Texture(CalculateLod)),
];

impl Meaning {
    pub fn effects(self) -> Effects {
        use Meaning::*;
        match self {
            Lanes(operation, _) | Texture(operation) => operation.effects(),
            Barrier(_) => Operation::Barrier.effects(),
            Ballot => WaveActiveBallot.effects(),
            BufferLoad | Status => Effects::Memory(MemoryEffects::READ),
            BufferStore | Counter | Output => Effects::Unknown,
            Formula(_) | Input | RowLoad | Dimensions(_) | Pointer => Effects::Pure,
            Binding | ImplicitBinding | NonUniformIndex | CastHandle => Effects::Pure,
        }
    }
}

/// The row for a name without `llvm.dx.`, after which only overloaded types may follow.
pub fn find(name: &str) -> Option<&'static Row> {
    let is_type = |word: &[u8]| {
        matches!(word, [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..])
            || [&b"tdx"[..], b"s_", b"sl_"]
                .iter()
                .any(|x| word.starts_with(x))
    };
    let fits = |row: &&Row| match name.strip_prefix(row.0).map(str::as_bytes) {
        Some([]) => true,
        Some([b'.', rest @ ..]) => is_type(rest),
        _ => false,
    };
    TABLE.iter().find(fits)
}

/// The row of the intrinsic that `value` calls.
pub fn row(module: &Module, function: &Function, value: Value) -> Option<&'static Row> {
    let Op::Intrinsic(Intrinsic::Target(own), _) = function.op(value) else {
        return None;
    };
    let name = module.target_intrinsics.name(own);
    find(
        name.strip_prefix("dx.")
            .filter(|_| !name.starts_with(PREFIX))?,
    )
}

pub fn meaning(module: &Module, function: &Function, value: Value) -> Option<Meaning> {
    row(module, function, value).map(|row| row.2)
}

/// The letters of a row's arguments.
pub fn argument_letters(row: &Row) -> std::str::Chars<'static> {
    row.1[2..].chars()
}

pub fn unsupported(module: &Module, intrinsic: Intrinsic) -> Error {
    let name = module.intrinsic_name(intrinsic);
    Error::unsupported(format_args!("in DXIL, the intrinsic @llvm.{name}"))
}

/// Checks the signature of each call, and gives it the effects that the table says.
pub fn check(module: &Module, function: &mut Function) -> Result<()> {
    for inst in function.all_insts().collect::<Vec<Value>>() {
        let Op::Intrinsic(intrinsic @ Intrinsic::Target(mut own), aligns) = function.op(inst)
        else {
            continue;
        };
        if Operation::of(module, function, inst).is_some() {
            continue;
        }
        let row = row(module, function, inst).ok_or_else(|| unsupported(module, intrinsic))?;
        if !has_signature(&module.types, function, inst, row) {
            return Err(Error::new(format!(
                "a call of @llvm.{} has the wrong types",
                module.intrinsic_name(intrinsic)
            )));
        }
        own.effects = row.2.effects();
        function.set_op(inst, Op::Intrinsic(Intrinsic::Target(own), aligns));
    }
    Ok(())
}

fn has_signature(types: &Types, function: &Function, call: Value, row: &Row) -> bool {
    let arguments = function.operands(call).map(|value| function.ty(value));
    let mut pairs: Vec<(char, Type)> = argument_letters(row).zip(arguments).collect();
    pairs.extend(row.1.chars().next().zip(Some(function.ty(call))));
    let overloaded = pairs.iter().find(|pair| "FNA".contains(pair.0));
    let overloaded = overloaded.unwrap_or(&pairs[0]).1;
    argument_letters(row).count() == function.operand_count(call)
        && (pairs.iter()).all(|&(letter, ty)| fits_letter(types, letter, ty, overloaded))
}

fn fits_letter(types: &Types, letter: char, ty: Type, overloaded: Type) -> bool {
    let is_number = ty.has_ints() || ty.has_floats();
    let members = || types.members(ty).map(|member| member.0).take(5);
    let words = overloaded.with_scalar(Type::I32);
    match letter {
        'v' => ty == Type::VOID,
        'b' => ty == Type::I1,
        'c' => ty == Type::I8,
        'i' => ty == Type::I32,
        'h' => ty == Type::F16,
        'f' | 'l' => ty == Type::F32,
        'F' => ty == overloaded && ty.has_floats(),
        'N' => ty == overloaded && ty.has_ints(),
        'A' => ty == overloaded && is_number,
        'E' => ty == overloaded.scalar(),
        'B' => ty == overloaded.with_scalar(Type::I1),
        'I' => ty == words,
        'S' => ty == overloaded.with_scalar(Type::F32),
        'D' => ty == overloaded.with_scalar(Type::F64),
        'H' => is_handle(types, ty),
        'p' => ty.is_pointer(),
        '2' => members().eq([words; 2]),
        '4' => ty == Type::I32.vector(4) || members().eq([words; 4]),
        'L' => members().skip(1).eq([Type::I1]),
        'V' => is_number && ty.lanes() <= 4,
        'C' | 'G' => ty.scalar() == Type::F32 && ty.lanes() <= 4,
        'X' | 'O' => ty.scalar() == Type::I32 && ty.lanes() <= 4,
        _ => types.is_sized(ty),
    }
}
