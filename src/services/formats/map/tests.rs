use super::*;
use crate::engine::world::{Bitmap, Cell, Rng};
use base64::Engine;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::{Cursor, Write};

/// What the fixtures hold, in their several ways.
const ROOM: &str = "####\n#..#\n#.##\n";
const TEXT_FIXTURES: [&str; 8] = [
    "format-1.toml",
    "room.map",
    "room.txt",
    "room.yaml",
    "chunks.tmx",
    "chunks.tmj",
    "encodings.tmx",
    "encodings.tmj",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/maps").join(name)
}

fn layer(name: &str) -> Import {
    Import { layer: Some(name.into()), ..Import::default() }
}

fn read(path: &Path, import: &Import) -> Result<Map> {
    Ok(MapFile::open(path)?.load(import)?.map)
}

/// Reads `bytes` as a file of this name, beside the picture that the ROS fixture needs.
fn read_as(name: &str, bytes: impl AsRef<[u8]>, import: &Import) -> Result<Map> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(fixture("room.pgm"), folder.path().join("room.pgm")).unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name), import)
}

fn import_for(name: &str) -> Import {
    if name.starts_with("encodings") { layer("zlib") } else { Import::default() }
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected_line: Option<usize>, words: &str) {
    match read_as(name, bytes, &Import::default()) {
        Err(Error::File { path, line, cause }) => {
            assert!(path.ends_with(name) && cause.contains(words), "{cause}");
            assert_eq!(line, expected_line, "{cause}");
        }
        other => panic!("{other:?}"),
    }
}

fn tmx(size: u64, layers: &str) -> String {
    format!("<map width='{size}' height='{size}'>\n{layers}</map>")
}

fn tmx_layer(name: &str, tile: u32) -> String {
    format!("<layer name='{name}'><data encoding='csv'>{tile}</data></layer>")
}

#[test]
fn a_file_of_format_1_reads_in_full_and_is_written_back_unchanged() {
    let map = read(&fixture("format-1.toml"), &Import::default()).unwrap();
    let path = vec![Cell::new(7, 2), Cell::new(2, 2)];
    assert_eq!(
        map.quests,
        [Quest { end: Some(500), every: Some(800), path, ..Quest::lasting(Cell::new(7, 1), 2) }]
    );
    assert_eq!((&*map.name, map.cell_size, map.walls.count()), ("Two rooms", 8, 25));
    assert_eq!(map.orchard.cells().collect::<Vec<_>>(), [Cell::new(3, 1)]);
    assert_eq!(native::write(&map), read_text(&fixture("format-1.toml"), 1000).unwrap());
}

#[test]
fn every_format_gives_the_same_room() {
    for name in ["room.map", "room.txt", "room.yaml", "chunks.tmx", "chunks.tmj"] {
        assert_eq!(grid::write(&read(&fixture(name), &Import::default()).unwrap()), ROOM, "{name}");
    }
    for (name, count) in [("encodings.tmx", 6), ("encodings.tmj", 5)] {
        let file = MapFile::open(&fixture(name)).unwrap();
        assert_eq!(file.layers().len(), count);
        for wanted in file.layers().into_iter().chain(["packed/gzip", " ZSTD"]) {
            assert_eq!(grid::write(&file.load(&layer(wanted)).unwrap().map), ROOM, "{name}: {wanted}");
        }
    }
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for name in TEXT_FIXTURES {
        let (clean, import) = (read_text(&fixture(name), 10_000).unwrap(), import_for(name));
        let expected = read(&fixture(name), &import).unwrap();
        let untidy = [
            clean.replace('\n', "\r\n"),
            format!("\u{feff}{clean}"),
            clean.replace('\n', " \t\n"),
            format!("\n{}", clean.replace('\n', "\n\n")),
            clean.trim_end().to_owned(),
        ];
        for text in untidy {
            for file_name in [format!("Île aux {}", name.to_uppercase()), "no extension".into()] {
                let map = read_as(&file_name, &text, &import).unwrap();
                assert_eq!(Map { name: expected.name.clone(), ..map }, expected, "{text}");
            }
        }
    }
    let reordered = read_as(
        "a.map",
        format!("WIDTH 4\nType Octile\nHeight\t3\nMAP\n{}", ROOM.replace('#', "@")),
        &Import::default(),
    );
    assert_eq!(grid::write(&reordered.unwrap()), ROOM);
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    let header = "type octile\nheight 2\nwidth 2\nmap\n";
    assert_refused("a.map", format!("{header}..\n"), Some(5), "ends after 1 of its 2 rows");
    assert_refused("a.map", format!("{header}..\n.\n"), Some(6), "this row has 1 cells");
    assert_refused("a.map", format!("{header}..\n..\n..\n"), Some(7), "more rows");
    assert_refused("a.map", format!("{header}.\u{1b}.\n"), Some(5), "'\\u{1b}' in column 2");
    assert_refused("a.map", "type hex\n", Some(1), "`hex`");
    assert_refused("a.txt", "##\n\n###\n", Some(3), "this row has 3 cells");
    assert_refused("a.txt", " \n", None, "empty");
    assert_refused("a.doc", "Dear reader", None, "not a map");
    assert_refused("a.toml", "new = 1\nformat = 2\n", Some(2), "format 2 needs a newer SynQuake");
    assert_refused("a.toml", "players = 5", None, "not a SynQuake map");
    assert_refused("a.toml", "format = 1\nrows = [\n'..',\n'.',\n]", Some(4), "this row has 1 cells");
    assert_refused("a.toml", "format = 1\nrows = [\n'..',\n", Some(3), "]");
    assert_refused("a.toml", "format = 1\nrows = ['.']\nsize = 2", Some(3), "unknown field `size`");
    assert_refused("a.toml", "format = 1\nrows = ['.']\n[[quest]]\nx = 1\ny = 0", Some(3), "outside the map");
    assert_refused("a.tmx", "<map width='1' height='1'>\n<layer>", Some(2), "ends before");
    assert_refused("a.tmx", tmx(2, &tmx_layer("a", 1)), Some(2), "ends after 1 of its 4 tiles");
    assert_refused("a.tmx", "<map orientation='hexagonal' width='1' height='1'/>", Some(1), "`hexagonal`");
    assert_refused("a.tmx", "<map version='2.0' width='1' height='1'/>", Some(1), "newer");
    assert_refused("a.tmx", "<tileset/>", Some(1), "`tileset`");
    assert_refused("a.tmj", "{\"width\": 1,\n\"layers\": [", Some(2), "cut short");
    assert_refused("a.yaml", "free_thresh: 0.2\nimage: lost.pgm", Some(2), "lost.pgm: there is no such file");
    assert_refused("a.yaml", "image: room.pgm\nfree_thresh: lots", Some(2), "`lots`");
    assert_refused("a.yaml", "free_thresh:\nimage: room.pgm", Some(1), "not ``");
    assert_refused("a.yaml", "image: room.pgm\norigin: [1", Some(2), "flow sequence");
    for (unclear, cause) in [
        ("negate: [1]", "one plain value"),
        ("mode: *a", "one plain value"),
        ("free_thresh: 0.9", "another value on line 2"),
        ("image: other.pgm", "another value on line 1"),
    ] {
        assert_refused("a.yaml", format!("image: &a room.pgm\nfree_thresh: 0.2\n{unclear}"), Some(3), cause);
    }
    assert_refused("a.pgm", "P5 4 4 255 abc", None, "cut short");
    assert_refused("a.png", "not a picture", None, "not a PNG");
}

#[test]
fn a_refusal_of_tileds_json_names_the_line_of_its_key() {
    let clean = "{\n\"height\": 1,\n\"layers\": [{\n\"data\": [1],\n\"height\": 1, \"width\": 1,\n\"name\": \"a\",\n\
        \"type\": \"tilelayer\"}],\n\"orientation\": \"orthogonal\",\n\"version\": \"1.10\",\n\"width\": 1\n}";
    for (sound, broken, line, cause) in [
        ("[1]", "[1, 1]", 4, "more than its 1 tiles"),
        ("[1]", "\"?\"", 4, "base64"),
        ("\"data\"", "\"date\"", 6, "has no `data`"),
        ("1, \"width\": 1,", "1.0, \"width\": 1.5,", 5, "cannot be 1.5"),
        ("[1]", "[1.0, -1]", 4, "cannot be -1"),
        ("orthogonal", "hexagonal", 8, "`hexagonal`"),
        ("1.10", "2.0", 9, "newer"),
        ("1\n}", "5000\n}", 10, "each side"),
        ("\"height\": 1,\n", "\"height\": 5000,\n", 2, "each side"),
        ("\"version\"", "\"orientation\"", 9, "given twice"),
        ("tilelayer", "objectgroup", 10, "no tile layer"),
        ("layers", "tiles", 2, "has no `layers`"),
    ] {
        assert_refused("a.tmj", clean.replacen(sound, broken, 1), Some(line), cause);
    }
}

#[test]
fn a_huge_claim_or_a_small_file_that_unpacks_to_one_is_refused() {
    let side = "each side must be from 1 to 4096";
    assert_refused("a.map", "type octile\nheight 4000000000\nwidth 9\nmap\n", Some(2), side);
    assert_refused("a.txt", ".".repeat(4097), Some(1), side);
    assert_refused("a.pgm", "P5 5000 5000 255 ", None, side);
    assert_refused("a.tmx", tmx(1 << 40, ""), Some(1), side);
    let chunk = |x| format!("<chunk x='{x}' y='0' width='1' height='1'>1</chunk>");
    let far_apart =
        format!("<layer><data encoding='csv'>{}{}</data></layer>", chunk(i32::MIN), chunk(i32::MAX));
    assert_refused("a.tmx", format!("<map infinite='1'>{far_apart}</map>"), Some(1), side);
    let huge_layer = "<layer width='99999' height='99999'><data encoding='csv'/></layer>";
    assert_refused("a.tmx", tmx(1, huge_layer), Some(2), "larger than the map");
    assert_refused(
        "a.tmx",
        tmx(1, &("<group>".repeat(9999) + "</group>".repeat(9999).as_str())),
        Some(2),
        "nested",
    );
    assert_refused("a.tmx", "<!DOCTYPE map [<!ENTITY a 'b'>]><map/>", Some(1), "entities");
    assert_refused("a.toml", format!("format = 1\nrows = [{}]", "1,".repeat(600_000)), Some(2), "more than");
    assert_refused("a.tmj", format!("{{\n\"layers\": [{}", "{},".repeat(600_000)), Some(2), "more than");

    let mut bomb = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![0; 1 << 20]).unwrap();
    let bomb = base64::engine::general_purpose::STANDARD.encode(bomb.finish().unwrap());
    let bomb = format!("<layer><data encoding='base64' compression='zlib'>{bomb}</data></layer>");
    assert_refused("a.tmx", tmx(2, &bomb), Some(2), "more than its 4 tiles");
}

#[test]
fn the_walls_are_the_one_layer_named_like_them_or_the_layers_are_listed() {
    let walls = |layers: &[String], import: &Import| {
        read_as("a.tmx", tmx(1, &layers.concat()), import)
            .map(|map| map.walls.count())
            .map_err(|error| error.to_string())
    };
    let unnamed = Import::default();
    assert_eq!(walls(&[tmx_layer("Wallpaper", 0), tmx_layer("outer_WALLS", 1)], &unnamed), Ok(1));
    assert_eq!(walls(&[tmx_layer("Walls", 0), tmx_layer("Collisions", 1)], &unnamed), Ok(1));
    let twins = [tmx_layer("Walls", 0), tmx_layer("Walls", 1)];
    assert!(walls(&twins, &unnamed).unwrap_err().ends_with("holds the walls: `Walls`, `Walls (2)`"));
    assert!(walls(&twins, &layer("Roof")).unwrap_err().contains("no tile layer `Roof`"));
    assert_eq!(walls(&twins, &layer("Walls (2)")), Ok(1));
}

fn encoded(picture: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn dark_is_wall_by_the_threshold_and_transparent_is_floor_either_way() {
    let pixels =
        image::GrayAlphaImage::from_raw(5, 1, vec![0, 255, 100, 255, 200, 255, 0, 0, 255, 0]).unwrap();
    let png = encoded(pixels, image::ImageFormat::Png);
    let row = |threshold, invert| {
        grid::write(&read_as("a.png", &png, &Import { threshold, invert, ..Import::default() }).unwrap())
    };
    assert_eq!([row(None, false), row(Some(100), false), row(None, true)], ["##...\n", "#....\n", "..#..\n"]);
    for shallow_or_deep in ["P2 2 1 1 0 1\n", "P2 2 1 1000 400 600\n", "P1 2 1 1 0\n"] {
        let map = read_as("a.pgm", shallow_or_deep, &Import::default()).unwrap();
        assert_eq!(grid::write(&map), "#.\n", "{shallow_or_deep}");
    }
}

#[test]
fn a_ros_map_follows_its_negate_and_mode() {
    let rows = |settings: &str| {
        grid::write(&read_as("a.yaml", format!("image: room.pgm\n{settings}"), &Import::default()).unwrap())
    };
    assert_eq!(rows("free_thresh: 0.25\nmode: scale"), "####\n#..#\n#..#\n");
    assert_eq!(rows("free_thresh: 0.25\nnegate: true"), "....\n.##.\n.##.\n");
    assert_eq!(rows("free_thresh:  0.25\nmode: 'scale'"), rows("free_thresh: 0.25\nmode: scale"));
}

/// A file of every format that can be read.
fn samples() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let stripes = image::RgbImage::from_fn(16, 16, |x, _| image::Rgb([if x < 8 { 0 } else { 255 }; 3]));
    let pictures = ["a.png", "a.jpg", "a.bmp", "a.gif", "a.ppm"]
        .map(|name| (name, encoded(stripes.clone(), image::ImageFormat::from_path(name).unwrap())));
    pictures.into_iter().chain(TEXT_FIXTURES.map(|name| (name, std::fs::read(fixture(name)).unwrap())))
}

#[test]
fn no_cut_goes_unnoticed() {
    let mut rng = Rng::new(1);
    // A bare grid does not say how long it is, nor a YAML file how many digits its last number has.
    for (name, bytes) in samples().filter(|(name, _)| !["room.txt", "room.yaml"].contains(name)) {
        let whole = read_as(name, &bytes, &import_for(name)).unwrap();
        assert!(!name.starts_with("a.") || whole.walls.count() == 128, "{name}");
        for _ in 0..60 {
            let cut = read_as(name, &bytes[..rng.below(bytes.len() as u32) as usize], &import_for(name));
            assert!(cut.ok().is_none_or(|map| map.walls == whole.walls), "{name}");
        }
    }
}

#[test]
fn a_mutant_of_any_format_is_a_sound_map_or_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(fixture("room.pgm"), folder.path().join("room.pgm")).unwrap();
    for (name, bytes) in samples() {
        crate::fuzz::file(&folder.path().join(name), &bytes, 300, |path| {
            let file = MapFile::open(path).inspect_err(|error| {
                let is_of_all =
                    ["not a text file", "is empty"].iter().any(|it| error.to_string().contains(it));
                let has_line = matches!(error, Error::File { line: Some(_), .. });
                assert!(has_line || is_of_all || !name.contains(".tm"), "{error}");
            })?;
            let imports = file.layers().into_iter().map(layer).chain([import_for(name)]);
            imports
                .into_iter()
                .try_for_each(|import| file.load(&import).map(|loaded| loaded.map.check().unwrap()))
        });
    }
}

#[test]
fn a_mutant_of_a_quest_file_gives_sound_quests_or_is_refused() {
    let (file, map) = (tempfile::NamedTempFile::new().unwrap(), Map::new("", 4, Bitmap::new(9, 7)));
    for sample in ["0 0 0.25 0.5\n0 1 1 1\n2 0 0 0 # west\n", "phase;location;x;y\n0;0;36;2,5\n1;0;3;28"] {
        crate::fuzz::file(file.path(), sample.as_bytes(), 500, |path| {
            let quests = load_quests(path.to_str().unwrap(), &map, 10, &mut Vec::new());
            quests.map(|quests| Map { quests, ..map.clone() }.check().unwrap())
        });
    }
}

fn any_map() -> impl Strategy<Value = Map> {
    (1..140u32, 1..12u32, 2..20u32, "(?s).{0,12}", any::<u64>()).prop_map(
        |(width, height, cell_size, name, seed)| {
            let mut rng = Rng::new(seed);
            let mut map = Map::new(name, cell_size, Bitmap::from_fn(width, height, |_| rng.percent(40)));
            map.orchard = Bitmap::from_fn(width, height, |cell| !map.walls.get(cell) && rng.percent(10));
            for _ in 0..rng.below(4) {
                let start = u64::from(rng.below(3)) << 50;
                let end = rng.percent(60).then_some(start + 9);
                let (radius, every, waypoints) =
                    (rng.below(9), end.filter(|_| rng.percent(50)), rng.below(3));
                let mut cell = || Cell::new(rng.below(width), rng.below(height));
                map.quests.push(Quest {
                    at: cell(),
                    radius,
                    start,
                    end,
                    every,
                    path: (0..waypoints).map(|_| cell()).collect(),
                });
            }
            map
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_map_saved_and_opened_is_equal_but_for_the_losses_that_are_named(map in any_map()) {
        let folder = tempfile::tempdir().unwrap();
        for format in MapFormat::ALL.into_iter().filter(|format| format.is_writable()) {
            let path = folder.path().join("saved").with_extension(format.extensions()[0]);
            write_map(&path, &map).unwrap();
            let opened = read(&path, &Import::default()).unwrap();
            prop_assert_eq!(&opened.walls, &map.walls);
            prop_assert!(format != MapFormat::Native || opened == map);
            prop_assert_eq!(Map { name: map.name.clone(), ..opened } == map, format.losses(&map).is_none());
        }
    }
}

/// A map of 4 x 3 tiles of 16 x 8 pixels, in both of Tiled's syntaxes. A layer is its name, tiles and offset,
/// and all of them are in a group with the offset `group`.
fn tiled(
    orientation: &str,
    group: [i32; 2],
    layers: &[(&str, [u32; 12], [i32; 2])],
) -> [(tempfile::TempDir, MapFile); 2] {
    let xml = layers.iter().map(|(name, tiles, [x, y])| {
        let tiles = tiles.map(|tile| tile.to_string()).join(",");
        format!(
            "<layer name='{name}' offsetx='{x}' offsety='{y}'><data encoding='csv'>{tiles}</data></layer>"
        )
    });
    let xml = format!(
        "<map orientation='{orientation}' width='4' height='3' tilewidth='16' tileheight='8'>\
         <group offsetx='{}' offsety='{}'>{}</group></map>",
        group[0],
        group[1],
        xml.collect::<String>()
    );
    let layers = layers.iter().map(|(name, tiles, [x, y])| {
        serde_json::json!({ "type": "tilelayer", "name": name, "width": 4, "height": 3, "offsetx": x, "offsety": y, "data": tiles })
    });
    let json = serde_json::json!({
        "orientation": orientation, "width": 4, "height": 3, "tilewidth": 16, "tileheight": 8,
        "layers": [{ "type": "group", "offsetx": group[0], "offsety": group[1], "layers": layers.collect::<Vec<_>>() }],
    });
    [("a.tmx", xml), ("a.tmj", json.to_string())].map(|(name, text)| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let file = MapFile::open(&folder.path().join(name)).unwrap();
        (folder, file)
    })
}

const CORNER: [u32; 12] = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

#[test]
fn offsets_of_layers_and_groups_move_walls_to_the_nearest_cell() {
    for (orientation, group, layer, rows) in [
        ("orthogonal", [0, 0], [32, 8], "....\n..#.\n....\n"),
        ("orthogonal", [40, 0], [-17, 13], "....\n....\n.#..\n"),
        ("orthogonal", [7, 3], [0, 0], "#...\n....\n....\n"),
        ("isometric", [8, 4], [0, 8], "....\n..#.\n....\n"),
        ("orthogonal", [0, 0], [-16, 0], "....\n....\n....\n"),
    ] {
        for (_folder, file) in tiled(orientation, group, &[("Walls", CORNER, layer)]) {
            let loaded = file.load(&Import::default()).unwrap();
            assert_eq!(grid::write(&loaded.map), rows, "{orientation} {group:?} {layer:?}");
            assert_eq!(loaded.notes.iter().any(|note| note.contains("off the map")), !rows.contains('#'));
        }
    }
}

#[test]
fn a_negated_or_empty_layer_is_not_taken_unasked() {
    for (name, tiles, taken) in [
        ("Collision", CORNER, true),
        ("NorthWalls", CORNER, true),
        ("No collision", CORNER, false),
        ("nonSolid", CORNER, false),
        ("collision_off", CORNER, false),
        ("walls", [0; 12], false),
    ] {
        for (_folder, file) in tiled("", [0; 2], &[("Rocks", CORNER, [0; 2]), (name, tiles, [0; 2])]) {
            match file.load(&Import::default()) {
                Ok(loaded) => assert!(taken && loaded.notes[0].contains(name), "{name}"),
                Err(error) => assert!(!taken && error.to_string().contains("--layer"), "{name}"),
            }
        }
    }
}

#[test]
fn a_layer_of_ground_runs_only_once_its_wall_tiles_are_named() {
    let flipped = 0x8000_0002;
    for (_folder, file) in
        tiled("", [0; 2], &[("Ground", [1, 1, 1, 1, 1, 2, flipped, 1, 1, 1, 1, 7], [0; 2])])
    {
        let map = file.path.to_str().unwrap().to_owned();
        let with = |tiles: &str| Options {
            map: map.clone(),
            wall_tiles: (!tiles.is_empty()).then(|| tiles.parse().unwrap()),
            ..Options::default()
        };
        assert_eq!(read_map(&with("")).unwrap().tiles, [(1, 9), (2, 2), (7, 1)]);
        let refusal = load_map(&with("")).unwrap_err().to_string();
        assert!(refusal.contains("`Ground`") && refusal.contains("1 (75.0%)"), "{refusal}");
        assert_eq!(grid::write(&load_map(&with("2,5-9")).unwrap().map), "....\n.##.\n...#\n");
        assert!(load_map(&with("3")).unwrap_err().to_string().contains("none of the tiles 3"));
    }
}

#[test]
fn an_exported_json_map_names_a_picture_that_is_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tmj");
    write_map(&path, &BUILT_IN_MAPS[1].map()).unwrap();
    let written: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let tile = folder.path().join(written["tilesets"][0]["tiles"][0]["image"].as_str().unwrap());
    assert_eq!(MapFile::open(&tile).unwrap().format(), MapFormat::Png);
}

#[test]
fn ros_pixels_are_free_where_nav2_finds_them_free() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = [[0, 255], [0, 0], [10, 255], [255, 255], [255, 128], [204, 255]];
    let picture = folder.path().join("a.png");
    image::GrayAlphaImage::from_raw(6, 1, pixels.concat()).unwrap().save(&picture).unwrap();
    assert!(MapFile::open(&picture).unwrap().load(&Import::default()).unwrap().notes.is_empty());
    for (mode, row) in [("trinary", "###.#.\n"), ("scale", "###.#.\n"), ("raw", "..####\n")] {
        let yaml = folder.path().join("a.yaml");
        std::fs::write(&yaml, format!("image: a.png\nfree_thresh: 0.2\nmode: {mode}")).unwrap();
        assert_eq!(
            grid::write(&MapFile::open(&yaml).unwrap().load(&Import::default()).unwrap().map),
            row,
            "{mode}"
        );
    }
    assert!(MapFile::open(&picture).unwrap().load(&Import::default()).unwrap().notes[0].contains("a.yaml"));
}

#[test]
fn an_ldtk_project_is_pointed_to_its_tiled_export() {
    let fault = MapFormat::of_text(r#"{ "jsonVersion": "1.5.3", "levels": [] }"#, None).unwrap_err();
    assert!(fault.cause.contains("Tiled export"), "{fault:?}");
}
