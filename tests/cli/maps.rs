//! `synquake map`.

use crate::sandbox::{Sandbox, messages};
use serde_json::json;

/// A sealed cell in the top right corner, with a quest in it.
const POCKET: &str = "format = 1\nrows = ['...#.', '.#.##', '..a..']\n[[quest]]\nx = 4\ny = 0\n";

fn with_pocket() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pocket.toml", POCKET);
    sandbox
}

#[test]
fn info_counts_cells_and_points_out_what_cannot_be_reached() {
    let sandbox = with_pocket();
    let info = sandbox.report("map info pocket.toml");
    let found = ["width", "height", "wall_cells", "apple_cells", "sealed_cells", "quests"]
        .map(|key| info[key].clone());
    assert_eq!((json!(found), &info["unreachable_quests"]), (json!([5, 3, 4, 1, 1, 1]), &json!([1])));
    assert!(sandbox.done("map info pocket.toml").contains("quest 1 cannot be reached"));
    assert_eq!(sandbox.report("map info pocket.toml --quests one")["unreachable_quests"], json!([]));
}

#[test]
fn a_conversion_says_what_it_drops_and_a_refused_one_writes_nothing() {
    let sandbox = with_pocket();
    assert!(messages(&sandbox.call("map convert pocket.toml pocket.MAP")).contains("quests and apples"));
    assert_eq!(sandbox.text("pocket.MAP"), "type octile\nheight 3\nwidth 5\nmap\n...@.\n.@.@@\n.....\n");
    sandbox.refused("map convert pocket.toml out.doc", &["out.doc", ".toml"]);
    sandbox.refused("map convert papr out.toml", &["Did you mean `paper`"]);
    sandbox.refused("map generate out.toml --size 5000x3", &["4096"]);
    assert_eq!(sandbox.files(), ["pocket.MAP", "pocket.toml"]);
}

#[test]
fn paths_come_in_file_order_and_a_missing_one_fails_the_job() {
    let sandbox = with_pocket();
    sandbox.write("p.scen", "version 1\n0 p 5 3 0 0 2 2 4\n0 p 5 3 0 0 1 0 1\n");
    assert_eq!(sandbox.report("map path pocket.toml --scen p.scen")["lengths"], json!([4.0, 1.0]));
    let sealed = sandbox.call("map path pocket.toml --from 0,0 --to 4,0");
    assert_eq!((sealed.status.code(), &sealed.stdout[..]), (Some(1), &b"no path\n"[..]));
}

#[test]
fn a_generated_map_follows_its_seed_and_runs() {
    let sandbox = Sandbox::new();
    for (name, seed) in [("a", 5), ("b", 5), ("c", 6)] {
        let line = format!("map generate {name}.map --kind caves --size 90x60 --density 45 --seed {seed}");
        assert_eq!(sandbox.report(&line)["sealed_cells"], 0);
    }
    assert!(sandbox.text("a.map") == sandbox.text("b.map") && sandbox.text("a.map") != sandbox.text("c.map"));
    assert_eq!(sandbox.report("run a.map --quests one --players 50 --frames 5 --audit")["audit"]["ok"], true);
}
