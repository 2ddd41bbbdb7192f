//! How CDML's names are spelt in Rust. The checker refuses two that would be spelt alike.

const RUST_KEYWORDS: [&str; 37] = [
    "abstract", "async", "await", "become", "box", "crate", "do", "dyn", "enum", "final", "fn", "gen",
    "impl", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "self",
    "static", "super", "trait", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "yield",
    "embedded",
];

/// Keywords of both languages, which `Where` or `IF` would otherwise turn into.
const SHARED_KEYWORDS: [&str; 15] = [
    "as", "break", "const", "continue", "else", "extern", "false", "for", "if", "in", "return", "struct",
    "true", "where", "while",
];

/// The types that a translation declares or needs.
pub const TAKEN_TYPES: [&str; 12] = [
    "Default", "FnMut", "None", "Option", "Program", "Result", "Self", "Shared", "Some", "State", "Vec", "Ok",
];

/// `AI.initiateHunt` becomes `ai_initiate_hunt`.
pub fn snake(name: &str) -> String {
    let (letters, mut spelt) = (name.as_bytes(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let begins_word =
            at > 0 && letter.is_ascii_uppercase() && (letters[at - 1].is_ascii_lowercase() || ends_acronym);
        let is_gap = !letter.is_ascii_alphanumeric();
        if (begins_word || is_gap) && !spelt.ends_with('_') {
            spelt.push('_');
        }
        spelt.extend((!is_gap).then_some(letter.to_ascii_lowercase() as char));
    }
    if RUST_KEYWORDS.contains(&&*spelt) || SHARED_KEYWORDS.contains(&&*spelt) {
        spelt.push('_');
    }
    spelt
}

pub fn upper(name: &str) -> String {
    snake(name).to_ascii_uppercase()
}
