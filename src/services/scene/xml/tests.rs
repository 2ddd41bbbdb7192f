use super::*;
use crate::services::scene::rehearsal::scene_of;

const KEPT: &str = include_str!("../../../../tests/data/scene-1.xml");

fn read_bytes(bytes: impl Into<Vec<u8>>) -> Result<Description> {
    read(&Asset { path: "s.xml".into(), bytes: bytes.into() })
}

#[test]
fn a_file_of_format_1_reads_as_it_always_has() {
    let scene = read_bytes(KEPT).unwrap();
    assert_eq!((scene.name.as_str(), scene.step_seconds, scene.seed), ("Île & ball", 0.02, 7));
    assert_eq!(scene.variables, [("gravity".into(), Value::Vector([0.0, -9.81]))]);
    let values: Vec<String> =
        scene.entities[0].variables.iter().map(|(name, value)| format!("{name} {value}")).collect();
    assert_eq!(
        values,
        [
            "visible true",
            "lives -3",
            "radius 1.0",
            "shape circle",
            "friend #0.2",
            "route [1.0, 2.0; {wait: 5}]"
        ]
    );
    let origin = Some(Origin { file: "s.xml".into(), line: Some(17) });
    let script = AspectSpec { name: "jumper".into(), origin, ..AspectSpec::of(SCRIPT) };
    assert_eq!(
        scene.entities[0].aspects[1],
        script.with(FILE, Value::text("ball.rhai")).with("jump", Value::Float(4.5))
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", KEPT.replace('\n', "\r\n").replace("  ", "\t"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in [utf16, windows.into(), KEPT.trim_end().replace('"', "'").into()] {
        assert_eq!(read_bytes(form), read_bytes(KEPT));
    }
}

#[test]
fn a_slip_is_refused_with_its_line_and_its_cause() {
    let nested = format!(
        r#"<variable name="a" type="list">{}{}</variable>"#,
        r#"<item type="list">"#.repeat(99),
        "</item>".repeat(99)
    );
    let crowded: String = (0..9999).map(|number| format!(" a{number}=''")).collect();
    for (contents, cause) in [
        ("<entty/>", "Did you mean `entity`?"),
        (r#"<entity nmae="a"/>"#, "Did you mean `name`?"),
        ("<entity><entity/></entity>", "in `entity`, there is no element `entity`"),
        (r#"<script file="a">print(1)</script>"#, "`script` holds no text"),
        ("<aspect/>", "`aspect` needs the attribute `kind`"),
        (r#"<variable name="a" value="1"/>"#, "needs the attribute `type`"),
        (r#"<variable name="a" type="float" value="1,5"/>"#, "`1,5` is no float"),
        (r#"<variable name="a" type="float" value="NaN"/>"#, "`NaN` is no float"),
        (r#"<variable name="a" type="vector" value="1,5 2,5"/>"#, "is no vector"),
        (r#"<variable name="a" type="flaot" value="1"/>"#, "Did you mean `float`?"),
        (r#"<variable name="a" type="entity" value="b"/>"#, "no entity is named `b`"),
        (
            r#"<entity name="b"/><entity name="b"/><variable name="a" type="entity" value="b"/>"#,
            "several entities",
        ),
        (&r#"<variable name="a" type="int" value="1"/>"#.repeat(2), "`a` is given twice"),
        (&nested, "16 deep"),
        (&format!("<entity{crowded}/>"), "at most"),
        ("<entity></aspect>", "the XML is damaged"),
    ] {
        let refusal = read_bytes(scene_of(contents)).unwrap_err().to_string();
        assert!(refusal.starts_with("s.xml, line 2: ") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_file_that_is_no_scene_of_ours_is_refused() {
    let deep = scene_of(&format!("{}{}", "<entity>".repeat(100_000), "</entity>".repeat(100_000)));
    for (text, cause) in [
        ("", "the file is empty"),
        ("<map/>", "this is not a scene"),
        ("<scene/>", "format=\"1\""),
        (r#"<scene format="2" new="1"/>"#, "format 2 needs a newer SynQuake"),
        (r#"<scene format="1" rate="0"/>"#, "from 1 to 10000"),
        ("<scene format=\"1\">\n<entity>", "line 2: the file ends before"),
        (
            "\n<!DOCTYPE scene [<!ENTITY a \"aa\"><!ENTITY b \"&a;&a;\">]><scene name=\"&b;\"/>",
            "line 2: a scene has no DOCTYPE",
        ),
        (&deep, "no element `entity`"),
    ] {
        let refusal = read_bytes(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_mutant_is_read_or_refused_by_line() {
    crate::fuzz::bytes(KEPT.as_bytes(), 1500, |mutant| {
        let Err(error) = read_bytes(mutant) else { return true };
        let has_line =
            |line: &Option<usize>| line.is_some() || !mutant.contains(&b'<') || mutant.contains(&0);
        assert!(matches!(&error, Error::File { line, .. } if has_line(line)), "{error}");
        false
    });
}

/// Tries `SCENE_RATE` and `SCENE_TAG_ATTRIBUTES`.
#[test]
fn a_file_may_reach_a_limit_but_not_pass_it() {
    let with_rate = |rate: u64| read_bytes(format!(r#"<scene format="1" rate="{rate}"/>"#));
    assert!(with_rate(limits::SCENE_RATE).is_ok() && with_rate(limits::SCENE_RATE + 1).is_err());
    let with_signs =
        |count: usize| read_bytes(format!(r#"<scene format="1" name="{}"/>"#, "=".repeat(count - 2)));
    assert!(
        with_signs(limits::SCENE_TAG_ATTRIBUTES).is_ok()
            && with_signs(limits::SCENE_TAG_ATTRIBUTES + 1).is_err()
    );
}
