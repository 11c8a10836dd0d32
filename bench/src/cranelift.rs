//! The workloads through Cranelift, used as its fastest hosts use it: without the verifier, and with
//! the ISA and both contexts kept from one compilation to the next.

use cranelift_codegen::Context;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

use crate::front::{Entry, Front, Operator};
use crate::workloads::Workload;

pub struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    building: FunctionBuilderContext,
}

impl Compiler {
    pub fn new(opt_level: &str) -> Self {
        let mut flags = settings::builder();
        flags.set("opt_level", opt_level).unwrap();
        flags.set("enable_verifier", "false").unwrap();
        let isa = cranelift_native::builder().unwrap();
        Compiler {
            isa: isa.finish(settings::Flags::new(flags)).unwrap(),
            context: Context::new(),
            building: FunctionBuilderContext::new(),
        }
    }
}

pub struct Code(Option<JITModule>);

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: nothing calls the entry after this.
        unsafe { self.0.take().unwrap().free_memory() }
    }
}

impl crate::Compiler for Compiler {
    type Code = Code;

    fn compile(&mut self, workload: Workload) -> (Code, Entry) {
        let mut module = JITModule::new(JITBuilder::with_isa(
            self.isa.clone(),
            default_libcall_names(),
        ));
        let mut signature = module.make_signature();
        signature.params.extend([AbiParam::new(I64); 2]);
        signature.returns.push(AbiParam::new(I64));
        let mut functions = Vec::new();
        for index in 0..workload.function_count() {
            functions.push(
                module
                    .declare_function(&format!("f{index}"), Linkage::Export, &signature)
                    .unwrap(),
            );
            self.context.func.signature.clone_from(&signature);
            let mut b = FunctionBuilder::new(&mut self.context.func, &mut self.building);
            let entry = b.create_block();
            b.append_block_params_for_function_params(entry);
            let mut front = Function {
                b,
                entry,
                module: &mut module,
                functions: &functions,
            };
            front.enter_sealed(entry);
            workload.build(index, &mut front);
            // A switch makes blocks of its own.
            front.b.seal_all_blocks();
            front.b.finalize(self.isa.frontend_config());
            module
                .define_function(functions[index], &mut self.context)
                .unwrap();
            module.clear_context(&mut self.context);
        }
        module.finalize_definitions().unwrap();
        let address = module.get_finalized_function(functions[functions.len() - 1]);
        // SAFETY: the function has this signature.
        (Code(Some(module)), unsafe {
            std::mem::transmute::<*const u8, Entry>(address)
        })
    }
}

struct Function<'a> {
    b: FunctionBuilder<'a>,
    entry: Block,
    module: &'a mut JITModule,
    functions: &'a [FuncId],
}

impl Function<'_> {
    fn words(&self) -> Value {
        self.b.block_params(self.entry)[1]
    }

    fn word(&mut self, index: Value) -> Value {
        let offset = self.apply_int(Operator::Shl, index, 3);
        self.apply(Operator::Add, self.words(), offset)
    }
}

impl Front for Function<'_> {
    type Value = Value;
    type Variable = Variable;
    type Block = Block;

    fn number(&mut self) -> Value {
        self.b.block_params(self.entry)[0]
    }

    fn int(&mut self, value: i64) -> Value {
        self.b.ins().iconst(I64, value)
    }

    fn float(&mut self, value: f64) -> Value {
        self.b.ins().f64const(value)
    }

    fn apply(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let ins = self.b.ins();
        match operator {
            Operator::Add => ins.iadd(left, right),
            Operator::Sub => ins.isub(left, right),
            Operator::Mul => ins.imul(left, right),
            Operator::Rem => ins.urem(left, right),
            Operator::And => ins.band(left, right),
            Operator::Xor => ins.bxor(left, right),
            Operator::Shl => ins.ishl(left, right),
            Operator::Shr => ins.ushr(left, right),
            Operator::FAdd => ins.fadd(left, right),
            Operator::FSub => ins.fsub(left, right),
            Operator::FMul => ins.fmul(left, right),
            Operator::Less => ins.icmp(IntCC::SignedLessThan, left, right),
            Operator::Equal => ins.icmp(IntCC::Equal, left, right),
            Operator::FLess => ins.fcmp(FloatCC::LessThan, left, right),
        }
    }

    fn convert_to_float(&mut self, value: Value) -> Value {
        self.b.ins().fcvt_from_sint(F64, value)
    }

    fn load(&mut self, index: Value) -> Value {
        let address = self.word(index);
        self.b.ins().load(I64, MemFlagsData::trusted(), address, 0)
    }

    fn store(&mut self, index: Value, value: Value) {
        let address = self.word(index);
        self.b
            .ins()
            .store(MemFlagsData::trusted(), value, address, 0);
    }

    fn call(&mut self, function: usize, number: Value) -> Value {
        let callee = self
            .module
            .declare_func_in_func(self.functions[function], self.b.func);
        let arguments = [number, self.words()];
        let call = self.b.ins().call(callee, &arguments);
        self.b.inst_results(call)[0]
    }

    fn variable(&mut self, first: Value) -> Variable {
        let variable = self.b.declare_var(self.b.func.dfg.value_type(first));
        self.set(variable, first);
        variable
    }

    fn get(&mut self, variable: Variable) -> Value {
        self.b.use_var(variable)
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.b.def_var(variable, value);
    }

    fn block(&mut self) -> Block {
        self.b.create_block()
    }

    fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
    }

    fn seal(&mut self, block: Block) {
        self.b.seal_block(block);
    }

    fn jump(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
    }

    fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.b.ins().brif(condition, if_true, &[], if_false, &[]);
    }

    fn switch(&mut self, value: Value, cases: &[Block], default: Block) {
        let mut switch = Switch::new();
        for (number, &block) in (0..).zip(cases) {
            switch.set_entry(number, block);
        }
        switch.emit(&mut self.b, value, default);
    }

    fn ret(&mut self, value: Value) {
        self.b.ins().return_(&[value]);
    }
}
