//! Turns Toy's syntax tree into a module, for any target.

use std::collections::HashMap;

use rcc_backend::{
    Attribute, BinaryOp, Block, Builder, Cast, Comparison, Linkage, Module, Result, Signature,
    Target, Type, Value, Variable,
};

use crate::syntax::{Body, Expression, Function, Statement};

const INT: Type = Type::I32;

pub fn lower(target: &Target, file: &str, program: &[Function]) -> Result<Module> {
    let mut module = Module::new(target, file);
    // All are declared first, so that a call may come before its callee.
    let mut symbols = Vec::new();
    for function in program {
        let is_entry = function.name == "main";
        let linkage = if is_entry {
            Linkage::External
        } else {
            Linkage::Internal
        };
        let signature = signature(function.params.len());
        let symbol = module.declare_function(&function.name, &signature, linkage)?;
        module.set_attribute(symbol, Attribute::NoUnwind)?;
        symbols.push(symbol);
    }
    for (function, symbol) in program.iter().zip(symbols) {
        let b = module.define_function(symbol)?;
        let variables = HashMap::new();
        Lowering { b, file, variables }.function(function)?;
    }
    Ok(module)
}

fn signature(param_count: usize) -> Signature {
    Signature::new(INT, &vec![INT; param_count])
}

struct Lowering<'a> {
    b: Builder<'a>,
    file: &'a str,
    variables: HashMap<&'a str, Variable>,
}

impl<'a> Lowering<'a> {
    fn function(mut self, function: &'a Function) -> Result<()> {
        self.b.set_location(self.file, function.line, 0)?;
        for (index, name) in function.params.iter().enumerate() {
            let variable = self.variable(name)?;
            self.b.set(variable, self.b.param(index)?)?;
        }
        self.body(&function.body)?;
        let zero = self.b.int(INT, 0)?;
        self.b.ret(zero)?;
        self.b.finish()
    }

    fn body(&mut self, body: &'a Body) -> Result<()> {
        for (line, statement) in body {
            self.b.set_location(self.file, *line, 0)?;
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match statement {
            Statement::Assign(name, value) => {
                let (variable, value) = (self.variable(name)?, self.expression(value)?);
                self.b.set(variable, value)
            }
            Statement::Evaluate(value) => self.expression(value).map(drop),
            Statement::If(condition, if_true, if_false) => {
                let (yes, no, after) = (self.b.block(), self.b.block(), self.b.block());
                self.branch(condition, yes, no)?;
                self.fill(yes, if_true, after)?;
                self.fill(no, if_false, after)?;
                self.b.switch_to(after)
            }
            Statement::While(condition, body) => {
                let (test, inside, after) = (self.b.block(), self.b.block(), self.b.block());
                self.b.jump(test)?;
                self.b.switch_to(test)?;
                self.branch(condition, inside, after)?;
                self.fill(inside, body, test)?;
                self.b.switch_to(after)
            }
            Statement::Return(value) => {
                let value = self.expression(value)?;
                self.b.ret(value)?;
                // Whatever follows goes in a block that nothing leads to, and is dropped.
                let dead = self.b.block();
                self.b.switch_to(dead)
            }
        }
    }

    fn branch(&mut self, condition: &'a Expression, yes: Block, no: Block) -> Result<()> {
        let (value, zero) = (self.expression(condition)?, self.b.int(INT, 0)?);
        let holds = self.b.compare(Comparison::Ne, value, zero)?;
        self.b.branch(holds, yes, no)
    }

    fn fill(&mut self, block: Block, body: &'a Body, next: Block) -> Result<()> {
        self.b.switch_to(block)?;
        self.body(body)?;
        self.b.jump(next)
    }

    fn expression(&mut self, expression: &'a Expression) -> Result<Value> {
        match expression {
            Expression::Number(number) => self.b.int(INT, *number),
            Expression::Name(name) => {
                let variable = self.variable(name)?;
                self.b.get(variable)
            }
            Expression::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left)?, self.expression(right)?);
                self.binary(operator, left, right)
            }
            Expression::Call(name, arguments) => self.call(name, arguments),
        }
    }

    fn binary(&mut self, operator: &str, left: Value, right: Value) -> Result<Value> {
        let test = match operator {
            "+" => return self.b.binary(BinaryOp::Add, left, right),
            "-" => return self.b.binary(BinaryOp::Sub, left, right),
            "*" => return self.b.binary(BinaryOp::Mul, left, right),
            "/" => return self.b.binary(BinaryOp::SDiv, left, right),
            "%" => return self.b.binary(BinaryOp::SRem, left, right),
            "<" => Comparison::SLt,
            _ => Comparison::Eq,
        };
        let holds = self.b.compare(test, left, right)?;
        self.b.cast(Cast::ZeroExtend, holds, INT)
    }

    /// A function that the program does not define is the host's.
    fn call(&mut self, name: &str, arguments: &'a [Expression]) -> Result<Value> {
        let values = arguments.iter().map(|argument| self.expression(argument));
        let values = values.collect::<Result<Vec<_>>>()?;
        let module = self.b.module();
        let callee = match module.symbol(name) {
            Some(known) => known,
            None => module.declare_function(name, &signature(values.len()), Linkage::External)?,
        };
        self.b.call(callee, &values)
    }

    /// The first mention of a name makes the variable.
    fn variable(&mut self, name: &'a str) -> Result<Variable> {
        if !self.variables.contains_key(name) {
            self.variables.insert(name, self.b.variable(INT)?);
        }
        Ok(self.variables[name])
    }
}
