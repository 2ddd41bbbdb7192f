//! A scene's entities as JSON, with a line for each so that two dumps diff well.
//!
//! ```json
//! {"frames": 600, "entities": [
//! {"id": "#0.1", "name": "ball", "variables": {"position": [0.0, 1.5]},
//!  "aspects": [{"name": "physics", "kind": "physics", "state": "running"}]}]}
//! ```

use crate::error::Result;
use crate::services::formats::write_atomically_with;
use crate::services::scene::{AspectState, Runner, Value};
use serde_json::json;
use std::path::Path;

pub fn write(path: &Path, runner: &mut Runner) -> Result<()> {
    write_atomically_with(path, |out| {
        write!(out, r#"{{"frames":{},"entities":["#, runner.steps())?;
        for (index, entity) in runner.entities().into_iter().enumerate() {
            let aspects = runner.aspects_of(entity.id).into_iter().map(|aspect| {
                let state = match aspect.state {
                    AspectState::Running(_) => "running",
                    AspectState::Waiting => "waiting",
                    AspectState::Failed(_) => "failed",
                };
                json!({ "name": aspect.spec.name, "kind": aspect.spec.kind, "state": state })
            });
            let (aspects, variables): (Vec<_>, _) = (aspects.collect(), object(&runner.variables(entity.id)));
            let id = entity.id.to_string();
            let entity = json!({ "id": id, "name": entity.name, "variables": variables, "aspects": aspects });
            write!(out, "{}\n{entity}", if index == 0 { "" } else { "," })?;
        }
        writeln!(out, "]}}")
    })
}

fn object(fields: &[(String, Value)]) -> serde_json::Value {
    fields.iter().map(|(name, value)| (name.clone(), plain(value))).collect()
}

fn plain(value: &Value) -> serde_json::Value {
    match value {
        Value::Nothing => serde_json::Value::Null,
        Value::Bool(on) => json!(on),
        Value::Int(number) => json!(number),
        Value::Float(number) => json!(number),
        Value::Vector(parts) => json!(parts),
        Value::Entity(_) | Value::Text(_) => value.to_string().into(),
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Map(fields) => object(fields),
    }
}
