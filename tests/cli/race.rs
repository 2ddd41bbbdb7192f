//! `synquake race`.

use crate::sandbox::Sandbox;

const WORLD: &str = "race --players 200 --threads 1 --frames 3";

#[test]
fn a_rival_differs_only_as_it_was_told_and_the_median_is_of_the_pairs() {
    let race =
        Sandbox::new().report(&format!("{WORLD} --rival Sync=precise,depth=3 --rival always_write=on"));
    let mut expected = race["config"].clone();
    (expected["sync"], expected["depth"], expected["always_write"]) =
        ("precise".into(), 3.into(), true.into());
    assert_eq!((&race["rival"], &race["config"]["sync"]), (&expected, &"stm".into()));
    assert_eq!((&race["frame"], &race["timed"]), (&3.into(), &"requests".into()));
    let mut ratios: Vec<f64> = serde_json::from_value(race["ratios"].clone()).unwrap();
    ratios.sort_by(f64::total_cmp);
    assert_eq!((ratios.len(), Some(ratios[59])), (120, race["ratio"]["median"].as_f64()));
}

#[test]
fn the_usual_rival_is_the_papers_other_strategy() {
    let printed = Sandbox::new().done(&format!("{WORLD} --sync locks"));
    assert!(printed.contains("Left        locks,") && printed.contains("Right       stm ("), "{printed}");
}

#[test]
fn a_rival_in_another_world_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, naming) in [
        ("--rival players=9", "`players`"),
        ("--rival precise", "NAME=VALUE"),
        ("--rival sync=lokcs", "`locks`"),
        ("--rival threads=65", "from 1 to 64"),
        ("--stats s.csv", "`synquake race`"),
        ("--players 0", "without players"),
    ] {
        sandbox.refused(&format!("{WORLD} {flags}"), &[naming]);
    }
}
