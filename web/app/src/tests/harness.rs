use std::collections::VecDeque;

use spvlab_protocol::query::{QueryKind, Worker};
use spvlab_protocol::wire::{self, Request};
use spvlab_protocol::{ByteBuf, Comparison, Diagnostic, File, Format, Session, Step};
use spvlab_worker::{FullEngine, Server};

use crate::examples::EXAMPLES;
use crate::model::Command;
use crate::panes::{download, listing, passes, share};
use crate::ports::{Effect, Event, KeptLesson, LessonPlace, News, Task};
use crate::state::{Action, State};

/// Stands in for `www/`: it queues requests, and answers them when told to.
pub struct Harness {
    pub state: State,
    pub asked: VecDeque<(Worker, Request)>,
    /// Every effect but the engines' requests.
    pub effects: Vec<Effect>,
    /// In the order of [`Worker`].
    engines: [Server<FullEngine>; 3],
    pub tickets: [u32; 5],
    /// The lessons in the browser's storage.
    pub shelf: Vec<KeptLesson>,
}

pub const ADDRESS: &str = "http://localhost/lab/";

fn clock() -> f64 {
    0.0
}

pub fn file(name: &str, text: &str) -> File {
    File { name: name.into(), bytes: text.as_bytes().to_vec().into() }
}

impl Harness {
    /// On the first example of assembly.
    pub fn new() -> Harness {
        let mut lab = Harness::opened("", None);
        lab.act(Command::LoadExample(1));
        lab
    }

    pub fn opened(fragment: &str, document: Option<Session>) -> Harness {
        Harness::started(fragment, document, false)
    }

    pub fn embedded(fragment: &str) -> Harness {
        Harness::started(fragment, None, true)
    }

    fn started(fragment: &str, document: Option<Session>, is_embed: bool) -> Harness {
        let mut lab = Harness {
            state: State::default(),
            asked: VecDeque::new(),
            effects: Vec::new(),
            engines: [(); 3].map(|()| Server::new(clock)),
            tickets: [0; 5],
            shelf: Vec::new(),
        };
        let (address, fragment) = (ADDRESS.into(), fragment.into());
        lab.send(Event::Started { address, is_embed, fragment, document: document.map(Box::new) });
        lab.settle();
        lab.act(listing::Action::Scrolled(0..30));
        lab
    }

    pub fn example(file: &str) -> Harness {
        let mut lab = Harness::new();
        lab.act(Command::LoadExample(EXAMPLES.iter().position(|it| it.file == file).unwrap()));
        lab
    }

    /// Reduces an action, and answers nothing.
    pub fn send(&mut self, action: impl Into<Action>) {
        let mut wants_shelf = false;
        for effect in self.state.reduce(action.into()) {
            if let Effect::Ask { worker, ticket, .. } = effect {
                self.tickets[worker as usize] = ticket;
            }
            match effect {
                Effect::Ask { worker, task: Task::Query(request), .. } => {
                    assert!(self.asked.iter().all(|it| it.0 != worker), "one request at a time");
                    self.asked.push_back((worker, wire::decode(&request)));
                }
                Effect::StopWorker(worker) => self.discard(worker),
                Effect::LoadLessons => wants_shelf = true,
                Effect::RemoveLesson(name) => self.shelf.retain(|it| it.name != name),
                Effect::KeepLesson(kept) => {
                    self.shelf.retain(|it| it.name != kept.name);
                    self.shelf.push(kept);
                }
                effect => self.effects.push(effect),
            }
        }
        if wants_shelf {
            self.send(Event::LessonsLoaded(self.shelf.clone()));
        }
    }

    pub fn tell(&mut self, worker: Worker, news: News) {
        self.send(Event::Heard(self.tickets[worker as usize], news));
    }

    pub fn act(&mut self, action: impl Into<Action>) {
        self.send(action);
        self.settle();
    }

    pub fn edit(&mut self, from: &str, to: &str) {
        assert!(self.state.model.session.source.contains(from));
        self.send(Event::Edited(self.state.model.session.source.replacen(from, to, 1).into()));
    }

    pub fn paste(&mut self, text: &str) {
        self.act(Event::Replaced(text.into()));
    }

    pub fn restore(&mut self, session: Session) {
        self.act(Event::Restored(Some(session.into())));
    }

    pub fn type_flags(&mut self, line: &str) {
        self.send(passes::Action::EditFlags(line.into()));
        self.act(passes::Action::ApplyFlags);
    }

    pub fn download(&mut self) -> Option<ByteBuf> {
        self.act(download::Action::Output(Format::Binary));
        self.saved_file()
    }

    pub fn saved_file(&mut self) -> Option<ByteBuf> {
        self.effects.drain(..).find_map(|effect| match effect {
            Effect::SaveFile { bytes, .. } => Some(bytes),
            _ => None,
        })
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.act(Event::FileRead(file(name, text)));
    }

    /// `page` counts from 1, as in an address.
    pub fn open_lesson(&mut self, name: &str, page: usize) {
        self.act(Event::LessonWanted(LessonPlace { name: name.into(), page }));
    }

    pub fn pin_file(&mut self, name: &str, text: &str) {
        self.act(Event::FileToPinRead(file(name, text)));
    }

    /// Answers the oldest request.
    pub fn answer(&mut self) -> Option<QueryKind> {
        let (worker, request) = self.asked.pop_front()?;
        let reply = self.engines[worker as usize].reply(&wire::encode(&request)).unwrap();
        self.tell(worker, News::Replied(reply.into()));
        Some(request.kind)
    }

    pub fn settle(&mut self) -> Vec<QueryKind> {
        let answered: Vec<_> = std::iter::from_fn(|| self.answer()).take(500).collect();
        assert!(self.asked.is_empty(), "the page never stops asking");
        answered
    }

    pub fn crash(&mut self, worker: Worker) {
        self.discard(worker);
        self.tell(worker, News::Failed("out of luck".into()));
    }

    fn discard(&mut self, worker: Worker) {
        self.asked.retain(|asked| asked.0 != worker);
        self.wipe(worker);
    }

    /// Gives a worker a new engine, and does not tell the page.
    pub fn wipe(&mut self, worker: Worker) {
        self.engines[worker as usize] = Server::new(clock);
    }

    /// The source that the oldest request is about.
    pub fn asked_source(&self) -> &str {
        &self.asked[0].1.basis.job.value.as_ref().unwrap().source
    }

    pub fn marks(&self) -> &[Diagnostic] {
        self.state.panes.input.marks(&self.state.model)
    }

    pub fn download_warning(&self) -> Option<String> {
        self.state.panes.download.warning(&self.state.model)
    }

    pub fn comparison(&self) -> Comparison {
        let figures = self.state.panes.compare.figures.clone().unwrap().ok().unwrap();
        Option::clone(&figures).unwrap()
    }

    pub fn share(&mut self) -> String {
        self.effects.clear();
        self.act(share::Action::Link);
        let link = self.effects.drain(..).find_map(|effect| match effect {
            Effect::PublishLink(fragment) => Some(fragment),
            _ => None,
        });
        link.expect("a link is published")
    }

    pub fn shown_pass(&self) -> usize {
        let Step::Pass(index) = self.state.model.session.view.step else {
            panic!("no pass is selected")
        };
        index
    }

    pub fn has_changed(&self, pass: usize) -> bool {
        self.state.model.pass_summary(pass).unwrap().changed
    }
}
