//! The task graph for `dot`, with the paper's arrows: hollow for dataflow and thin for an order.

use super::model::{Model, Part};

pub fn draw(model: &Model, file: &str) -> String {
    let mut lines = vec![
        format!("digraph \"{}\" {{", file.replace('\\', "\\\\").replace('"', "\\\"")),
        "    graph [newrank=true, fontname=Helvetica, fontsize=11, labeljust=l, style=\"rounded,dashed\", color=gray50];".into(),
        "    node [fontname=Helvetica, fontsize=10, shape=box, margin=\"0.15,0.08\"];".into(),
        "    edge [fontname=Helvetica, fontsize=10];".into(),
    ];
    let parts = (0..model.tasks.len()).map(Part::Task).chain((0..model.composed.len()).map(Part::Composed));
    for part in parts.filter(|part| !model.composed.iter().any(|whole| whole.parts.contains(part))) {
        draw_part(model, part, 1, &mut lines);
    }
    let ends = |from: usize, to: usize| {
        format!("    \"{}\" -> \"{}\"", model.tasks[from].name, model.tasks[to].name)
    };
    lines.extend(model.flows.iter().map(|flow| {
        let channel = &model.tasks[flow.from].channels[flow.channel];
        let label = format!("  {}: {}", channel.name, model.type_name(channel.kind));
        format!(
            "{} [label=\"{label}\", color=\"black:invis:black\", arrowhead=empty, arrowsize=1.3];",
            ends(flow.from, flow.to)
        )
    }));
    lines.extend(model.orders.iter().map(|order| {
        format!(
            "{} [label=\"  {}\", arrowhead=vee];",
            ends(order.first, order.then),
            model.state[order.data].name
        )
    }));
    lines.join("\n") + "\n}\n"
}

/// A task that runs as many instances is drawn as a stack.
fn draw_part(model: &Model, part: Part, depth: usize, lines: &mut Vec<String>) {
    let indent = "    ".repeat(depth);
    match part {
        Part::Task(index) => {
            let task = &model.tasks[index];
            let over = task.element.iter().map(|it| format!("{} as {}", model.state[it.list].name, it.name));
            let details = over
                .chain(task.filter.as_ref().map(|_| "filtered".into()))
                .chain(model.constraints_of(index));
            let details: String = details.map(|line| format!("{line}<br align=\"left\"/>")).collect();
            let shape = if task.kind.is_parallel() { ", shape=box3d" } else { "" };
            let (kind, name) = (task.kind.word(), &task.name);
            lines.push(format!(
                "{indent}\"{name}\" [label=<<b>{kind} {name}</b><br align=\"left\"/>{details}>{shape}];"
            ));
        }
        Part::Composed(index) => {
            let composed = &model.composed[index];
            lines.push(format!("{indent}subgraph \"cluster {}\" {{", composed.name));
            lines.push(format!("{indent}    label=\"{}\";", composed.name));
            composed.parts.iter().for_each(|&part| draw_part(model, part, depth + 1, lines));
            lines.push(format!("{indent}}}"));
        }
    }
}
