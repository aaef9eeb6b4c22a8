//! Data flow between bodies. In each round the bodies with news work alone, and then pass on the arguments and results
//! of their calls in source order, so the outcome does not depend on threads.

use std::sync::{Mutex, PoisonError};

use super::local::{Incoming, Outgoing, Solver, State, raised};
use super::{DataFlow, DirectCalls, Facts};
use crate::{Function, Op, PassContext, Result, Traits};

/// A parallel round looks at every body, so it pays only if at least one in this many has news.
const PARALLEL_SHARE: usize = 64;

/// What the callers of a function have learnt.
struct Summary<F> {
    results: Vec<Option<F>>,
    /// The calls that have been reached.
    calls: Vec<(usize, Op)>,
}

struct Exchange<'a, A: DataFlow> {
    analysis: &'a A,
    states: Vec<Mutex<State<A::Fact>>>,
    summaries: Vec<Summary<A::Fact>>,
    /// The bodies whose inbox is not empty.
    waiting: Vec<usize>,
}

impl<A: DataFlow> Exchange<'_, A> {
    fn state(&mut self, body: usize) -> &mut State<A::Fact> {
        self.states[body].get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&mut self, body: usize, news: Incoming<A::Fact>) {
        let inbox = &mut self.state(body).inbox;
        inbox.push(news);
        if inbox.len() == 1 {
            self.waiting.push(body);
        }
    }

    fn deliver(&mut self, from: usize, news: Outgoing<A::Fact>) {
        match news {
            Outgoing::Called { call, callee } => {
                if self.summaries[callee].calls.is_empty() {
                    self.send(callee, Incoming::Entered);
                }
                self.summaries[callee].calls.push((from, call));
                for position in 0..self.summaries[callee].results.len() {
                    if let Some(fact) = self.summaries[callee].results[position] {
                        self.send(from, Incoming::CallResult(call, position, fact));
                    }
                }
            }
            Outgoing::Passed { callee, position, fact } => self.send(callee, Incoming::Argument(position, fact)),
            Outgoing::Returned { position, fact } => self.returned(from, position, fact),
            Outgoing::ReturnedAnything => {
                (0..self.summaries[from].results.len()).for_each(|position| self.returned(from, position, A::UNKNOWN));
            }
        }
    }

    fn returned(&mut self, body: usize, position: usize, fact: A::Fact) {
        let Some(result) = self.summaries[body].results.get_mut(position) else { return };
        let Some(fact) = raised(self.analysis, *result, fact) else { return };
        *result = Some(fact);
        for index in 0..self.summaries[body].calls.len() {
            let (caller, call) = self.summaries[body].calls[index];
            self.send(caller, Incoming::CallResult(call, position, fact));
        }
    }
}

impl PassContext<'_> {
    /// Runs `analysis` on all that the op holds, across the calls of `sites`. Returns the facts of each body, by its
    /// number in `sites`.
    pub fn solve<A: DataFlow>(&mut self, analysis: &A, sites: &DirectCalls) -> Result<Vec<Facts<A::Fact>>> {
        let bodies = sites.bodies(self.body());
        let cx = self.cx();
        let summary = |body: usize| {
            let results = sites.owner(body).and_then(|(outer, op)| {
                Some((op.interface::<Function>(bodies[outer])?.signature)(bodies[outer], op).results.len())
            });
            Summary { results: vec![None; results.unwrap_or(0)], calls: Vec::new() }
        };
        let state = |body: usize| {
            let (ir, owner) = sites.owner(body).map_or((&*self.ir, self.op), |(outer, op)| (bodies[outer], op));
            Mutex::new(State::new(owner.has(ir, Traits::GRAPH)))
        };
        let (summaries, states) = (0..sites.count()).map(|body| (summary(body), state(body))).unzip();
        let mut exchange = Exchange { analysis, states, summaries, waiting: Vec::new() };
        for body in (0..sites.count()).filter(|&body| sites.all_calls(body).is_none()) {
            exchange.send(body, Incoming::EnteredFromAnywhere);
        }
        while !exchange.waiting.is_empty() {
            let mut round = std::mem::take(&mut exchange.waiting);
            round.sort_unstable();
            if round.len() * PARALLEL_SHARE >= sites.count() {
                self.map_bodies(|pass| {
                    let body = sites.index_of(pass.ir);
                    let outside = pass.outside();
                    let mut state = exchange.states[body].lock().unwrap_or_else(PoisonError::into_inner);
                    Solver::new(analysis, sites, body, &mut state).run(cx, pass.ir, Some(outside));
                    Ok(())
                })?;
            } else {
                for &body in &round {
                    let ir = sites.body_mut(self.body_mut(), body);
                    Solver::new(analysis, sites, body, exchange.state(body)).run(cx, ir, None);
                }
            }
            for body in round {
                for news in std::mem::take(&mut exchange.state(body).outbox) {
                    exchange.deliver(body, news);
                }
            }
        }
        Ok(exchange
            .states
            .into_iter()
            .map(|state| state.into_inner().unwrap_or_else(PoisonError::into_inner).facts)
            .collect())
    }
}
