//! Random programs in the style of a C front end: variables in allocas, structured control flow,
//! loops, memory, calls and exceptions. Most runs of them have defined behaviour.

use fastrand::Rng;

use super::pick;

/// The size of every array, in bytes. All are aligned to 8.
pub(super) const REGION: u32 = 32;
pub(super) const WIDTHS: [u32; 6] = [8, 16, 32, 32, 32, 64];

const PRELUDE: &str = r#"target triple = "x86_64-unknown-linux-gnu"
@public = global [4 x i64] [i64 1, i64 -2, i64 300, i64 4], align 8
@private = internal global [8 x i32] zeroinitializer, align 8
@table = internal global [32 x i8] c"\01\02\03\04\00\00\00\00The quick brown fox\FF\80\7F\00\09", align 8
@counter = internal global i32 5
declare void @observe(i64) nounwind
declare void @scribble(ptr) nounwind
declare void @may_throw(i32)
declare i32 @personality(...)
"#;

const DEBUG_PRELUDE: &str = r#"!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "random.c", directory: "/")
"#;

/// A module whose entry is `i32 @main(i32, i32)`. Debug information changes none of its code.
pub fn random_program(seed: u64, has_debug_information: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = String::from(PRELUDE);
    if has_debug_information {
        text += DEBUG_PRELUDE;
    }
    let mut callees = Vec::new();
    let count = random.usize(..4);
    for index in 0..=count {
        let writer = Writer {
            random: random.fork(),
            scope: has_debug_information.then_some(10 + 2 * index),
            callees: callees.clone(),
            ..Writer::default()
        };
        let callee = Callee {
            name: if index == count {
                "main".to_owned()
            } else {
                format!("f{index}")
            },
            pointer: pick(&mut random, &["ptr", "ptr", "ptr byval([4 x i64]) align 8"]),
        };
        text += &writer.function(&callee);
        callees.push(callee);
    }
    text
}

#[derive(Clone)]
pub(super) struct Callee {
    pub name: String,
    /// How its third argument is passed.
    pub pointer: &'static str,
}

/// Writes one function.
#[derive(Default)]
pub(super) struct Writer {
    pub random: Rng,
    allocas: String,
    body: String,
    names: u32,
    /// The number of the function's `DISubprogram`; that of its variable is the next.
    scope: Option<usize>,
    pub callees: Vec<Callee>,
    /// The address and width of each scalar variable.
    pub variables: Vec<(String, u32)>,
    /// The address and width of each enclosing loop's counter, which stays between 0 and 7.
    pub counters: Vec<(String, u32)>,
    pub regions: Vec<String>,
    /// The labels for `break` and `continue`.
    pub exits: Vec<String>,
    pub landing_pad: Option<String>,
    /// The seeds of recent expressions, from which they can be written again.
    pub recent: Vec<u64>,
}

impl Writer {
    fn function(mut self, own: &Callee) -> String {
        let is_main = own.name == "main";
        self.regions = vec!["@public".to_owned(), "@private".to_owned()];
        self.regions.extend((!is_main).then(|| "%p".to_owned()));
        self.variables.push(("@counter".to_owned(), 32));
        for argument in ["%a", "%b"] {
            self.declare_variable(32, argument);
        }
        self.declare_locals();
        let size = self.random.u32(1..=if is_main { 7 } else { 4 });
        self.statements(size, 3);
        if !is_main && self.random.u32(..4) == 0 {
            self.recurse(own);
        }
        self.finish();
        let (name, mut text) = (&own.name, String::new());
        let (linkage, pointer) = match is_main {
            true => ("", String::new()),
            false => (
                pick(&mut self.random, &["", "internal", "internal"]),
                format!(", {} %p", own.pointer),
            ),
        };
        let attribute = pick(&mut self.random, &["", "", "", "noinline", "alwaysinline"]);
        let attachment = self.scope.map_or(String::new(), |scope| {
            text += &format!("!{scope} = distinct !DISubprogram(name: \"{name}\", unit: !1, spFlags: DISPFlagDefinition)\n");
            text += &format!("!{} = !DILocalVariable(name: \"v\", scope: !{scope})\n", scope + 1);
            format!("!dbg !{scope}")
        });
        text += &format!("define {linkage} i32 @{name}(i32 %a, i32 %b{pointer}) {attribute} ");
        text + &format!(
            "personality ptr @personality {attachment} {{\n{}{}}}\n",
            self.allocas, self.body
        )
    }

    fn declare_locals(&mut self) {
        for _ in 0..self.random.u32(1..4) {
            let bits = self.pick(&WIDTHS);
            let initial = self.expression(bits, 1);
            self.declare_variable(bits, &initial);
        }
        for _ in 0..self.random.u32(..3) {
            let region = self.local_region();
            self.initialise(&region);
            self.regions.push(region);
        }
    }

    fn declare_variable(&mut self, bits: u32, initial: &str) {
        let address = self.alloca(&format!("i{bits}"));
        self.emit(&format!("store i{bits} {initial}, ptr {address}"));
        self.debug_record("declare", &format!("ptr {address}"));
        self.variables.push((address, bits));
    }

    /// Ends the function, for some arguments, in a call of itself.
    fn recurse(&mut self, own: &Callee) {
        let (again, done) = (self.name(), self.name());
        let rounds = self.value("and i32 %a, 3");
        let more = self.value(&format!("icmp ne i32 {rounds}, 0"));
        self.branch(&more, &again, &done);
        self.label(&again);
        let (fewer, term) = (self.value("sub i32 %a, 1"), self.expression(32, 1));
        let (name, pointer, region) = (&own.name, own.pointer, self.region());
        let mut result = self.value(&format!(
            "call i32 @{name}(i32 {fewer}, i32 {term}, {pointer} {region})"
        ));
        if let Some(operation) =
            self.pick(&[None, Some("add"), Some("mul"), Some("and"), Some("sub")])
        {
            result = self.value(&format!("{operation} i32 {result}, {term}"));
        }
        self.emit(&format!("ret i32 {result}"));
        self.label(&done);
    }

    /// Returns a value that depends on much of the function's state.
    pub fn finish(&mut self) {
        let mut result = self.expression(32, 1);
        for _ in 0..self.random.u32(..4) {
            let part = self.read(32);
            let scaled = self.value(&format!("mul i32 {result}, 31"));
            result = self.value(&format!("add i32 {scaled}, {part}"));
        }
        self.emit(&format!("ret i32 {result}"));
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    /// Whether the function is large enough to get no more compound statements.
    pub fn is_full(&self) -> bool {
        self.names > 200
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%t{}", self.names)
    }

    pub fn alloca(&mut self, ty: &str) -> String {
        let name = self.name();
        self.allocas += &format!("  {name} = alloca {ty}, align 8\n");
        name
    }

    pub fn local_region(&mut self) -> String {
        let ty = self.pick(&[
            "[8 x i32]",
            "[32 x i8]",
            "{ i64, i32, i16, i16, <4 x i32> }",
        ]);
        self.alloca(ty)
    }

    pub fn emit(&mut self, instruction: &str) {
        let location = self.location().map(|location| format!(", !dbg {location}"));
        self.body += &format!("  {instruction}{}\n", location.unwrap_or_default());
    }

    /// Emits an instruction, and returns the name of its value.
    pub fn value(&mut self, instruction: &str) -> String {
        let name = self.name();
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    pub fn label(&mut self, name: &str) {
        self.body += &format!("{}:\n", &name[1..]);
    }

    pub fn jump(&mut self, to: &str) {
        self.emit(&format!("br label {to}"));
    }

    pub fn branch(&mut self, condition: &str, if_true: &str, if_false: &str) {
        self.emit(&format!(
            "br i1 {condition}, label {if_true}, label {if_false}"
        ));
    }

    fn location(&self) -> Option<String> {
        self.scope
            .map(|scope| format!("!DILocation(line: {}, scope: !{scope})", self.names))
    }

    pub fn debug_record(&mut self, kind: &str, value: &str) {
        if let Some((scope, location)) = self.scope.zip(self.location()) {
            self.body += &format!(
                "    #dbg_{kind}({value}, !{}, !DIExpression(), {location})\n",
                scope + 1
            );
        }
    }
}
