//! Gives each partition an alloca, and moves every slice over to the partitions that it touches.

use rcc_ir::*;

use super::Splitter;
use super::partitions::{Form, Partition};
use super::slices::{Slice, Use, Uses};
use crate::reinterpret::{Reinterpreter, int_of_size};

/// Each piece gets a copy of each lifetime marker. With more than this many of both, they get none.
const MAX_MARKED: usize = 64;

/// A partition with its alloca.
#[derive(Clone, Copy)]
struct Piece {
    partition: Partition,
    alloca: Value,
    align: Align,
}

impl Splitter<'_> {
    pub(super) fn rewrite(
        &mut self,
        alloca: Value,
        uses: &Uses,
        partitions: &[Partition],
    ) -> Option<()> {
        let size = self.function.alloca_size(&self.module.types, alloca)?;
        if let [
            Partition {
                start: 0,
                end,
                form: form @ (Form::Memory | Form::Copied),
            },
        ] = *partitions
            && end == size
        {
            self.copied_only
                .extend((form == Form::Copied).then_some(alloca));
            return None;
        }
        let element = |partition: &Partition| match partition.form {
            Form::Register(ty) => Some(ty),
            _ => self
                .module
                .types
                .array(Type::I8, partition.end - partition.start)
                .ok(),
        };
        let elements: Vec<Type> = partitions.iter().map(element).collect::<Option<_>>()?;
        let create = |(&partition, element)| self.create_piece((alloca, size), partition, element);
        let pieces: Vec<Piece> = partitions.iter().zip(elements).map(create).collect();
        for slice in &uses.slices {
            let first = pieces.partition_point(|piece| piece.partition.end <= slice.start);
            let count = pieces[first..].partition_point(|piece| piece.partition.start < slice.end);
            self.rewrite_slice(slice, &pieces[first..][..count]);
        }
        let keeps_markers = pieces.len().min(uses.lifetimes.len()) <= MAX_MARKED;
        for &marker in uses.lifetimes.iter().filter(|_| keeps_markers) {
            let op = self.function.op(marker);
            let is_end = matches!(op, Op::Intrinsic(Intrinsic::LifetimeEnd, _));
            for piece in pieces
                .iter()
                .filter(|x| !is_end || !matches!(x.partition.form, Form::Register(_)))
            {
                Builder::before(self.function, marker).inst(op, Type::VOID, &[piece.alloca]);
            }
        }
        for &inst in uses
            .lifetimes
            .iter()
            .chain(&uses.leftovers)
            .chain([&alloca])
        {
            self.function.erase(inst);
        }
        Some(())
    }

    fn create_piece(&mut self, whole: (Value, u64), partition: Partition, element: Type) -> Piece {
        let (function, old) = (&mut *self.function, whole.0);
        let Op::Alloca { align, .. } = function.op(old) else {
            unreachable!("only allocas are split");
        };
        let align = align.at_offset(partition.start);
        let (ty, one) = (function.ty(old), function.int(Type::I32, 1));
        let alloca = Builder::before(function, old).inst(Op::Alloca { element, align }, ty, &[one]);
        if let Some(mut name) = function.value_names.get(&old).cloned() {
            name.extend(format!(".{}", partition.start).bytes());
            function.value_names.insert(alloca, name);
        }
        self.declarations.split(
            function,
            whole,
            alloca,
            partition.start,
            partition.end - partition.start,
        );
        match partition.form {
            Form::Register(ty) => self.mark_promotable(alloca, ty),
            Form::Copied => self.copied_only.push(alloca),
            Form::Memory => {}
        }
        Piece {
            partition,
            alloca,
            align,
        }
    }

    fn rewrite_slice(&mut self, slice: &Slice, pieces: &[Piece]) {
        let inst = slice.inst;
        if matches!(slice.kind, Use::CopyInto | Use::CopyFrom) {
            self.revisit(
                self.function
                    .operand(inst, usize::from(slice.kind == Use::CopyInto)),
            );
        }
        let mut rewriter = Rewriter {
            bits: Reinterpreter::before(self.module, self.function, inst),
            slice,
        };
        let mut loaded = None;
        for piece in pieces {
            loaded = rewriter.rewrite(piece, pieces.len() == 1, loaded);
        }
        match loaded {
            Some(value) => self.function.replace(inst, value),
            None => self.function.erase(inst),
        }
    }
}

/// Builds what stands for one slice.
struct Rewriter<'a> {
    bits: Reinterpreter<'a>,
    slice: &'a Slice,
}

impl Rewriter<'_> {
    /// Does the part of the slice's work that falls in `piece`. For a load, returns what has been
    /// loaded so far.
    fn rewrite(&mut self, piece: &Piece, is_only: bool, loaded: Option<Value>) -> Option<Value> {
        let Slice { inst, kind, .. } = *self.slice;
        let start = self.slice.start.max(piece.partition.start);
        let size = self.slice.end.min(piece.partition.end) - start;
        let (in_piece, in_slice) = (start - piece.partition.start, start - self.slice.start);
        let Form::Register(whole) = piece.partition.form else {
            return self.rewrite_in_memory(piece, (in_piece, in_slice, size), loaded);
        };
        let ty = match kind {
            Use::Access(ty) if is_only => ty,
            _ => self.part_type(whole, in_piece, size),
        };
        let function = &*self.bits.builder.function;
        let is_load = matches!(function.op(inst), Op::Load(_));
        let value = match kind {
            Use::Access(full) if is_load => {
                let part = self.read(piece, whole, in_piece, ty);
                return Some(self.bits.combine(loaded, full, in_slice, part));
            }
            Use::Access(_) => self.bits.extract(function.operand(inst, 1), in_slice, ty),
            Use::Fill => self.bits.repeat_byte(function.operand(inst, 1), ty),
            Use::CopyInto => {
                let (address, align) = self.other_end(1, in_slice);
                let load = self.bits.builder.load(ty, address, Access::plain(align));
                self.tag_field(load, in_slice, size);
                load
            }
            Use::CopyFrom => {
                let (part, (address, align)) = (
                    self.read(piece, whole, in_piece, ty),
                    self.other_end(0, in_slice),
                );
                let store = self.bits.builder.store(address, part, Access::plain(align));
                self.tag_field(store, in_slice, size);
                return None;
            }
        };
        self.write(piece, whole, in_piece, value);
        None
    }

    fn rewrite_in_memory(
        &mut self,
        piece: &Piece,
        (in_piece, in_slice, size): (u64, u64, u64),
        loaded: Option<Value>,
    ) -> Option<Value> {
        let Slice {
            inst,
            kind,
            start,
            end,
            ..
        } = *self.slice;
        let address = self
            .bits
            .builder
            .offset(piece.alloca, in_piece as i64, Flags::INBOUNDS);
        let align = piece.align.at_offset(in_piece);
        let function = &mut *self.bits.builder.function;
        let mut operands: Vec<Value> = function.operands(inst).collect();
        let part_of = |full: Type| {
            if size == end - start {
                full
            } else {
                int_of_size(size)
            }
        };
        match (function.op(inst), kind) {
            (Op::Load(access), Use::Access(full)) => {
                let part =
                    self.bits
                        .builder
                        .load(part_of(full), address, Access { align, ..access });
                return Some(self.bits.combine(loaded, full, in_slice, part));
            }
            (Op::Store(access), Use::Access(full)) => {
                let part = self.bits.extract(operands[1], in_slice, part_of(full));
                self.bits
                    .builder
                    .store(address, part, Access { align, ..access });
            }
            (Op::Intrinsic(intrinsic, mut aligns), _) => {
                let own = usize::from(kind == Use::CopyFrom);
                operands[2] = function.int(function.ty(operands[2]), size as i64);
                (operands[own], aligns[own]) = (address, align);
                if kind != Use::Fill {
                    (operands[1 - own], aligns[1 - own]) = self.other_end(1 - own, in_slice);
                }
                // The other end is in another object.
                let intrinsic = if intrinsic == Intrinsic::Memmove {
                    Intrinsic::Memcpy
                } else {
                    intrinsic
                };
                self.bits
                    .builder
                    .inst(Op::Intrinsic(intrinsic, aligns), Type::VOID, &operands);
            }
            _ => unreachable!("a slice is an access, a copy or a fill"),
        }
        None
    }

    /// The natural type of some bytes of a `whole`.
    fn part_type(&self, whole: Type, offset: u64, size: u64) -> Type {
        let types = &self.bits.module.types;
        let lane = types.store_size(whole.scalar());
        match size / lane {
            _ if size == types.store_size(whole) => whole,
            _ if !offset.is_multiple_of(lane) || !size.is_multiple_of(lane) => int_of_size(size),
            1 => whole.scalar(),
            lanes => whole.vector(lanes as u32),
        }
    }

    fn read(&mut self, piece: &Piece, whole: Type, offset: u64, ty: Type) -> Value {
        let value = self
            .bits
            .builder
            .load(whole, piece.alloca, Access::plain(piece.align));
        self.bits.extract(value, offset, ty)
    }

    fn write(&mut self, piece: &Piece, whole: Type, offset: u64, part: Value) {
        let (types, access) = (&self.bits.module.types, Access::plain(piece.align));
        let value =
            if types.store_size(self.bits.builder.function.ty(part)) == types.store_size(whole) {
                self.bits.convert(part, whole)
            } else {
                let old = self.bits.builder.load(whole, piece.alloca, access);
                self.bits.insert(old, offset, part)
            };
        self.bits.builder.store(piece.alloca, value, access);
    }

    /// The address `offset` bytes into the copy's pointer number `operand`, and its alignment.
    fn other_end(&mut self, operand: usize, offset: u64) -> (Value, Align) {
        let function = &*self.bits.builder.function;
        let align = match function.op(self.slice.inst) {
            Op::Intrinsic(_, aligns) => aligns[operand].at_offset(offset),
            _ => Align::ONE,
        };
        let pointer = function.operand(self.slice.inst, operand);
        (
            self.bits
                .builder
                .offset(pointer, offset as i64, Flags::INBOUNDS),
            align,
        )
    }

    /// Gives `access` the tag that the copy's `!tbaa.struct` has for exactly these bytes.
    fn tag_field(&mut self, access: Value, offset: u64, size: u64) -> Option<()> {
        const MAX_FIELDS: usize = 32;
        let function = &mut *self.bits.builder.function;
        let fields = &self.bits.module.metadata
            [function.attachment(self.slice.inst, MetadataKind::TbaaStruct)?]
        .fields;
        let is_wanted = |field: &&[MetadataField]| {
            (field[0].value.as_u64(), field[1].value.as_u64()) == (Some(offset), Some(size))
        };
        let tag = fields.chunks_exact(3).take(MAX_FIELDS).find(is_wanted)?[2]
            .value
            .as_node()?;
        function.set_attachments(access, smallvec::smallvec![(MetadataKind::Tbaa, tag)]);
        Some(())
    }
}
