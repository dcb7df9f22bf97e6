//! Takes each call of a host's tool through its stages: its session and arguments are checked, the
//! user is asked, the host runs it, and the answer is sent.

use std::{
    any::TypeId,
    collections::HashSet,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Call, Tools, call::CallSlot, tool::parse};
use crate::{
    Origin, State,
    backend::{ErrorKind, Request},
    model::{
        Ask, AskId, AskKind, Decision, HostCall, HostCallId, Permission, PermissionKind, SessionId,
        Timestamp, ToolResult,
    },
    parts::HostMut,
};

/// How long a call waits for its session to become known, and for the host to take it.
const PATIENCE: Duration = Duration::from_secs(10);
const ANSWER_AGAIN_AFTER: Duration = Duration::from_secs(1);

const NOT_OURS: &str = "This tool belongs to an app that has not prompted this session, which may \
    not use it. If another group of tools has one of the same name, call that.";
const NOT_TAKEN: &str = "The app did not take this call, so it has not run.";
const GONE: &str = "The app no longer has this tool.";

#[derive(Default)]
pub(super) struct OpenCalls {
    open: Vec<Open>,
    seen: HashSet<HostCallId>,
    /// The tools that the user has allowed for as long as this client lives.
    always: HashSet<String>,
    /// Calls that the user allowed when the agent asked by itself.
    approved: Vec<(SessionId, String, Value)>,
}

struct Open {
    call: HostCall,
    stage: Stage,
    slot: Arc<CallSlot>,
}

#[derive(Clone, PartialEq)]
enum Stage {
    Arrived {
        until: Timestamp,
    },
    Asking(AskId),
    Allowed {
        until: Timestamp,
    },
    /// It is with the host, or has its result.
    Taken,
    Answering,
    /// The answer may not have arrived.
    AnswerAgain {
        at: Timestamp,
    },
}

impl Open {
    fn end(&mut self, result: ToolResult) {
        self.slot.result.get_or_init(|| result);
        self.stage = Stage::Taken;
    }
}

impl Tools {
    pub fn deadline(&self) -> Option<Timestamp> {
        let due = |open: &Open| match open.stage {
            Stage::Arrived { until } | Stage::Allowed { until } => Some(until),
            Stage::AnswerAgain { at } => Some(at),
            Stage::Taken => open.slot.result.get().map(|_| Timestamp::default()),
            Stage::Asking(_) | Stage::Answering => None,
        };
        self.calls.open.iter().filter_map(due).min()
    }

    /// Whether this request is ours, and unknown to the server.
    pub fn is_asking(&self, id: &AskId) -> bool {
        self.calls.open.iter().any(|open| matches!(&open.stage, Stage::Asking(ask) if ask == id))
    }

    pub fn forget_approvals(&mut self, session: &SessionId) {
        self.calls.approved.retain(|(of, ..)| of != session);
    }
}

impl OpenCalls {
    fn take_approval(&mut self, call: &HostCall) -> bool {
        let is_it = |(session, name, arguments): &mut (SessionId, String, Value)| {
            (&*session, &*name, &*arguments) == (&call.session, &call.name, &call.arguments)
        };
        self.approved.extract_if(.., is_it).next().is_some() || self.always.contains(&call.name)
    }
}

impl HostMut<'_> {
    /// Takes the oldest call of a tool whose arguments are an `A`. Call it after each
    /// [`pump`](State::pump): a call that is not taken within ten seconds fails.
    pub fn next_call<A: DeserializeOwned + 'static>(&mut self) -> Option<Call<A>> {
        for open in &mut self.tools.calls.open {
            let tool = self.tools.by_name.get(&open.call.name);
            if matches!(open.stage, Stage::Allowed { .. })
                && tool.is_some_and(|tool| tool.argument_type == TypeId::of::<A>())
            {
                open.stage = Stage::Taken;
                let (call, slot) = (open.call.clone(), Arc::clone(&open.slot));
                let waker = self.connection.waker();
                match parse(&call.arguments) {
                    Ok(arguments) => return Some(Call { arguments, call, slot, waker }),
                    Err(message) => open.end(ToolResult::error(message)),
                }
            }
        }
        None
    }
}

impl State {
    pub(crate) fn on_tool_called(&mut self, call: HostCall) {
        if self.tools.calls.seen.insert(call.id.clone()) {
            let stage = Stage::Arrived { until: self.connection.now() + PATIENCE };
            self.tools.calls.open.push(Open { call, stage, slot: Arc::default() });
        }
    }

    pub(crate) fn cancel_tool_calls(&mut self, is_over: impl Fn(&HostCallId) -> bool) {
        let over = self.tools.calls.open.extract_if(.., |open| is_over(&open.call.id));
        for open in over.collect::<Vec<_>>() {
            open.slot.is_cancelled.store(true, Relaxed);
            if let Stage::Asking(ask) = open.stage {
                self.settle_ask(&ask);
            }
        }
    }

    pub(crate) fn advance_tool_calls(&mut self) {
        for index in 0..self.tools.calls.open.len() {
            self.admit_tool_call(index);
            let open = &mut self.tools.calls.open[index];
            let is_gone = !self.tools.by_name.contains_key(&open.call.name);
            match open.stage.clone() {
                Stage::Asking(ask) if is_gone => {
                    open.end(ToolResult::error(GONE));
                    self.settle_ask(&ask);
                }
                Stage::Allowed { .. } if is_gone => open.end(ToolResult::error(GONE)),
                Stage::Allowed { until } if until <= self.connection.now() => {
                    log::warn!("the host never took a call of {}", open.call.name);
                    open.end(ToolResult::error(NOT_TAKEN));
                }
                Stage::AnswerAgain { at } if at <= self.connection.now() => {
                    open.stage = Stage::Taken
                }
                _ => {}
            }
            self.answer_tool_call(index);
        }
    }

    fn admit_tool_call(&mut self, index: usize) {
        let Open { call, stage: Stage::Arrived { until }, .. } = &self.tools.calls.open[index]
        else {
            return;
        };
        let (call, until) = (call.clone(), *until);
        let verdict = match self.tools.by_name.get(&call.name) {
            _ if self.sessions.origin(&call.session) == Origin::Other => {
                // A subagent's first call can overtake the news of its session.
                let root = self.sessions.root_of(&call.session).clone();
                if self.sessions.is_unknown(&root) && self.connection.now() < until {
                    return self.look_up_session(&root);
                }
                log::warn!("a call from the session {} is refused", call.session);
                Err(NOT_OURS.to_owned())
            }
            Some(tool) => tool.check(&call.arguments).map(|()| tool.spec.clone()),
            None => Err(GONE.to_owned()),
        };
        let calls = &mut self.tools.calls;
        match verdict {
            Err(message) => calls.open[index].end(ToolResult::error(message)),
            Ok(spec) if spec.is_read_only || calls.take_approval(&call) => {
                calls.open[index].stage =
                    Stage::Allowed { until: self.connection.now() + PATIENCE };
            }
            Ok(spec) => {
                let id =
                    AskId::from(format!("host_tool_{:016x}", self.connection.random().u64(..)));
                calls.open[index].stage = Stage::Asking(id.clone());
                let permission = Permission {
                    kind: PermissionKind::HostTool,
                    message: Some(spec.description).filter(|text| !text.is_empty()),
                    arguments: Some(call.arguments),
                    save: vec![spec.name.clone()],
                    ..Permission::new(spec.name)
                };
                self.add_ask(Ask::new(id.clone(), call.session, AskKind::Permission(permission)));
                // Its session is gone, so nobody could answer.
                if self.asks.get(&id).is_none() {
                    self.tools.calls.open[index].end(ToolResult::error(NOT_OURS));
                }
            }
        }
    }

    fn answer_tool_call(&mut self, index: usize) {
        let open = &mut self.tools.calls.open[index];
        let Some(result) = open.slot.result.get().filter(|_| open.stage == Stage::Taken) else {
            return;
        };
        let call = open.call.id.clone();
        let request = Request::AnswerTool { call: call.clone(), result: result.clone() };
        open.stage = Stage::Answering;
        self.connection.call(request, move |state, outcome| {
            let calls = &mut state.tools.calls.open;
            match outcome.map_err(|error| error.kind) {
                Err(kind) if kind.is_uncertain() || kind == ErrorKind::Unreachable => {
                    for open in calls.iter_mut().filter(|open| open.call.id == call) {
                        open.stage =
                            Stage::AnswerAgain { at: state.connection.now() + ANSWER_AGAIN_AFTER };
                    }
                }
                _ => calls.retain(|open| open.call.id != call),
            }
        });
    }

    /// Applies the user's decision on a call of a host's tool. Returns whether the request was ours.
    pub(crate) fn decide_tool_call(&mut self, id: &AskId, decision: &Decision) -> bool {
        let Some(Ask { session, kind: AskKind::Permission(permission), .. }) =
            self.asks.get(id).cloned()
        else {
            return false;
        };
        if permission.kind != PermissionKind::HostTool || self.asks.is_answering(id) {
            return false;
        }
        let (allows, is_lasting) = match decision {
            Decision::Once => (true, false),
            Decision::Always => (true, true),
            Decision::Deny(_) => (false, false),
            Decision::Option(chosen) => (permission.options.iter().find(|it| it.id == *chosen))
                .map_or((false, false), |option| (option.allows, option.is_lasting)),
        };
        let calls = &mut self.tools.calls;
        if allows && is_lasting {
            calls.always.insert(permission.action.clone());
        }
        let Some(open) = calls.open.iter_mut().find(|it| it.stage == Stage::Asking(id.clone()))
        else {
            let approval = permission.arguments.map(|it| (session, permission.action, it));
            calls.approved.extend(approval.filter(|_| allows));
            return false;
        };
        match decision {
            _ if allows => open.stage = Stage::Allowed { until: self.connection.now() + PATIENCE },
            Decision::Deny(Some(feedback)) => open.end(ToolResult::denial(feedback.clone())),
            _ => open.end(ToolResult::denial(String::new())),
        }
        true
    }
}
