use super::*;
use crate::app::ui::driver::Driver;

fn with_sweep(text: &str) -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.size.x = 1900.0;
    driver.settle();
    std::fs::write(driver.file("mine.toml"), text).unwrap();
    driver.click(LAB);
    driver.click("Open…");
    driver.choose_file("mine.toml");
    driver
}

#[test]
fn a_sweep_runs_in_the_panel_and_leaves_the_files_of_the_command() {
    let mut driver = with_sweep(
        "repeats = 2\nwarmup = 1\nframes = 2\nplayers = 50\nsync = ['locks', 'stm']\nthreads = [1, 2]",
    );
    assert!(driver.shows("8 runs"));
    driver.click("Run sweep");
    driver
        .until("the sweep", |driver| driver.shows("Open report") && driver.shows("Request time per action"));
    driver.click("Table");
    assert!(driver.shows("too few repeats to tell"));
    let folder = driver.file("lab/sweep-1");
    assert_eq!(csv::Reader::from_path(folder.join("runs.csv")).unwrap().records().count(), 8);
    assert_eq!(Sweep::read(&folder.join("sweep.toml"), read_literally).unwrap().run_count(), 8);
}

#[test]
fn cancel_keeps_the_finished_runs_and_offers_to_go_on() {
    let mut driver =
        with_sweep("repeats = 1\nwarmup = 0\nframes = [1, 1000000000]\nplayers = 50\nthreads = 1");
    driver.click("Run sweep");
    driver.until("the first run", |driver| driver.shows("1 of 2 runs done"));
    driver.click("Cancel");
    driver.until("the end", |driver| driver.shows("Go on"));
    assert_eq!(csv::Reader::from_path(driver.file("lab/sweep-1/runs.csv")).unwrap().records().count(), 1);
}

#[test]
fn typed_values_are_read_loosely_and_a_wrong_one_is_named() {
    let read = |name: &str, text: &str| {
        let rows = vec![draft::Row { name: name.into(), text: text.into() }];
        let sweep = {
            let mut draft = Draft::default();
            draft.rows = rows;
            draft.sweep(read_literally)
        };
        sweep
            .map(|sweep| serde_json::json!(sweep.axes[0].values).to_string())
            .unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(read("threads", " 1 2,4, 2,"), "[1,2,4]");
    assert_eq!(read("map", "my map.toml, \"a, b.png\""), r#"["my map.toml","a, b.png"]"#);
    assert!(read("sync", "locks, smt").contains("Did you mean `stm`"));
    assert!(read("players", "2,000").contains("write 2000"));
}

#[test]
fn a_narrow_dock_shows_the_sweep_and_its_results_in_turn() {
    let mut driver = with_sweep("repeats = 1\nwarmup = 0\nframes = 1\nplayers = 50\nthreads = [1, 2]");
    driver.size.x = 500.0;
    driver.settle();
    driver.click("Run sweep");
    driver.click("Results");
    driver.until("the plot", |driver| driver.shows("Open report") && !driver.shows("Add option"));
}

#[test]
fn a_new_sweep_measures_the_map_on_screen_even_if_no_file_holds_it() {
    let mut driver = Driver::new(Options { map: "bridge".into(), ..Driver::options() });
    let mut painted = crate::engine::world::Map::clone(driver.app.session.map());
    painted.walls.set(crate::engine::world::Cell::new(3, 3), true);
    driver.app.session.change(crate::engine::server::Change::SetMap(painted.clone().into()));
    driver.app.lab.draft.follow(driver.app.session.options());
    let (mut sweep, folder) = (driver.app.lab.draft.sweep(read_literally).unwrap(), driver.file("sweep"));
    assert_eq!(sweep.setups(None)[0].given["map"], "bridge");
    take_map_on_screen(&driver.app, &mut sweep, &folder).unwrap();
    assert_eq!(formats::load_map(&sweep.setups(None)[0].options().unwrap()).unwrap().map, painted);
}

#[test]
fn a_sweep_with_simulated_runs_is_counted_as_it_runs_and_ends() {
    let mut driver =
        with_sweep("repeats = 3\nwarmup = 0\nframes = 1\nplayers = 9\nsimulate = ['off', 'laptop']");
    assert!(driver.shows("4 runs"));
    driver.click("Run sweep");
    driver.until("the sweep", |driver| driver.shows("The sweep is done"));
}
