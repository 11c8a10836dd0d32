//! The optional features that a shader uses. The validator works them out again, and wants the same.

use rcc_ir::*;

use super::Interface;
use crate::operations::Operation::{self, *};
use crate::resource::{Class, Kind};
use crate::shader::{Model, Stage};
use crate::signature::Semantic;

/// The flags of the entry's metadata, and those of the container's `SFI0` part.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub entry: u64,
    pub container: u64,
}

/// The number of a bit among the entry's flags, and its mask among the container's.
type Feature = (u32, u64);

const DOUBLES: Feature = (2, 0x1);
const RAW_BUFFERS: Feature = (4, 0);
const USES_16_BITS: Feature = (5, 0x4_0000);
const DOUBLE_EXTENSIONS: Feature = (6, 0x20);
const LAYER_FROM_VERTEX: Feature = (9, 0x2000);
const STENCIL_REFERENCE: Feature = (11, 0x200);
const TILED_RESOURCES: Feature = (12, 0x100);
const TYPED_LOADS: Feature = (13, 0x800);
const MANY_WRITABLE: Feature = (15, 0x8);
const WRITABLE_IN_VERTEX: Feature = (16, 0x4);
const ORDERED_VIEWS: Feature = (18, 0x1000);
const WAVES: Feature = (19, 0x4000);
const LONG_INTEGERS: Feature = (20, 0x8000);
const NATIVE_16_BITS: Feature = (23, 0);
const WIDE_TYPED_ATOMICS: Feature = (27, 0x40_0000);
const WIDE_SHARED_ATOMICS: Feature = (28, 0x80_0000);
const UNALIASED_RESOURCES: Feature = (33, 0);

impl Features {
    pub fn new(module: &Module, function: &Function, interface: &Interface) -> Result<Features> {
        let mut features = Features::default();
        features.add_declared(interface);
        for inst in function.all_insts() {
            features.add_types(function, inst, interface.shader.model)?;
            if let Some((operation, _)) = Operation::of(module, function, inst) {
                features.add_operation(function, inst, operation, interface)?;
            }
        }
        Ok(features)
    }

    fn add(&mut self, (bit, mask): Feature, is_used: bool) {
        if is_used {
            self.entry |= 1 << bit;
            self.container |= mask;
        }
    }

    fn add_declared(&mut self, interface: &Interface) {
        let shader = &interface.shader;
        self.add(NATIVE_16_BITS, interface.has_16_bits);
        for bound in &interface.resources {
            let kind = bound.resource.kind;
            self.add(RAW_BUFFERS, matches!(kind, Kind::Bytes | Kind::Structured));
            self.add(ORDERED_VIEWS, bound.resource.is_ordered);
            self.add(
                WIDE_TYPED_ATOMICS,
                kind.is_typed() && bound.has_wide_atomics,
            );
        }
        let writable = interface.of_class(Class::Writable);
        let writable: u64 = writable.map(|bound| u64::from(bound.binding.count)).sum();
        self.add(MANY_WRITABLE, writable > 8);
        self.add(
            WRITABLE_IN_VERTEX,
            writable > 0 && shader.stage == Stage::Vertex,
        );
        self.add(
            UNALIASED_RESOURCES,
            writable > 0 && shader.model >= Model::UNALIASED_RESOURCES,
        );
        for output in &interface.outputs {
            let is_layer = matches!(
                output.semantic,
                Semantic::RenderTargetIndex | Semantic::ViewportIndex
            );
            self.add(LAYER_FROM_VERTEX, is_layer);
            self.add(STENCIL_REFERENCE, output.semantic == Semantic::StencilRef);
        }
    }

    fn add_types(&mut self, function: &Function, inst: Value, model: Model) -> Result<()> {
        use CastOp::{FpToSi, FpToUi, SiToFp, UiToFp};
        let has = |ty| {
            function
                .operands(inst)
                .chain([inst])
                .any(|x| function.ty(x) == ty)
        };
        self.add(DOUBLES, has(Type::F64));
        self.add(LONG_INTEGERS, has(Type::I64));
        self.add(USES_16_BITS, has(Type::I16) || has(Type::F16));
        match function.op(inst) {
            Op::Binary(BinaryOp::FDiv) | Op::Cast(FpToSi | FpToUi | SiToFp | UiToFp) => {
                self.add(DOUBLE_EXTENSIONS, has(Type::F64));
            }
            Op::AtomicRmw(..) | Op::CmpXchg { .. } if has(Type::I64) => {
                model.require(Model::WIDE_ATOMICS, "a 64-bit atomic operation")?;
                self.add(WIDE_SHARED_ATOMICS, true);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_operation(
        &mut self,
        function: &Function,
        inst: Value,
        operation: Operation,
        interface: &Interface,
    ) -> Result<()> {
        self.add(
            WAVES,
            operation.row().nature == crate::operations::Nature::Wave,
        );
        self.add(DOUBLE_EXTENSIONS, operation == Fma);
        self.add(TILED_RESOURCES, operation == CheckAccessFullyMapped);
        match operation {
            BufferLoad | TextureLoad => {
                let resource = interface
                    .resource(function, function.operand(inst, 0))?
                    .resource;
                let is_typed = resource.class == Class::Writable && resource.kind.is_typed();
                self.add(TYPED_LOADS, is_typed && resource.components().1 > 1);
            }
            Sample | SampleBias | SampleGrad | SampleCmp => {
                let clamp = function
                    .operands(inst)
                    .next_back()
                    .and_then(|x| function.as_constant(x));
                let is_zero = |bits: &WideInt| bits.shl(1).is_zero();
                let is_absent = clamp.is_some_and(|clamp| clamp.as_bits().is_none_or(is_zero));
                self.add(TILED_RESOURCES, !is_absent);
            }
            _ => {}
        }
        Ok(())
    }
}
