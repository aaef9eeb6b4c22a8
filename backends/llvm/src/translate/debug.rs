//! Debug info: nodes, locations and the records of variables.

use std::ptr::null_mut;

use smallvec::SmallVec;
use tessir_engine::interned::{AttrKind, LocationKind};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

use super::debug_layout::{Layout, Role};
use super::raw::{self, Meta, Node, Val};
use super::{Table, Translator, translations};

pub(super) const ALL: Table = translations! {
    DbgDeclareOp => |op, t| t.record(*op, op.var_info(t.ir), op.location_expr(t.ir), raw::record_address),
    DbgValueOp => |op, t| t.record(*op, op.var_info(t.ir), op.location_expr(t.ir), raw::record_value),
    DbgLabelOp => |op, t| {
        let location = raw::current_location(t.b());
        if !location.is_null() {
            let label = t.local_node(*op, op.label(t.ir).attr(), op.label(t.ir).scope(t.ir))?;
            raw::record_label(t.builders.debug, label, location, raw::current_block(t.b()));
        }
        Ok(null_mut())
    },
};

/// What has been translated of debug info. Nodes are known by their number with [`raw::track`].
pub(super) struct Nodes {
    /// That of the function being translated, or null.
    pub(super) subprogram: Meta,
    has_location: bool,
    /// By attribute, and for a function also by its `id`.
    known: HashMap<Attr, usize>,
    /// What stands for each `recId` whose node is being made.
    open: HashMap<Attr, Meta>,
    /// By location, scope and the call that it is inlined at.
    locations: HashMap<(Location, Meta, Meta), Meta>,
    /// Each global's node, and its compile unit.
    globals: Vec<(Attr, Meta)>,
}

impl Default for Nodes {
    fn default() -> Self {
        Self {
            subprogram: null_mut(),
            has_location: false,
            known: HashMap::default(),
            open: HashMap::default(),
            locations: HashMap::default(),
            globals: Vec::new(),
        }
    }
}

/// DWARF's tags of classes, enumerations, structs and unions, each of which is a type of its own.
const NOMINAL_TAGS: [u32; 4] = [0x02, 0x04, 0x13, 0x17];
const IS_DEFINITION: u32 = 8;
const FRAGMENT: u64 = 0x1000;

/// The `recId` of a node, and whether the node only refers to the one around it that has the same.
fn recursion(cx: &Context, attr: Attr) -> Option<(Attr, bool)> {
    match DiCompositeType::of(cx, attr) {
        Some(ty) => Some((ty.rec_id(cx)?, ty.is_rec_self(cx))),
        None => DiSubprogram::of(cx, attr).and_then(|own| Some((own.rec_id(cx)?, own.is_rec_self(cx)))),
    }
}

/// Whether `attr` is a block that is directly in neither a function nor another block. LLVM takes on trust that none
/// is.
fn is_stray_block(cx: &Context, attr: Attr) -> bool {
    let outer = match DiLexicalBlock::of(cx, attr) {
        Some(block) => Some(block.scope(cx)),
        None => DiLexicalBlockFile::of(cx, attr).map(|block| block.scope(cx)),
    };
    outer.is_some_and(|outer| !outer.is_some_and(|outer| is_local_scope(cx, outer)))
}

/// The compile unit that lists a global variable of `scope`.
fn unit_of(cx: &Context, scope: Attr) -> Option<DiCompileUnit> {
    let outer =
        DiModule::of(cx, scope).and_then(|module| module.scope(cx)).or_else(|| DiCommonBlock::of(cx, scope)?.scope(cx));
    let scope = outer.unwrap_or(scope);
    DiCompileUnit::of(cx, scope).or_else(|| DiSubprogram::of(cx, scope)?.compile_unit(cx))
}

impl Translator<'_, '_> {
    /// Has the builder give the location of `op` to what it makes.
    #[inline]
    pub(super) fn set_location(&mut self, op: Op) -> Result {
        let location = op.location(self.ir);
        let is_plain = || matches!(location.kind(self.ir), LocationKind::File(_) | LocationKind::Unknown);
        if !self.debug.subprogram.is_null() || self.debug.has_location || !is_plain() {
            let node = self.debug_location(op, location, self.debug.subprogram, null_mut())?;
            raw::set_location(self.b(), node);
            self.debug.has_location = !node.is_null();
        }
        Ok(())
    }

    pub(super) fn leave_function(&mut self) {
        self.builders.code.clear_insertion_position();
        raw::set_location(self.b(), null_mut());
        self.debug.subprogram = null_mut();
        self.debug.has_location = false;
    }

    /// LLVM's location for `location`, or null if it has no scope.
    pub(super) fn debug_location(&mut self, op: Op, location: Location, scope: Meta, inlined_at: Meta) -> Result<Meta> {
        let ir = self.ir;
        let key = (location, scope, inlined_at);
        let node = match location.kind(ir) {
            LocationKind::File(range) if !scope.is_null() => {
                return Ok(raw::debug_node(
                    self.cx(),
                    Node::Location,
                    false,
                    &[scope, inlined_at],
                    &[range.line.into(), range.column.into()],
                ));
            }
            LocationKind::File(_) | LocationKind::Unknown => return Ok(null_mut()),
            _ if let Some(&known) = self.debug.locations.get(&key) => return Ok(known),
            LocationKind::Name(_, inner) => recurse(|| self.debug_location(op, inner, scope, inlined_at))?,
            LocationKind::CallSite(callee, caller) => {
                let first = |node: Meta, otherwise: Meta| if node.is_null() { otherwise } else { node };
                let caller = first(recurse(|| self.debug_location(op, caller, scope, inlined_at))?, inlined_at);
                if caller.is_null() {
                    caller
                } else {
                    first(recurse(|| self.debug_location(op, callee, null_mut(), caller))?, caller)
                }
            }
            LocationKind::Fused(metadata, parts) => {
                let own = metadata.filter(|&scope| is_local_scope(ir, scope));
                let scope = own.map_or(Ok(scope), |own| self.local_node(op, own, Some(own)))?;
                let mut merged = None;
                for &part in parts {
                    let node = recurse(|| self.debug_location(op, part, scope, inlined_at))?;
                    merged = Some(merged.map_or(node, |merged| raw::merge_locations(merged, node)));
                }
                merged.unwrap_or(null_mut())
            }
            _ => null_mut(),
        };
        self.debug.locations.insert(key, node);
        Ok(node)
    }

    pub(super) fn describe_function(&mut self, op: Op, function: Val) -> Result {
        if let Some(subprogram) = subprogram_of(self.ir, op.location(self.ir)) {
            raw::set_subprogram(function, self.debug_node(op, Some(subprogram.attr()))?);
        }
        Ok(())
    }

    pub(super) fn describe_global(&mut self, op: GlobalOp, global: Val) -> Result {
        let ir = self.ir;
        for own in
            op.dbg_exprs(ir).unwrap_or_default().iter().filter_map(|&own| DiGlobalVariableExpression::of(ir, own))
        {
            let parts = [self.debug_node(*op, own.var(ir).map(DiGlobalVariable::attr))?, self.expression(own.expr(ir))];
            let node = raw::debug_node(self.cx(), Node::GlobalExpression, false, &parts, &[]);
            raw::add_global_metadata(self.cx(), global, "dbg", node);
            let unit = own.var(ir).and_then(|variable| unit_of(ir, variable.scope(ir)?));
            self.debug.globals.extend(unit.map(|unit| (unit.attr(), node)));
        }
        Ok(())
    }

    /// Gives each compile unit the list of its globals.
    pub(super) fn list_described_globals(&mut self) {
        const GLOBALS_OPERAND: u32 = 6;
        let mut lists = HashMap::<Attr, Vec<Meta>>::default();
        self.debug.globals.drain(..).for_each(|(unit, node)| lists.entry(unit).or_default().push(node));
        for (unit, list) in lists.iter().filter_map(|(unit, list)| Some((*self.debug.known.get(unit)?, list))) {
            raw::set_operand(self.cx(), raw::tracked(self.b(), unit), GLOBALS_OPERAND, self.tuple(list));
        }
    }

    /// LLVM has no records without a location, so such a one is dropped.
    fn record(&mut self, op: Op, variable: DiLocalVariable, expression: DiExpression, add: raw::Record) -> Result<Val> {
        let location = raw::current_location(self.b());
        let [value] = self.operands(op)?;
        if !location.is_null() {
            let variable = self.local_node(op, variable.attr(), variable.scope(self.ir))?;
            add(
                self.builders.debug,
                value,
                [variable, self.expression(Some(expression)), location],
                raw::current_block(self.b()),
            );
        }
        Ok(null_mut())
    }

    /// A fragment of a fragment becomes one, since LLVM allows no more.
    fn expression(&self, expression: Option<DiExpression>) -> Meta {
        let ir = self.ir;
        let mut numbers = Vec::new();
        let mut fragment = None;
        let operations = expression.map_or(&[][..], |expression| expression.operations(ir));
        for operation in operations.iter().filter_map(|&operation| DiExpressionElem::of(ir, operation)) {
            let start = numbers.len();
            let opcode = operation.opcode(ir);
            numbers.push(opcode);
            numbers.extend(operation.arguments(ir).iter().map(|number| number.as_i64(ir).unwrap_or(0) as u64));
            fragment = match (fragment, &numbers[start..]) {
                (Some(earlier), &[FRAGMENT, offset, _]) => {
                    numbers.truncate(start);
                    numbers[earlier + 1] = offset.wrapping_add(numbers[earlier + 1]);
                    fragment
                }
                (None, [FRAGMENT, _, _]) => Some(start),
                _ => None,
            };
        }
        raw::expression(self.builders.debug, &numbers)
    }

    /// The node for `attr`, which is in `scope`.
    fn local_node(&mut self, op: Op, attr: Attr, scope: Option<Attr>) -> Result<Meta> {
        if !scope.is_some_and(|scope| is_local_scope(self.ir, scope)) {
            return Err(op.error(self.ir, "has debug info whose scope is not inside an #llvm.di_subprogram"));
        }
        self.debug_node(op, Some(attr))
    }

    fn debug_node(&mut self, op: Op, attr: Option<Attr>) -> Result<Meta> {
        let (ir, Some(attr)) = (self.ir, attr) else { return Ok(null_mut()) };
        let id = DiSubprogram::of(ir, attr).and_then(|own| own.id(ir));
        let recursion = recursion(ir, attr);
        if let Some(&known) = [Some(attr), id].into_iter().flatten().find_map(|key| self.debug.known.get(&key)) {
            return Ok(raw::tracked(self.b(), known));
        }
        let stand_in = match recursion {
            Some((rec_id, _)) if let Some(&open) = self.debug.open.get(&rec_id) => return Ok(open),
            Some((_, true)) => {
                return Err(op.error(ir, "has debug info with 'isRecSelf' outside the node with that 'recId'"));
            }
            Some((rec_id, false)) => {
                Some((rec_id, *self.debug.open.entry(rec_id).or_insert(raw::temporary(self.context.raw()))))
            }
            None => None,
        };
        let node = recurse(|| self.new_debug_node(op, attr));
        let number = raw::track(self.b(), *node.as_ref().unwrap_or(&null_mut()));
        if let Some((rec_id, temporary)) = stand_in {
            self.debug.open.remove(&rec_id);
            raw::replace_temporary(temporary, raw::tracked(self.b(), number));
        }
        node?;
        self.debug.known.extend([Some(attr), id].into_iter().flatten().map(|key| (key, number)));
        Ok(raw::tracked(self.b(), number))
    }

    fn new_debug_node(&mut self, op: Op, attr: Attr) -> Result<Meta> {
        let ir = self.ir;
        let cx = self.cx();
        let (def, params) = match attr.kind(ir) {
            AttrKind::String(text, _) if !text.bytes(ir).is_empty() => return Ok(self.text_node(Some(text))),
            AttrKind::Int(int) => return Ok(self.number_node(64, int.to_i64().unwrap_or(0) as u64)),
            AttrKind::Array(items) => {
                let nodes = items.iter().map(|&item| self.debug_node(op, Some(item))).collect::<Result<Vec<_>>>()?;
                return Ok(self.tuple(&nodes));
            }
            _ if let Some(expression) = DiExpression::of(ir, attr) => return Ok(self.expression(Some(expression))),
            _ if let Some(note) = DiAnnotation::of(ir, attr) => {
                return Ok(self.tuple(&[note.name(ir), note.value(ir)].map(|text| self.text_node(text))));
            }
            AttrKind::Dialect(def, params) => (def, params),
            _ => return Ok(null_mut()),
        };
        let Some(layout) = Layout::of(def) else { return Ok(null_mut()) };
        if is_stray_block(ir, attr) {
            return Err(op.error(ir, "has debug info with a block that is not inside an #llvm.di_subprogram"));
        }
        let mut nodes = SmallVec::<[Meta; 10]>::new();
        let mut numbers = SmallVec::<[u64; 6]>::new();
        for (role, &param) in layout.roles.iter().zip(params.iter().chain(std::iter::repeat(&None))) {
            let number = param.and_then(|param| param.as_bool().map(i64::from).or_else(|| param.as_i64(ir)));
            match role {
                Role::Child => nodes.push(self.debug_node(op, param)?),
                Role::Children => nodes.push(self.debug_node(op, Some(param.unwrap_or_else(|| Attr::array(ir, &[]))))?),
                Role::Number => numbers.push(number.unwrap_or(0) as u64),
                Role::NumberOrOnes => numbers.push(number.unwrap_or(-1) as u64),
                Role::Skipped => {}
            }
        }
        let is_distinct = DiCompositeType::of(ir, attr).is_some_and(|ty| NOMINAL_TAGS.contains(&ty.tag(ir)))
            || DiSubprogram::of(ir, attr).is_some_and(|own| own.subprogram_flags(ir) & IS_DEFINITION != 0);
        let node = raw::debug_node(cx, layout.node, is_distinct, &nodes, &numbers);
        if def == DiCompileUnit::ATTR {
            self.add_named(c"llvm.dbg.cu", node);
        }
        Ok(node)
    }
}
