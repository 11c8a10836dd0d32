//! Toy's syntax tree, and a parser for it. Nothing here knows of rcc-backend.

pub struct Function {
    pub line: u32,
    pub name: String,
    pub params: Vec<String>,
    pub body: Body,
}

/// Statements, each with its line.
pub type Body = Vec<(u32, Statement)>;

pub enum Statement {
    Assign(String, Expression),
    Evaluate(Expression),
    If(Expression, Body, Body),
    While(Expression, Body),
    Return(Expression),
}

pub enum Expression {
    Number(i64),
    Name(String),
    Binary(String, Box<Expression>, Box<Expression>),
    Call(String, Vec<Expression>),
}

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<", "=="], &["+", "-"], &["*", "/", "%"]];

type Result<T> = std::result::Result<T, String>;

pub fn parse(file: &str, text: &str) -> Result<Vec<Function>> {
    let mut parser = Parser {
        file,
        tokens: tokens(text),
        next: 0,
    };
    let mut functions = Vec::new();
    while !parser.peek(0).is_empty() {
        functions.push(parser.function()?);
    }
    Ok(functions)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words and signs, each with its line.
fn tokens(text: &str) -> Vec<(u32, &str)> {
    let mut tokens = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next().filter(|&c| c != '#') {
            let length = match first {
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ if rest.starts_with("==") => 2,
                _ => first.len_utf8(),
            };
            tokens.push((line, &rest[..length]));
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

struct Parser<'a> {
    file: &'a str,
    tokens: Vec<(u32, &'a str)>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn function(&mut self) -> Result<Function> {
        let line = self.line();
        self.expect("fn")?;
        Ok(Function {
            line,
            name: self.name()?,
            params: self.list(Self::name)?,
            body: self.body()?,
        })
    }

    fn body(&mut self) -> Result<Body> {
        self.expect("{")?;
        let mut body = Vec::new();
        while !self.accept("}") {
            body.push((self.line(), self.statement()?));
        }
        Ok(body)
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.accept("if") {
            let (condition, if_true) = (self.expression(0)?, self.body()?);
            let if_false = if self.accept("else") {
                self.body()?
            } else {
                Vec::new()
            };
            return Ok(Statement::If(condition, if_true, if_false));
        }
        if self.accept("while") {
            return Ok(Statement::While(self.expression(0)?, self.body()?));
        }
        let statement = if self.accept("return") {
            Statement::Return(self.expression(0)?)
        } else if self.peek(1) == "=" {
            let name = self.name()?;
            self.expect("=")?;
            Statement::Assign(name, self.expression(0)?)
        } else {
            Statement::Evaluate(self.expression(0)?)
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn expression(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand();
        };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.accept(operator)) {
            let right = self.expression(level + 1)?;
            left = Expression::Binary(operator.to_string(), Box::new(left), Box::new(right));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        if self.accept("(") {
            let inner = self.expression(0)?;
            self.expect(")")?;
            return Ok(inner);
        }
        let word = self.name()?;
        Ok(match word.parse() {
            Ok(number) => Expression::Number(number),
            Err(_) if self.peek(0) == "(" => {
                Expression::Call(word, self.list(|parser| parser.expression(0))?)
            }
            Err(_) => Expression::Name(word),
        })
    }

    /// `(item, item)`.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.accept(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Result<String> {
        let word = self.peek(0);
        if !word.starts_with(is_word) {
            return Err(self.expected("a name or a number"));
        }
        self.next += 1;
        Ok(word.to_owned())
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("'{token}'")))
        }
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek(0) == token;
        self.next += usize::from(is_next);
        is_next
    }

    /// Empty at the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens
            .get(self.next + ahead)
            .map_or("", |token| token.1)
    }

    fn line(&self) -> u32 {
        self.tokens
            .get(self.next)
            .or(self.tokens.last())
            .map_or(1, |token| token.0)
    }

    fn expected(&self, what: &str) -> String {
        format!("{}:{}: expected {what}", self.file, self.line())
    }
}
