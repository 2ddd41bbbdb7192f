//! What the translator refuses, so that no file can make it slow or overflow its stack.

/// Bytes in a CDML program.
pub const SOURCE_BYTES: usize = 1 << 20;
/// Letters in a name or a number of CDML.
pub const NAME_LETTERS: usize = 64;
/// Blocks and expressions of CDML inside each other.
pub const NESTING: usize = 64;
/// Levels of a CDML expression's tree, which a long chain of operators also adds to.
pub const EXPRESSION_HEIGHT: usize = 100;
/// Fields of a CDML struct. Those that a body touches are kept as the bits of one word.
pub const FIELDS: usize = 60;
/// Transformations in a CDML program. Races are looked for between every two.
pub const TRANSFORMATIONS: usize = 256;
/// Declarations of all kinds in a CDML program.
pub const DECLARATIONS: usize = 2048;
/// State variables in a CDML program.
pub const STATE_VARIABLES: usize = 256;
/// Flows and stated orders in a CDML program: its `=>`, `<` and `>`.
pub const LINKS: usize = 1024;
/// Entries in one list of CDML, such as parameters, constraints or parts; and variables in sight at once.
pub const LIST_ENTRIES: usize = 256;
