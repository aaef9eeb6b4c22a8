//! The ops that carry tensors through regions and branches.

use super::{Model, State, Tensor, Writer, names, typed, types};

/// A loop that runs from `%n` up to `end`.
struct Loop {
    inits: [Tensor; 2],
    arguments: [Tensor; 2],
    results: [Tensor; 2],
    counter: String,
    end: usize,
}

impl Writer {
    pub(super) fn control(&mut self) {
        match self.random.u8(..8) {
            0 => self.repeat(Self::while_loop),
            1 => self.repeat(Self::branching_loop),
            2..5 => self.repeat(Self::for_loop),
            5 => self.forall(),
            _ => self.choose(),
        }
    }

    /// Two tensors, most often of one size.
    fn pair(&mut self) -> [Tensor; 2] {
        let first = self.pick_any();
        [first, if self.random.u8(..4) == 0 { self.pick_any() } else { self.pick(first.len) }]
    }

    fn short_region(&mut self, arguments: &[Tensor], like: &[Tensor]) -> Model {
        let statements = self.random.usize(..4);
        self.region(arguments, statements, &like.iter().map(|tensor| tensor.len).collect::<Vec<_>>())
    }

    fn choose(&mut self) {
        let results = self.pair().map(|like| self.fresh(like.len));
        let (name, holds) = self.condition();
        let is_branch = self.random.u8(..3) == 0;
        let [first, second] = [self.name(), self.name()].map(|name| name.replace('%', "^"));
        let [start, middle, end] = if is_branch {
            let branch = format!("cf.cond_br {name}, {first}, {second}");
            [
                format!("scf.execute_region -> ({}) {{ {branch} {first}:", types(&results)),
                format!("{second}:"),
                "}".into(),
            ]
        } else {
            [format!("scf.if {name} -> ({}) {{", types(&results)), "} else {".into(), "}".into()]
        };
        self.line(format!("{} = {start}", names(&results)));
        let arms = [middle, end].map(|after| {
            let arm = self.short_region(&[], &results);
            self.line(format!("scf.yield {} {after}", typed(&arm.results)));
            arm
        });
        self.steps.push(Box::new(move |state| {
            let values = arms[usize::from(!holds(state))].run(state, Vec::new());
            state.set(&results, values);
        }));
        self.visible.extend(results);
    }

    fn repeat(&mut self, write: fn(&mut Self, &Loop) -> Model) {
        let inits = self.pair();
        let [arguments, results] = [(); 2].map(|()| inits.map(|like| self.fresh(like.len)));
        let end = self.random.usize(1..4);
        let shape = Loop { inits, arguments, results, counter: self.name(), end };
        let body = write(self, &shape);
        self.steps.push(Box::new(move |state| {
            let first: Vec<_> = inits.map(|init| state.get(init)).into();
            let values = (state.n..end).fold(first, |values, _| body.run(state, values));
            state.set(&results, values);
        }));
        self.visible.extend(results);
    }

    fn for_loop(&mut self, Loop { inits, arguments, results, counter, end }: &Loop) -> Model {
        let carried = format!("{} = {}, {} = {}", arguments[0], inits[0], arguments[1], inits[1]);
        let bounds = format!("{counter} = %n to %c{end} step %c1");
        self.line(format!("{} = scf.for {bounds} iter_args({carried}) -> ({}) {{", names(results), types(results)));
        let body = self.short_region(arguments, arguments);
        self.line(format!("scf.yield {} }}", typed(&body.results)));
        body
    }

    fn while_loop(&mut self, Loop { inits, arguments, results, counter, end }: &Loop) -> Model {
        let [a, b] = arguments;
        let all = format!("{}, index", types(inits));
        let [last, more, next] = [(); 3].map(|()| self.name());
        let carried = format!("{a} = {}, {b} = {}, {counter} = %n", inits[0], inits[1]);
        self.line(format!("{}, {last} = scf.while ({carried}) : ({all}) -> ({all}) {{", names(results)));
        self.line(format!("{more} = arith.cmpi slt, {counter}, %c{end} : index"));
        self.line(format!("scf.condition({more}) {a}, {b}, {counter} : {all}"));
        self.line(format!("}} do {{ ^bb0({a}: {}, {b}: {}, {counter}: index):", a.ty(), b.ty()));
        let body = self.short_region(arguments, arguments);
        self.line(format!("{next} = arith.addi {counter}, %c1 : index"));
        self.line(format!("scf.yield {}, {next} : {all} }}", names(&body.results)));
        body
    }

    fn branching_loop(&mut self, Loop { inits, arguments, results, counter, end }: &Loop) -> Model {
        let [a, b] = arguments;
        let all = format!("{}, index", types(inits));
        let [more, next] = [self.name(), self.name()];
        self.line(format!("{} = scf.execute_region -> ({}) {{", names(results), types(results)));
        self.line(format!("cf.br ^test({}, %n : {all})", names(inits)));
        self.line(format!("^test({a}: {}, {b}: {}, {counter}: index):", a.ty(), b.ty()));
        self.line(format!("{more} = arith.cmpi slt, {counter}, %c{end} : index"));
        self.line(format!("cf.cond_br {more}, ^again, ^done ^done: scf.yield {} ^again:", typed(arguments)));
        let body = self.short_region(arguments, arguments);
        self.line(format!("{next} = arith.addi {counter}, %c1 : index"));
        self.line(format!("cf.br ^test({}, {next} : {all}) }}", names(&body.results)));
        body
    }

    /// Each of two runs replaces its half of a tensor.
    fn forall(&mut self) {
        let init = self.pick(8);
        let [result, half] = [self.fresh(8), self.fresh(4)];
        let [offset, shared] = [self.name(), self.name()];
        let slice = format!("{shared}[{offset}] [4] [1]");
        let bounds = format!("({offset}) = (0) to (8) step (4)");
        self.line(format!("{result} = scf.forall {bounds} shared_outs({shared} = {init}) -> ({}) {{", init.ty()));
        self.line(format!("{half} = tensor.extract_slice {slice} : {} to {}", init.ty(), half.ty()));
        let was_parallel = std::mem::replace(&mut self.is_parallel, true);
        let body = self.short_region(&[half], &[half]);
        self.is_parallel = was_parallel;
        let insertion = format!("{} into {slice} : {} into {}", body.results[0], half.ty(), init.ty());
        self.line(format!("scf.forall.in_parallel {{ tensor.parallel_insert_slice {insertion} }} }}"));
        self.steps.push(Box::new(move |state: &mut State| {
            let halves =
                state.get(init).chunks(4).flat_map(|half| body.run(state, vec![half.into()]).remove(0)).collect();
            state.set(&[result], vec![halves]);
        }));
        self.visible.push(result);
    }
}
