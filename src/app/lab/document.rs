//! A report as headings, text, tables and charts, and its form as one self-contained HTML page.

use crate::services::picture::chart::Chart;
use crate::services::picture::escaped;

/// Follows every figure from a run with more threads than cores.
pub const CROWDED: &str = " †";
pub const CROWDED_NOTE: &str =
    "† More threads than cores: the threads took turns, so this says nothing of scaling.";

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Heading(String),
    Text(String),
    Warning(String),
    List(Vec<String>),
    Code(String),
    Table(Table),
    Charts(Vec<Chart>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    pub fn footnote(&self) -> Option<&'static str> {
        self.rows.iter().flatten().any(|cell| cell.contains(CROWDED)).then_some(CROWDED_NOTE)
    }

    /// In aligned columns, for a terminal.
    pub fn lines(&self) -> Vec<String> {
        let rows = || std::iter::once(&self.header).chain(&self.rows);
        let width = |column: usize| rows().filter_map(|row| Some(row.get(column)?.chars().count())).max();
        let widths: Vec<usize> = (0..self.header.len()).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let cells: Vec<_> =
                row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
            cells.join("  ").trim_end().to_owned()
        };
        rows().map(line).chain(self.footnote().map(String::from)).collect()
    }

    fn html(&self) -> String {
        let cell = |tag: &str, text: &String| {
            // A verdict is styled by its own words.
            let class = match text.as_str() {
                "reproduced" => " class=\"good\"",
                "not reproduced" => " class=\"bad\"",
                _ if text == "needs more cores" || text.starts_with("simulated: ") => " class=\"open\"",
                _ if tag == "td" && text.chars().count() < 26 => " class=\"short\"",
                _ => "",
            };
            format!("<{tag}{class}>{}</{tag}>", escaped(text))
        };
        let row = |tag, cells: &[String]| {
            format!("<tr>{}</tr>\n", cells.iter().map(|text| cell(tag, text)).collect::<String>())
        };
        format!(
            "<div class=\"wide\"><table>\n<thead>{}</thead>\n{}</table></div>\n{}",
            row("th", &self.header),
            self.rows.iter().map(|cells| row("td", cells)).collect::<String>(),
            self.footnote().map(|note| format!("<p class=\"note\">{note}</p>\n")).unwrap_or_default()
        )
    }
}

const STYLE: &str = "body{font:15px/1.5 Inter,system-ui,Helvetica,Arial,sans-serif;color:#1b212b;background:#fff;\
max-width:1000px;margin:2rem auto;padding:0 1rem}\
h1{font-size:1.7rem;line-height:1.2}h2{font-size:1.2rem;margin-top:2.2rem;break-after:avoid}\
p,ul{max-width:48rem;overflow-wrap:anywhere}.note{font-size:12.5px;color:#586274}\
.warning{border-left:4px solid #b07d00;background:#fdf6e3;padding:.5rem .8rem}\
pre{background:#f3f5f8;padding:.8rem;overflow:auto}.wide{overflow-x:auto;margin:1rem 0}\
table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;border-block:1.5px solid}\
th,td{text-align:left;vertical-align:top;padding:.3rem .6rem}th{border-bottom:1px solid;vertical-align:bottom}\
td{border-top:1px solid #e3e6eb}tr,svg{break-inside:avoid}.short,.good,.bad,.open{white-space:nowrap}\
.good,.bad{font-weight:600}.good{color:#00735a}.bad{color:#c22a22}.open{color:#586274}\
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(340px,100%),1fr));gap:1rem;align-items:start}\
svg{width:100%;height:auto}@media print{body{margin:0;font-size:12px}table{font-size:10px}}";

impl Document {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    pub fn warning(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Warning(text.into()));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl ToString>) {
        self.blocks.push(Block::List(items.into_iter().map(|item| item.to_string()).collect()));
    }

    pub fn code(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Code(text.into()));
    }

    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// What has no point to show is left out.
    pub fn charts(&mut self, mut charts: Vec<Chart>) {
        charts.iter_mut().for_each(|chart| chart.series.retain(|series| !series.points.is_empty()));
        charts.retain(|chart| !chart.series.is_empty());
        self.blocks.push(Block::Charts(charts));
    }

    /// All of `other` but its title.
    pub fn append(&mut self, other: &Self) {
        self.blocks.extend_from_slice(&other.blocks);
    }

    pub fn all_charts(&self) -> impl Iterator<Item = &Chart> {
        self.blocks.iter().flat_map(|block| if let Block::Charts(charts) = block { &charts[..] } else { &[] })
    }

    pub fn html(&self) -> String {
        let title = escaped(&self.title);
        format!(
            "<!DOCTYPE html>\n<html lang=\"en-GB\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{title}</title>\n\
             <style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{}</body>\n</html>\n",
            self.blocks.iter().map(Block::html).collect::<String>()
        )
    }
}

impl Block {
    fn html(&self) -> String {
        match self {
            Self::Heading(text) => format!("<h2>{}</h2>\n", escaped(text)),
            Self::Text(text) => format!("<p>{}</p>\n", escaped(text)),
            Self::Warning(text) => format!("<p class=\"warning\">{}</p>\n", escaped(text)),
            Self::List(items) => {
                let items: String =
                    items.iter().map(|item| format!("<li>{}</li>\n", escaped(item))).collect();
                format!("<ul>\n{items}</ul>\n")
            }
            Self::Code(text) => {
                format!("<pre>{}</pre>\n", text.lines().map(escaped).collect::<Vec<_>>().join("\n"))
            }
            Self::Table(table) => table.html(),
            Self::Charts(charts) => {
                format!(
                    "<div class=\"charts\">\n{}</div>\n",
                    charts.iter().map(Chart::svg).collect::<String>()
                )
            }
        }
    }
}
