use crate::state::{Action, Event, News, Status, Worker};
use spvlab_protocol::{Request, Response, Summary, wire};

use super::rig::Rig;
use super::screen::screen;

#[test]
fn after_a_crash_the_input_is_shown_without_passes_until_a_retry() {
    let mut rig = Rig::new();
    rig.edit("Collatz", "kept");
    rig.crash(Worker::Viewer);
    rig.settle();
    assert_eq!(rig.state.status(), Status::Error);
    assert!(rig.state.run.as_ref().unwrap().job.source.contains("kept"));
    assert!(!rig.has_changed(rig.shown_pass()));

    rig.act(Action::Retry);
    assert!(rig.state.status() == Status::Ready && rig.has_changed(rig.shown_pass()));
}

#[test]
fn a_second_crash_stops_the_attempts_but_not_sharing() {
    let mut rig = Rig::new();
    rig.edit("Collatz", "kept");
    rig.crash(Worker::Viewer);
    rig.crash(Worker::Viewer);
    assert!(rig.asked.is_empty());
    let shared = Rig::opened(&rig.share(), None).state.session;
    assert!(shared.source.contains("kept") && shared.passes.iter().any(|pass| pass.enabled));
}

#[test]
fn a_slow_run_is_abandoned_only_for_a_newer_one() {
    let mut rig = Rig::new();
    rig.edit("Collatz", "first");
    rig.tell(Worker::Viewer, News::Slow);
    assert!(matches!(&rig.asked[0].1, Request::Run(job) if job.source.contains("first")));
    rig.edit("first", "second");
    assert!(matches!(&rig.asked[0].1, Request::Run(job) if job.source.contains("second")));
}

#[test]
fn news_from_a_worker_that_has_been_replaced_is_ignored() {
    let answer = wire::encode(&Response::Ran(Summary::default()));
    for late in [News::Answered(answer.into()), News::Failed("out of luck".into())] {
        let mut rig = Rig::new();
        rig.edit("Collatz", "first");
        let ticket = rig.tickets[Worker::Viewer as usize];
        rig.tell(Worker::Viewer, News::Slow);
        rig.edit("first", "second");
        rig.act(Action::Event(Event::Heard(ticket, late)));
        assert!(rig.state.status() == Status::Ready && rig.has_changed(rig.shown_pass()));
    }
}

#[test]
fn a_file_that_is_refused_leaves_the_work_alone() {
    let mut rig = Rig::new();
    let work = rig.state.session.clone();
    rig.open("a.dxil", "DXBC\0\0\0\0");
    assert!(rig.state.alert.unwrap().starts_with("Could not open a.dxil: this seems to be"));
    assert_eq!(rig.state.session, work);
}

#[test]
fn a_file_with_errors_does_not_show_the_last_files_result() {
    let mut rig = Rig::new();
    rig.open("broken.spvasm", "OpCapability Shadr");
    assert!(rig.state.run.is_none() && rig.state.listing.rows.rows.is_empty());
    rig.edit("Shadr", "Shader");
    rig.settle();
    assert_eq!(rig.state.run.unwrap().summary.input.instructions, 1);
}

#[test]
fn work_that_a_file_with_errors_replaced_comes_back_with_its_result() {
    let mut rig = Rig::new();
    rig.edit("Collatz", "mine");
    rig.settle();
    let (before, work) = (screen(&rig.state), rig.state.session.clone());
    rig.open("broken.spvasm", "OpCapability Shadr");
    rig.restore(work);
    assert_eq!(screen(&rig.state), before);
}
