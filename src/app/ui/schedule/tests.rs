//! The tab, driven by pointer on a real server.

use super::{SCHEDULE, comparison};
use crate::app::ui::driver::Driver;
use crate::engine::config::Scheduler;
use crate::engine::server::Switch;

fn opened() -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.step(2);
    driver.click(SCHEDULE);
    driver.settle();
    driver
}

#[test]
fn the_graph_and_the_queues_follow_the_scheduler_that_is_chosen() {
    let mut driver = opened();
    assert!(driver.shows("Critical path: requests → upkeep") && !driver.shows("· queue"));
    driver.click("dataflow");
    assert_eq!(driver.app.session.options().scheduler, Scheduler::Dataflow);
    assert!(driver.shows("No frame has been recorded"));
    driver.step(2);
    assert!(driver.shows("bots") && driver.shows("· queue"));

    driver.click("services");
    driver.step(2);
    driver.click("Queues");
    let views = driver.app.schedule.reading.workload().unwrap().mean(crate::engine::probe::Task::Views);
    let players = driver.app.shown().players.len() as f64;
    assert!(driver.shows("Coalesced a frame") && (views.received - views.coalesced - players).abs() < 1e-6);
    driver.click("Tasks");
    assert!(driver.shows("Critical path"));
}

#[test]
fn the_timeline_is_measured_on_copies_and_again_when_a_setting_changes() {
    let mut driver = opened();
    let before = (driver.app.shown().frame, driver.app.shown().world_hash);
    driver.click("Timeline");
    for batch in [7, 300] {
        driver.app.session.switch(Switch::Batch(batch));
        driver.until("the contest", |driver| comparison::is_current(&driver.app));
        assert_eq!(driver.app.schedule.comparison.contest().unwrap().world.options.batch, batch);
    }
    assert!(driver.shows("× the time of barriers") && driver.shows("thread 0"));
    assert_eq!((driver.app.shown().frame, driver.app.shown().world_hash), before);

    driver.click("Export…");
    let file = driver.choose_file("schedule.svg");
    driver.app.exports.finish().unwrap();
    let svg = std::fs::read_to_string(file).unwrap();
    assert!(svg.contains("under each scheduler") && svg.contains("The graph under barriers"));
}
