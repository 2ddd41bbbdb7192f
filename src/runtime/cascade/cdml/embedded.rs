//! As much of Rust's own syntax as it takes to find where a block of it ends, and to indent it.

/// Up to the matching brace. Braces in Rust's comments, strings and characters do not count.
pub fn block_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let closes = |&(_, piece): &(usize, &str)| {
        depth = depth + usize::from(piece == "{") - usize::from(piece == "}");
        depth == 0
    };
    pieces(text).find(closes).map(|(at, _)| at + 1)
}

/// Whether a string runs over several lines.
pub fn has_long_string(code: &str) -> bool {
    pieces(code).any(|(_, piece)| piece.starts_with('"') && piece.contains('\n'))
}

/// Each comment, string and character literal whole, and every other letter alone, with where it starts.
/// They stop at one that never ends.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let piece_at = |at: usize| {
        let rest = &text[at..];
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n')?,
            [b'/', b'*', ..] => nested_comment_length(rest.as_bytes())?,
            [b'"', ..] => string_length(text, at)?,
            [b'\'', b'\\', _, after @ ..] => 4 + after.iter().position(|&byte| byte == b'\'')?,
            // A lifetime has no second quote.
            [b'\'', ..] => rest.char_indices().nth(2).filter(|it| it.1 == '\'').map_or(1, |it| it.0 + 1),
            _ => rest.chars().next()?.len_utf8(),
        };
        Some((at, &rest[..length]))
    };
    std::iter::successors(piece_at(0), move |&(at, piece)| piece_at(at + piece.len()))
}

fn nested_comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match bytes.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

/// Of the string whose quote is at `start`. It is raw if `r` and any number of `#` come before that.
fn string_length(text: &str, start: usize) -> Option<usize> {
    let prefix = text[..start].trim_end_matches('#');
    if prefix.ends_with('r') {
        let closing = format!("\"{}", &text[prefix.len()..start]);
        return Some(1 + text[start + 1..].find(&closing)? + closing.len());
    }
    let mut at = start + 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1 - start),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
