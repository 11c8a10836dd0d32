//! Which functions mention which, and an order that puts callees first.
//!
//! Within a cycle the order has to break some edges. It breaks those to large functions, which
//! would not be inlined anyway. Functions of one height above the leaves stand together, so that
//! threads seldom wait for each other.

use std::cmp::Reverse;

use rcc_ir::*;
use rustc_hash::FxHashMap;

/// Within a cycle, a function of more instructions than this need not precede its callers, unless
/// it has only one.
const SMALL_FUNCTION: u32 = 150;
/// A function of a cycle with more instructions than this, such as an interpreter's loop, is not worth
/// waiting for unless it has only one caller. It is never inlined, and little can be inferred of it.
const HUGE_FUNCTION: u32 = 2000;
/// A private table of up to this many functions is taken for one of methods. What mentions it
/// comes after them, as its calls through the table may turn out direct.
const MOST_METHODS: usize = 8;
const NONE: u32 = u32::MAX;

/// Functions go by their index in [`Program::functions`].
pub struct CallGraph {
    indexes: SecondaryMap<GlobalId, u32>,
    mentions: SecondaryMap<GlobalId, u32>,
    is_called: SecondaryMap<GlobalId, bool>,
    components: Vec<u32>,
    ranks: Vec<u32>,
    /// The functions that no other may read.
    is_apart: Vec<bool>,
    earlier_callees: Vec<Vec<u32>>,
}

impl CallGraph {
    pub fn new(program: &Program, threads: &Threads) -> Self {
        let mut graph = CallGraph {
            indexes: SecondaryMap::with_default(NONE),
            mentions: SecondaryMap::new(),
            is_called: SecondaryMap::new(),
            components: Vec::new(),
            ranks: Vec::new(),
            is_apart: Vec::new(),
            earlier_callees: Vec::new(),
        };
        for (index, function) in program.functions.iter().enumerate() {
            graph.indexes[function.id] = index as u32;
        }
        let methods = graph.scan_globals(&program.module);
        let (mentioned, sizes): (Vec<_>, Vec<_>) =
            threads.map(&program.functions, scan).into_iter().unzip();
        let callees = |found: &Vec<Mention>| graph.count_mentions(found, &methods);
        let edges: Vec<Vec<u32>> = mentioned.iter().map(callees).collect();
        graph.components = search(&edges).1;
        graph.order(program, edges, &sizes);
        graph
    }

    fn order(&mut self, program: &Program, mut edges: Vec<Vec<u32>>, sizes: &[u32]) {
        let is_shared = |index: usize| self.mentions[program.functions[index].id] != 1;
        let is_apart = |index: usize| {
            let leads_back = |&callee: &u32| {
                callee as usize != index
                    && self.components[callee as usize] == self.components[index]
            };
            let own = program.functions[index].own_signature(&program.module);
            sizes[index] > HUGE_FUNCTION
                && is_shared(index)
                && edges[index].iter().any(leads_back)
                && !own.attributes.has(FunctionFlags::ALWAYSINLINE)
        };
        self.is_apart = (0..edges.len()).map(is_apart).collect();
        let mut earlier = edges.clone();
        for (caller, callees) in edges.iter_mut().enumerate() {
            callees.retain(|&callee| {
                let callee = callee as usize;
                let is_in_cycle = self.components[caller] == self.components[callee];
                !self.is_apart[callee]
                    && (!is_in_cycle || sizes[callee] <= SMALL_FUNCTION || !is_shared(callee))
            });
        }
        self.ranks = rank(&edges, sizes);
        for (callees, &own) in earlier.iter_mut().zip(&self.ranks) {
            callees.retain(|&callee| self.is_readable(callee as usize, own));
        }
        self.earlier_callees = earlier;
    }

    /// Counts what initialisers and aliases mention. Returns the methods of each table.
    fn scan_globals(&mut self, module: &Module) -> FxHashMap<GlobalId, Vec<u32>> {
        let mut tables = FxHashMap::default();
        for (table, global) in module.globals.iter() {
            let mut methods = Vec::new();
            if let Some(constant) = global.defining_constant() {
                constant.for_each_global(&mut |id| {
                    self.mentions[id] += 1;
                    methods.extend(self.index_of(id).map(|index| index as u32));
                });
            }
            if global.linkage == Linkage::Private && (1..=MOST_METHODS).contains(&methods.len()) {
                tables.insert(table, methods);
            }
        }
        tables
    }

    /// Counts what one function mentions. Returns the defined functions among that.
    fn count_mentions(
        &mut self,
        found: &[Mention],
        methods: &FxHashMap<GlobalId, Vec<u32>>,
    ) -> Vec<u32> {
        let mut callees = Vec::with_capacity(found.len());
        for &Mention { id, is_call } in found {
            self.is_called[id] |= is_call;
            self.mentions[id] += 1;
            match self.indexes[id] {
                NONE => callees.extend(methods.get(&id).into_iter().flatten()),
                index => callees.push(index),
            }
        }
        callees
    }

    /// Where the body of `id` stands in [`Program::functions`].
    pub fn index_of(&self, id: GlobalId) -> Option<usize> {
        (self.indexes[id] != NONE).then_some(self.indexes[id] as usize)
    }

    /// How many operands, initialisers and aliases mention `id`.
    pub fn mentions(&self, id: GlobalId) -> u32 {
        self.mentions[id]
    }

    /// Whether the one mention of `id` is a call.
    pub fn is_called_once(&self, id: GlobalId) -> bool {
        self.mentions[id] == 1 && self.is_called[id]
    }

    /// Whether each of two defined functions leads to the other through mentions.
    pub fn share_a_cycle(&self, first: GlobalId, second: GlobalId) -> bool {
        let component = |id| self.index_of(id).map(|index| self.components[index]);
        component(first).is_some() && component(first) == component(second)
    }

    /// The functions that one mentions and that it may read.
    pub(super) fn earlier_callees(&self, index: usize) -> &[u32] {
        &self.earlier_callees[index]
    }

    /// Whether the function with the rank `reader` may wait for this one, and read it.
    pub(super) fn is_readable(&self, index: usize, reader: u32) -> bool {
        self.ranks[index] < reader && !self.is_apart[index]
    }

    /// A function's place in the order.
    pub(super) fn rank(&self, index: usize) -> u32 {
        self.ranks[index]
    }
}

struct Mention {
    id: GlobalId,
    is_call: bool,
}

/// Each mention of a global in `function`, and its size.
fn scan(function: &Function) -> (Vec<Mention>, u32) {
    let (mut found, mut size) = (Vec::new(), 0);
    for inst in function.all_insts() {
        size += 1;
        let mut is_call = function.op(inst).signature().is_some();
        for operand in function.operands(inst) {
            let mut note = |id| found.push(Mention { id, is_call });
            match function.op(operand) {
                Op::Global { id, .. } => note(id),
                Op::Constant(id) => function.constant_data(id).for_each_global(&mut note),
                _ => {}
            }
            is_call = false;
        }
    }
    (found, size)
}

/// Orders by height, and the largest first within one, so that it is done when it is needed.
fn rank(edges: &[Vec<u32>], sizes: &[u32]) -> Vec<u32> {
    let (mut order, _) = search(edges);
    let mut heights = vec![0u32; edges.len()];
    for &node in &order {
        let below = edges[node as usize]
            .iter()
            .map(|&callee| heights[callee as usize]);
        heights[node as usize] = 1 + below.max().unwrap_or(0);
    }
    order.sort_by_key(|&node| (heights[node as usize], Reverse(sizes[node as usize])));
    let mut ranks = vec![0; edges.len()];
    for (rank, &node) in order.iter().enumerate() {
        ranks[node as usize] = rank as u32;
    }
    ranks
}

/// Tarjan's search, without recursion: the nodes in postorder, and each one's component.
fn search(edges: &[Vec<u32>]) -> (Vec<u32>, Vec<u32>) {
    let count = edges.len();
    let (mut numbers, mut lowest) = (vec![NONE; count], vec![NONE; count]);
    let (mut postorder, mut components) = (Vec::with_capacity(count), vec![NONE; count]);
    let (mut path, mut open, mut next_number) = (Vec::new(), Vec::new(), 0);
    for root in 0..count {
        path.extend((numbers[root] == NONE).then_some((root, 0)));
        while let Some((node, edge)) = path.pop() {
            if edge == 0 && numbers[node] == NONE {
                (numbers[node], lowest[node]) = (next_number, next_number);
                next_number += 1;
                open.push(node);
            }
            match edges[node].get(edge).map(|&target| target as usize) {
                Some(target) if numbers[target] == NONE => path.extend([(node, edge), (target, 0)]),
                Some(target) => {
                    if components[target] == NONE {
                        lowest[node] = lowest[node].min(lowest[target]);
                    }
                    path.push((node, edge + 1));
                }
                None => {
                    postorder.push(node as u32);
                    while lowest[node] == numbers[node] && components[node] == NONE {
                        components[open.pop().expect("the node is open")] = node as u32;
                    }
                }
            }
        }
    }
    (postorder, components)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callees_come_first_and_cycles_are_found() {
        let edges = [vec![1, 4], vec![2], vec![1, 3], vec![], vec![3, 4]];
        let (_, components) = search(&edges);
        assert_eq!(components, [0, 1, 1, 3, 4]);
        assert_eq!(rank(&edges, &[1, 1, 1, 1, 9]), [4, 3, 2, 0, 1]);
    }
}
