//! What a function pass may use besides its function.

use std::rc::Rc;
use std::sync::Arc;

use rcc_analysis::{Loops, TargetInfo};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::stage::Callees;
use super::{CallGraph, Level};

pub struct Context<'a> {
    pub module: &'a Module,
    pub target: &'a dyn TargetInfo,
    pub level: Level,
    /// The function that is being optimised.
    pub id: GlobalId,
    /// The function's own signature. A pass may give it more attributes: callers see them through
    /// [`Self::finished`], and the module takes them at the end of the stage.
    pub signature: Arc<Signature>,
    /// What the pass prints, for standard error.
    pub log: String,
    /// Whether passes should [say](Self::remark) what they did with each loop.
    pub wants_remarks: bool,
    /// What `inline` has left direct calls to, if it has left indirect calls too.
    pub(crate) judged_callees: Option<FxHashSet<GlobalId>>,
    /// The state in which the simplifier left the function, if it has nothing more to do there.
    pub(crate) simplified: Option<Versions>,
    /// Whether the function is spared the rest of the stage, but for the passes that are required.
    pub(crate) leaves_stage: bool,
    pub(super) callees: Option<Callees<'a>>,
    /// Each with the placeholder that stands for its address.
    pub(super) new_globals: Vec<(Value, Global)>,
    /// With the version of the graph that they describe.
    dominators: Option<(u64, Rc<Dominators>)>,
    loops: Option<(u64, Rc<Loops>)>,
}

impl<'a> Context<'a> {
    /// A context for `function` and no other.
    pub fn new(
        module: &'a Module,
        target: &'a dyn TargetInfo,
        level: Level,
        function: &Function,
    ) -> Self {
        let signature = module.globals[function.id].signature();
        Context {
            module,
            target,
            level,
            id: function.id,
            signature: Arc::clone(signature.expect("a body belongs to a function")),
            log: String::new(),
            wants_remarks: false,
            judged_callees: None,
            simplified: None,
            leaves_stage: false,
            callees: None,
            new_globals: Vec::new(),
            dominators: None,
            loops: None,
        }
    }

    /// Whether the function has any of these attributes.
    pub fn has(&self, flags: FunctionFlags) -> bool {
        self.signature.attributes.has(flags)
    }

    /// Whether small code matters more than fast code in this function.
    pub fn optimises_size(&self) -> bool {
        matches!(self.level, Level::Os | Level::Oz)
            || self.has(FunctionFlags::OPTSIZE | FunctionFlags::MINSIZE)
    }

    /// Logs `text` with its place in the source, or else with the function's name.
    pub fn remark(&mut self, location: Option<&Location>, text: &str) {
        let metadata = &self.module.metadata;
        let in_source = location.and_then(|at| {
            let file = metadata.get(at.scope)?.field("file")?.as_node()?;
            let name = BStr::new(metadata[file].field("filename")?.as_string()?);
            Some(format!("{name}:{}:{}", at.line, at.column))
        });
        let place = in_source.unwrap_or_else(|| format!("@{}", self.module.globals[self.id].name));
        self.log += &format!("{place}: remark: {text}\n");
    }

    /// The dominator tree, made again only if the graph has changed.
    pub fn dominators(&mut self, function: &Function) -> Rc<Dominators> {
        cached(&mut self.dominators, function, || Dominators::new(function))
    }

    /// The loops, found again only if the graph has changed.
    pub fn loops(&mut self, function: &Function) -> Rc<Loops> {
        let dominators = self.dominators(function);
        cached(&mut self.loops, function, || {
            Loops::new(function, &dominators)
        })
    }

    /// The call graph as it was when this bottom-up stage began. A lone function has none.
    pub fn call_graph(&self) -> Option<&'a CallGraph> {
        self.callees.map(|callees| callees.graph)
    }

    /// The body and the signature with which another function left this bottom-up stage, if the
    /// call graph orders it before this one. Waits for it if need be.
    pub fn finished(&self, id: GlobalId) -> Option<(&'a Function, &'a Arc<Signature>)> {
        self.callees?.finished(id)
    }

    /// Whether this function may use every instruction that a callee with these attributes may.
    pub fn has_instructions_of(&self, callee: &FunctionAttributes) -> bool {
        self.callees.is_some_and(|callees| {
            let needed = callees.targets.of(callee).instruction_sets();
            needed & !self.target.instruction_sets() == 0
        })
    }

    /// A stand-in for the address of `global`, which joins the module when the pass has run on all
    /// functions. Only a pass that [adds globals](super::Pass::adds_globals) may ask.
    ///
    /// If its name is taken, it gets another.
    pub fn add_global(&mut self, function: &mut Function, global: Global) -> Value {
        let address = function.create(Op::Placeholder, global.pointer_type(), &[]);
        self.new_globals.push((address, global));
        address
    }
}

fn cached<T>(
    slot: &mut Option<(u64, Rc<T>)>,
    function: &Function,
    make: impl FnOnce() -> T,
) -> Rc<T> {
    let version = function.versions().graph;
    slot.take_if(|(old, _)| *old != version);
    Rc::clone(&slot.get_or_insert_with(|| (version, Rc::new(make()))).1)
}
