//! The files that a host lets its nodes read.

use crate::services::scene::{Asset, Assets, Registry};
use std::path::Path;
use std::sync::Arc;

/// A scene's folder may hold anything, even a server's key. Nodes get only the types that some kind loads.
pub struct Served {
    assets: Arc<dyn Assets>,
    file_types: Vec<&'static str>,
}

impl Served {
    pub fn new(assets: Arc<dyn Assets>, registry: &Registry) -> Self {
        Self {
            assets,
            file_types: registry.kinds().iter().flat_map(|kind| kind.file_types).copied().collect(),
        }
    }

    fn serves(&self, path: &str) -> bool {
        let extension = Path::new(path).extension().unwrap_or_default();
        self.file_types.iter().any(|served| extension.eq_ignore_ascii_case(served))
    }
}

impl Assets for Served {
    fn load(&self, request: &str) -> Result<Asset, String> {
        // A request may leave its extension out, so it is the file that was found which counts.
        let refusal =
            || format!("another node is served only files that end in .{}", self.file_types.join(", ."));
        Some(self.assets.load(request)?).filter(|asset| self.serves(&asset.path)).ok_or_else(refusal)
    }

    fn list(&self, file_type: &str) -> Result<Vec<String>, String> {
        Ok(self.assets.list(file_type)?.into_iter().filter(|name| self.serves(name)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_reads_scripts_and_nothing_else_in_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for name in ["a.xml", "Ball.RHAI", "server-key.pem", "accounts.jsonl", "notes"] {
            std::fs::write(at(name), r#"<scene format="1"/>"#).unwrap();
        }
        let files = crate::services::scene::load(at("a.xml").to_str().unwrap()).unwrap().files;
        let served = Served::new(files.clone(), &Registry::built_in());
        assert!(served.load("Ball.RHAI").is_ok() && served.list("rhai").unwrap().len() == 1);
        for request in
            ["server-key.pem", "server-key", "accounts", "notes", at("accounts.jsonl").to_str().unwrap()]
        {
            assert!(files.load(request).is_ok() && served.load(request).is_err(), "{request}");
        }
        assert_eq!(served.list("pem"), Ok(Vec::new()));
    }
}
