//! Applies the ops of a script to a payload.
//!
//! The script is a copy, so the payload may hold the original and still change freely. A handle is a list of
//! addresses. Nothing updates it when the payload changes: the [`History`] notes what is consumed and replaced, and a
//! handle is brought up to date when an op is about to use it. So a step costs as much as its own handles and edits.

mod each;
mod history;
mod parallel;
mod payload;
mod run;
mod script;

pub use each::Produced;
use history::History;
pub use history::PayloadReplacement;
pub use parallel::ReachesOut;
pub(crate) use script::{Library, Script, Sequence};
use tessir_engine::arena::{Address, BodyKey, Observer};
use tessir_engine::{
    Attr, Body, Context, Diagnostic, HashMap, Location, Op, OpDef, PassContext, Result, Value, interface,
};

/// For an op of the `transform` dialect: applies it. It gets the body of the script that the op is in.
/// [`apply!`](crate::apply) makes one of a function that takes the op's own type.
pub struct Transform(pub fn(Op, &Body, &mut Interpreter<'_>) -> Applied);
interface!(Transform);

/// The outcome of a transform op.
pub type Applied<T = ()> = Result<T, Failure>;

/// Why a transform op has not applied.
#[derive(Debug)]
pub enum Failure {
    /// The payload is sound, so a sequence may go on, or try something else.
    Silenceable(Diagnostic),
    /// The script is wrong or the payload may be broken, so the interpreter stops. `?` makes this of a diagnostic.
    Definite(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Definite(error)
    }
}

impl Failure {
    /// The error that it is if nothing silences it.
    pub fn into_diagnostic(self) -> Diagnostic {
        let (Self::Silenceable(error) | Self::Definite(error)) = self;
        error
    }

    /// Adds a note that points at `location`.
    #[must_use]
    pub fn with_note(self, location: Location, message: impl Into<String>) -> Self {
        match self {
            Self::Silenceable(error) => Self::Silenceable(error.with_note(location, message)),
            Self::Definite(error) => Self::Definite(error.with_note(location, message)),
        }
    }
}

/// An entry of a handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Item {
    /// An op of the payload.
    Op(Address),
    /// A value of the payload.
    Value(Address<Value>),
    /// A parameter.
    Param(Attr),
}

impl From<Address> for Item {
    fn from(op: Address) -> Self {
        Self::Op(op)
    }
}

impl From<Address<Value>> for Item {
    fn from(value: Address<Value>) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Item {
    fn from(param: Attr) -> Self {
        Self::Param(param)
    }
}

/// What a value of the script stands for.
#[derive(Clone, Default)]
struct Binding {
    items: Vec<Item>,
    /// The kind that each op had when it was last seen.
    kinds: Vec<&'static OpDef>,
    /// The time of the [`History`] up to which the items are right.
    time: u64,
    /// The op that has consumed this very handle.
    consumer: Option<Location>,
}

/// The op that is being applied.
#[derive(Clone, Copy)]
struct Step {
    name: &'static str,
    location: Location,
    silences_tracking: bool,
}

/// What a transform op works with: its handles, the payload, and the ways to fail.
///
/// Before an op is applied, its operands have been checked and list only what exists. Results that it does not set are
/// empty.
pub struct Interpreter<'a> {
    pass: PassContext<'a>,
    root: Address,
    script: &'a Script<'a>,
    /// The symbol table of the sequence that is running.
    table: &'a Body,
    bindings: HashMap<Value, Binding>,
    history: History,
    observer: Observer,
    /// The bodies whose journals may have news, each with whether that goes for those inside it too.
    touched: Vec<(BodyKey, bool)>,
    step: Step,
    /// How many sequences are running, one inside another.
    depth: usize,
    /// How many of those would go on after a silenceable failure.
    silencers: usize,
}

impl<'a> Interpreter<'a> {
    /// An interpreter for the op of `pass`. `root` is that op or one inside it.
    pub(crate) fn new(pass: PassContext<'a>, root: Address, script: &'a Script<'a>, table: &'a Body) -> Self {
        let observer = Observer::new();
        pass.ir.observe_nested(&observer);
        let step = Step { name: "transform", location: pass.op.location(pass.ir), silences_tracking: false };
        Self {
            pass,
            root,
            script,
            table,
            bindings: HashMap::default(),
            history: History::default(),
            observer,
            touched: Vec::new(),
            step,
            depth: 0,
            silencers: 0,
        }
    }

    /// The context, without a borrow of the interpreter.
    pub fn cx(&self) -> &'a Context {
        self.pass.cx()
    }

    /// A silenceable failure of the op that is being applied. The message follows the op's name.
    pub fn refuse(&self, message: impl std::fmt::Display) -> Failure {
        Failure::Silenceable(self.error(message))
    }

    /// As [`Self::refuse`], with a note that points at the payload op `target`.
    pub fn refuse_at(&self, target: Address, message: impl std::fmt::Display) -> Failure {
        match self.get(target) {
            Ok((ir, op)) => self.refuse(message).with_note(op.location(ir), "the payload op is here"),
            Err(_) => self.refuse(message),
        }
    }

    /// A definite failure of the op that is being applied. The message follows the op's name.
    pub fn fail(&self, message: impl std::fmt::Display) -> Failure {
        Failure::Definite(self.error(message))
    }

    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.step.location, format!("'{}' op {message}", self.step.name))
    }

    /// Reports a remark or a warning.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.pass.report(diagnostic);
    }

    /// What may be taken to hold of a function's memref arguments.
    pub fn arguments(&self) -> tessir_core_systems::affine::alias::Arguments {
        tessir_core_systems::affine::alias::Arguments::of(&self.pass)
    }

    /// Whether memref arguments [may be taken not to overlap](tessir_engine::PassManager::assume_distinct_arguments).
    pub fn assumes_distinct_arguments(&self) -> bool {
        self.pass.assumes_distinct_arguments()
    }

    /// All entries of `handle`.
    pub fn items(&self, handle: Value) -> &[Item] {
        self.bindings.get(&handle).map_or(&[], |binding| &binding.items)
    }

    /// The ops that `handle` lists.
    pub fn ops(&self, handle: Value) -> Vec<Address> {
        self.items(handle).iter().filter_map(|item| if let Item::Op(op) = *item { Some(op) } else { None }).collect()
    }

    /// The values that `handle` lists.
    pub fn values(&self, handle: Value) -> Vec<Address<Value>> {
        let items = self.items(handle).iter();
        items.filter_map(|item| if let Item::Value(value) = *item { Some(value) } else { None }).collect()
    }

    /// The attributes that `handle` lists.
    pub fn params(&self, handle: Value) -> Vec<Attr> {
        let items = self.items(handle).iter();
        items.filter_map(|item| if let Item::Param(param) = *item { Some(param) } else { None }).collect()
    }

    /// The integers that the parameter `handle` lists. It fails silenceably if that has anything else.
    pub fn integers(&self, handle: Value) -> Applied<Vec<i64>> {
        let cx = self.cx();
        let read = |param: Attr| {
            param.as_i64(cx).ok_or_else(|| self.refuse(format_args!("needs integers, but got {}", param.display(cx))))
        };
        self.params(handle).into_iter().map(read).collect()
    }

    /// The one op of `handle`. Any other number is a definite failure.
    pub fn single_op(&self, handle: Value) -> Applied<Address> {
        match *self.items(handle) {
            [Item::Op(op)] => Ok(op),
            ref items => Err(self.fail(format_args!("needs a handle to exactly one op, but got {}", items.len()))),
        }
    }

    /// The one value of `handle`. Any other number is a definite failure.
    pub fn single_value(&self, handle: Value) -> Applied<Address<Value>> {
        match *self.items(handle) {
            [Item::Value(value)] => Ok(value),
            ref items => Err(self.fail(format_args!("needs a handle to exactly one value, but got {}", items.len()))),
        }
    }

    /// Makes `result`, a result of the op that is being applied, list `items`: addresses or attributes.
    pub fn set(&mut self, result: Value, items: impl IntoIterator<Item: Into<Item>>) {
        self.bindings.entry(result).or_default().items = items.into_iter().map(Into::into).collect();
    }

    /// Adds one entry to `result`, a result of the op that is being applied.
    pub fn push(&mut self, result: Value, item: impl Into<Item>) {
        self.bindings.entry(result).or_default().items.push(item.into());
    }
}
