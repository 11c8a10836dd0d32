//! The workloads through rcc-backend.

use rcc_backend::*;

use crate::front::{Entry, Front, Operator};
use crate::workloads::Workload;

pub struct Compiler {
    target: Target,
    options: Options,
}

impl Compiler {
    pub fn new(level: Level) -> Self {
        Compiler {
            target: Target::native(),
            options: Options::new(level),
        }
    }
}

impl crate::Compiler for Compiler {
    type Code = Jit;

    fn compile(&mut self, workload: Workload) -> (Jit, Entry) {
        let mut module = Module::new(&self.target, "bench");
        let signature = Signature::new(Type::I64, &[Type::I64, Type::PTR]);
        let (mut functions, mut name) = (Vec::new(), String::new());
        for index in 0..workload.function_count() {
            name = format!("f{index}");
            functions.push(
                module
                    .declare_function(&name, &signature, Linkage::External)
                    .unwrap(),
            );
            let mut front = Function {
                b: module.define_function(functions[index]).unwrap(),
                functions: &functions,
            };
            workload.build(index, &mut front);
            front.b.finish().unwrap();
        }
        let mut jit = Jit::new().unwrap();
        // SAFETY: there are no constructors, and the function has this signature.
        let entry = unsafe {
            jit.add(module, &self.options).unwrap();
            jit.function(&name).unwrap()
        };
        (jit, entry)
    }
}

struct Function<'a> {
    b: Builder<'a>,
    functions: &'a [Symbol],
}

impl Function<'_> {
    fn word(&mut self, index: Value) -> Value {
        self.b
            .element_address(Type::I64, self.b.param(1).unwrap(), index)
            .unwrap()
    }
}

impl Front for Function<'_> {
    type Value = Value;
    type Variable = Variable;
    type Block = Block;

    fn number(&mut self) -> Value {
        self.b.param(0).unwrap()
    }

    fn int(&mut self, value: i64) -> Value {
        self.b.int(Type::I64, value).unwrap()
    }

    fn float(&mut self, value: f64) -> Value {
        self.b.float(Type::F64, value).unwrap()
    }

    fn apply(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let op = match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Sub => BinaryOp::Sub,
            Operator::Mul => BinaryOp::Mul,
            Operator::Rem => BinaryOp::URem,
            Operator::And => BinaryOp::And,
            Operator::Xor => BinaryOp::Xor,
            Operator::Shl => BinaryOp::Shl,
            Operator::Shr => BinaryOp::LShr,
            Operator::FAdd => BinaryOp::FAdd,
            Operator::FSub => BinaryOp::FSub,
            Operator::FMul => BinaryOp::FMul,
            Operator::Less => return self.b.compare(Comparison::SLt, left, right).unwrap(),
            Operator::Equal => return self.b.compare(Comparison::Eq, left, right).unwrap(),
            Operator::FLess => return self.b.compare(Comparison::FLt, left, right).unwrap(),
        };
        self.b.binary(op, left, right).unwrap()
    }

    fn convert_to_float(&mut self, value: Value) -> Value {
        self.b.cast(Cast::SignedToFloat, value, Type::F64).unwrap()
    }

    fn load(&mut self, index: Value) -> Value {
        let address = self.word(index);
        self.b.load(Type::I64, address).unwrap()
    }

    fn store(&mut self, index: Value, value: Value) {
        let address = self.word(index);
        self.b.store(address, value).unwrap();
    }

    fn call(&mut self, function: usize, number: Value) -> Value {
        self.b
            .call(
                self.functions[function],
                &[number, self.b.param(1).unwrap()],
            )
            .unwrap()
    }

    fn variable(&mut self, first: Value) -> Variable {
        let variable = self.b.variable(self.b.type_of(first).unwrap()).unwrap();
        self.set(variable, first);
        variable
    }

    fn get(&mut self, variable: Variable) -> Value {
        self.b.get(variable).unwrap()
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.b.set(variable, value).unwrap();
    }

    fn block(&mut self) -> Block {
        self.b.block()
    }

    fn enter(&mut self, block: Block) {
        self.b.switch_to(block).unwrap();
    }

    fn seal(&mut self, _: Block) {}

    fn jump(&mut self, block: Block) {
        self.b.jump(block).unwrap();
    }

    fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.b.branch(condition, if_true, if_false).unwrap();
    }

    fn switch(&mut self, value: Value, cases: &[Block], default: Block) {
        let cases: Vec<_> = (0..).zip(cases.iter().copied()).collect();
        self.b.switch(value, &cases, default).unwrap();
    }

    fn ret(&mut self, value: Value) {
        self.b.ret(value).unwrap();
    }
}
