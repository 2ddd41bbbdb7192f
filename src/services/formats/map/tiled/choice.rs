//! Which layer of a Tiled map holds the walls.

use super::Layers;
use crate::services::formats::fault::{Fault, Parsed, quoted};

/// A layer is named like walls if a word of its name is one of these, or its plural. Earlier groups win.
const WALL_WORDS: [&[&str]; 2] = [&["collision", "collider", "collide"], &["wall", "obstacle", "solid"]];
/// A name with one of these may mean the opposite.
const NEGATIONS: [&str; 9] = ["no", "non", "not", "none", "without", "off", "free", "disabled", "ignore"];

impl Layers {
    /// The place in the list of the layer that plainly holds the walls.
    pub fn obvious(&self) -> Option<usize> {
        let named_like = |stems: &[&str]| -> Vec<usize> {
            let is_like = |name| words(name).iter().any(|word| stems.contains(&word.trim_end_matches('s')));
            self.names().enumerate().filter(|(_, name)| is_like(name)).map(|(index, _)| index).collect()
        };
        let is_alone = self.layers.len() == 1;
        match WALL_WORDS.into_iter().map(named_like).find(|found| !found.is_empty()).as_deref() {
            Some(&[best]) => {
                let is_negated =
                    words(&self.layers[best].name).iter().any(|word| NEGATIONS.contains(&&**word));
                (!is_negated && (is_alone || !self.is_empty(best))).then_some(best)
            }
            _ => is_alone.then_some(0),
        }
    }

    /// A damaged layer is not empty, so that choosing it tells of the damage.
    fn is_empty(&self, index: usize) -> bool {
        let mut is_empty = true;
        self.for_each_tile(index, |_, _| is_empty = false).is_ok() && is_empty
    }

    pub(super) fn choose(&self, wanted: Option<&str>) -> Parsed<usize> {
        let found = match wanted {
            None => self.obvious(),
            Some(wanted) => {
                let loose = |name: &str| name.trim().to_lowercase();
                let exact = self.layers.iter().position(|layer| layer.name == wanted || layer.path == wanted);
                exact.or_else(|| self.names().position(|name| loose(name) == loose(wanted)))
            }
        };
        found.ok_or_else(|| {
            let names = self.names().map(quoted).collect::<Vec<_>>().join(", ");
            Fault::new(match wanted {
                None => format!("say with --layer which tile layer holds the walls: {names}"),
                Some(wanted) => format!("there is no tile layer {}. Choose from: {names}", quoted(wanted)),
            })
        })
    }
}

/// In lower case. A capital after a small letter starts a word, as in `NoCollision`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let runs = letters
        .chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    runs.map(|run| run.iter().collect::<String>().to_lowercase()).collect()
}
