// Translated from tour.cdml by `synquake cdml translate`. Edit that file, not this one.

use synquake::cascade;

pub const FULL: i32 = 10 * (2 + 3);
pub const ORIGIN: Pair = Pair { low: 0, high: -FULL };

pub type Journal = std::collections::BTreeMap<i32, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair {
    pub low: i32,
    pub high: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub value: i32,
    pub is_odd: bool,
    pub neighbour: i32,
    pub mark: i32,
    pub range: Pair,
}

pub fn shifted(mut value: i32, offset: i32) -> i32 {
    value += offset;
    value
}

pub fn largest(values: &[i32], offset: i32) -> i32 {
    let mut best: i32 = -1;
    for value in values.iter().copied() {
        if value <= best {
            continue;
        }
        best = i32::max(best, value);
    }
    if (values.len() as i32) < 1 {
        return shifted(0, offset) * 0;
    } else {
        return best;
    }
}

pub fn has_thirty_two_bits() -> bool {
    ((0.29_f32 * 100.0_f32) as i32) == 29 && 16777216.0_f32 + 1.0_f32 == 16777216.0_f32
}

pub fn second_or(values: &[i32], otherwise: i32) -> i32 {
    if (values.len() as i32) > 1 {
        return values[1];
    } else {
        return otherwise;
    }
}

pub fn keeps_its_literals() -> bool {
    let mut kept: bool = Default::default();
    {
        fn embedded(kept: &mut bool) {
            let (letters, lines) = (['é','{'], "\"
\"");
        *kept = letters.len() == 2 && lines.len() == 3;
        }
        embedded(&mut kept);
    }
    kept
}

/// The task `begin`.
/// - `modifies: order, offset, total`
pub fn begin(order: &mut Vec<i32>, offset: &mut i32, total: &mut i32) {
    order.clear();
    *total = 0;
    *offset += 1;
}

/// Whether `odd` runs for this one.
pub fn odd_filter(cell: &Cell) -> bool {
    cell.is_odd
}

/// The iterator `odd`.
/// - `modifies: cell.value`
pub fn odd(cell: &mut Cell) {
    cell.value = 3 * cell.value + 1;
}

/// Whether `even` runs for this one.
pub fn even_filter(cell: &Cell) -> bool {
    cell.is_odd == false
}

/// The iterator `even`.
/// - `modifies: cell.value`
pub fn even(cell: &mut Cell) {
    cell.value /= 2;
}

/// The iterator `spread`.
/// - `views: cells.value, offset`
/// - `modifies: cell.{value, isOdd}`
/// - `sends: marks => mark`
/// - `sends: numbers => list`
/// - `sends: numbers => double`
/// - `sends: pairs => widen`
pub fn spread(
    cell: &mut Cell,
    position: usize,
    cells: &[Cell],
    offset: i32,
    mut numbers: impl FnMut(i32),
    mut pairs: impl FnMut(Pair),
    mut marks: impl FnMut(i32),
) {
    cell.value += cells[(((position as i32) + 1) % (cells.len() as i32)) as usize].value % 7;
    cell.is_odd = cell.value % 2 == 1;
    for turn in 0..(position as i32) % 3 {
        numbers(shifted(turn, offset));
    }
    pairs(Pair { low: -cell.value, high: cell.value });
    if cell.is_odd {
        marks(1);
        return;
    }
    marks(if cell.value > FULL { 2 } else { 3 });
}

/// Whether `mark` runs for this one.
pub fn mark_filter(item: i32, _cell: &Cell) -> bool {
    item != 3
}

/// The consumer `mark`.
/// - `modifies: cell.mark`
pub fn mark(item: i32, cell: &mut Cell) {
    cell.mark = item * cell.value;
}

/// The consumer `double`.
/// - `sends: doubled => list`
pub fn double(number: i32, mut doubled: impl FnMut(i32)) {
    {
        fn embedded(number: i32, mut doubled: impl FnMut(i32)) {
            let brace = '}'; // {
            doubled(number * 2 + i32::from(brace != '\u{7d}') + r#""}"#.len() as i32 - 2);
        }
        embedded(number, &mut doubled);
    }
}

/// Whether `list` runs for this one.
pub fn list_filter(_number: i32, total: i32) -> bool {
    total >= 0
}

/// The collector `list`.
/// - `modifies: order, total`
pub fn list(number: i32, order: &mut Vec<i32>, total: &mut i32) {
    order.push(number);
    *total += number;
}

/// The collector `widen`.
/// - `modifies: bounds`
pub fn widen(pair: Pair, bounds: &mut Pair) {
    if pair != ORIGIN && !((Pair { low: 0, high: 0 }) == pair) {
        *bounds = Pair { low: i32::min(bounds.low, pair.low), high: i32::max(bounds.high, i32::abs(pair.high)) };
    }
}

/// The sequence `chain`.
/// - `views: cells.neighbour`
/// - `modifies: cell.{neighbour, range}, type`
pub fn chain(cell: &mut Cell, position: usize, cells: &[Cell], type_: &mut i32) {
    *type_ = (*type_ + cell.mark) % 1000;
    cell.range.low = *type_;
    cell.neighbour = cells[i32::max((position as i32) - 1, 0) as usize].neighbour + 1;
}

/// The task `finish`.
/// - `views: order, offset, total`
/// - `modifies: index, root, journal`
pub fn finish(
    order: &[i32],
    index: &mut Vec<i32>,
    offset: i32,
    total: i32,
    root: &mut f32,
    journal: &mut Journal,
) {
    let mut steps: i32 = Default::default();
    loop {
        steps += 1;
        if steps * steps > total {
            break;
        } else if steps < 0 {
            return;
        }
    }
    index.push(largest(order, offset));
    let at = ((index.len() as i32) - 1) as usize;
    index[at] += index[0] - index[0];
    *root = f32::sqrt(total as f32) + 0.5_f32;
    {
        fn embedded(total: i32, journal: &mut Journal, steps: &mut i32) {
            journal.insert(total, format!("{steps}"));
            *steps = 0;
        }
        embedded(total, journal, &mut steps);
    }
    index.push((*root as i32) + steps);
}

/// All that the transformations view and modify.
pub struct State {
    pub cells: Vec<Cell>,
    pub order: Vec<i32>,
    pub index: Vec<i32>,
    pub offset: i32,
    pub total: i32,
    pub type_: i32,
    pub root: f32,
    pub bounds: Pair,
    pub journal: Journal,
}

impl State {
    /// What the graph runs on: `graph.run(&pool, &state.lend())`.
    pub fn lend(&mut self) -> Shared<'_> {
        Shared {
            cells: (&mut self.cells).into(),
            order: (&mut self.order).into(),
            index: (&mut self.index).into(),
            offset: (&mut self.offset).into(),
            total: (&mut self.total).into(),
            type_: (&mut self.type_).into(),
            root: (&mut self.root).into(),
            bounds: (&mut self.bounds).into(),
            journal: (&mut self.journal).into(),
        }
    }
}

/// The state, while it is lent to a run.
pub struct Shared<'a> {
    cells: std::sync::RwLock<&'a mut Vec<Cell>>,
    order: std::sync::RwLock<&'a mut Vec<i32>>,
    index: std::sync::RwLock<&'a mut Vec<i32>>,
    offset: std::sync::RwLock<&'a mut i32>,
    total: std::sync::RwLock<&'a mut i32>,
    type_: std::sync::RwLock<&'a mut i32>,
    root: std::sync::RwLock<&'a mut f32>,
    bounds: std::sync::RwLock<&'a mut Pair>,
    journal: std::sync::RwLock<&'a mut Journal>,
}

// The constraints keep the tasks apart, so a lock is waited for only while changes to some fields
// of a list are made beside a task that views others.
impl Shared<'_> {
    fn view<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockReadGuard<'_, T> {
        lock.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// It never queues: that would block a receiver that runs inside a send by one who is viewing.
    fn modify<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockWriteGuard<'_, T> {
        loop {
            match lock.try_write() {
                Ok(guard) => return guard,
                Err(std::sync::TryLockError::Poisoned(error)) => return error.into_inner(),
                Err(std::sync::TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
    }
}

/// Names the graph's context, whatever the lifetime of a run's borrow.
pub struct Program {
    _unsized: [()],
}

impl cascade::Context for Program {
    type Data<'a> = Shared<'a>;
}

impl Program {
    /// Build it once. Each run of it runs every transformation once.
    pub fn graph() -> cascade::Graph<Self> {
        let mut builder = cascade::Builder::<Self>::new();
        let odd_changes = builder.channel::<(usize, Cell)>("changes", 16);
        let even_changes = builder.channel::<(usize, Cell)>("changes", 16);
        let spread_changes = builder.channel::<(usize, Cell)>("changes", 16);
        let mark_inbox = builder.channel::<(usize, Cell, i32)>("marks", 16);
        let mark_changes = builder.channel::<(usize, Cell)>("changes", 16);
        let double_inbox = builder.channel::<i32>("numbers", 16);
        let list_inbox = builder.channel::<i32>("numbers", 16);
        let widen_inbox = builder.channel::<Pair>("pairs", 16);
        let chain_changes = builder.channel::<(usize, Cell)>("changes", 16);

        let begin_task = builder
            .task("begin")
            .run(move |shared, _| {
                let mut order = Shared::modify(&shared.order);
                let mut offset = Shared::modify(&shared.offset);
                let mut total = Shared::modify(&shared.total);
                begin(&mut order, &mut offset, &mut total);
            });

        let odd_task = builder
            .task("odd")
            .sends(odd_changes)
            .for_each_batch(|shared| Shared::view(&shared.cells).len(), move |shared, batch, instance| {
                let cells = Shared::view(&shared.cells);
                for index_ in batch {
                    let mut cell = cells[index_];
                    if !odd_filter(&cell) {
                        continue;
                    }
                    odd(&mut cell);
                    instance.send(odd_changes, (index_, cell));
                }
            });
        let odd_commit = builder
            .task("odd (commit)")
            .after(odd_task)
            .instances(1)
            .receive_batch(odd_changes, |shared, batch, _| {
                let mut cells = Shared::modify(&shared.cells);
                for (index_, cell) in batch {
                    cells[index_].value = cell.value;
                }
            });

        let even_task = builder
            .task("even")
            .sends(even_changes)
            .for_each_batch(|shared| Shared::view(&shared.cells).len(), move |shared, batch, instance| {
                let cells = Shared::view(&shared.cells);
                for index_ in batch {
                    let mut cell = cells[index_];
                    if !even_filter(&cell) {
                        continue;
                    }
                    even(&mut cell);
                    instance.send(even_changes, (index_, cell));
                }
            });
        let even_commit = builder
            .task("even (commit)")
            .after(even_task)
            .instances(1)
            .receive_batch(even_changes, |shared, batch, _| {
                let mut cells = Shared::modify(&shared.cells);
                for (index_, cell) in batch {
                    cells[index_].value = cell.value;
                }
            });

        let spread_task = builder
            .task("spread")
            .after(begin_task)
            .after(even_commit)
            .after(odd_commit)
            .sends(double_inbox)
            .sends(list_inbox)
            .sends(mark_inbox)
            .sends(spread_changes)
            .sends(widen_inbox)
            .for_each_batch(|shared| Shared::view(&shared.cells).len(), move |shared, batch, instance| {
                let cells = Shared::view(&shared.cells);
                let offset = **Shared::view(&shared.offset);
                let instance = std::cell::RefCell::new(instance);
                for index_ in batch {
                    let mut cell = cells[index_];
                    let mut marks = None;
                    spread(
                        &mut cell,
                        index_,
                        &cells,
                        offset,
                        |sent| { instance.borrow_mut().send(list_inbox, sent); instance.borrow_mut().send(double_inbox, sent); },
                        |sent| instance.borrow_mut().send(widen_inbox, sent),
                        |sent| marks = Some(sent),
                    );
                    if let Some(sent) = marks {
                        instance.borrow_mut().send(mark_inbox, (index_, cell, sent));
                    }
                    instance.borrow_mut().send(spread_changes, (index_, cell));
                }
            });
        let spread_commit = builder
            .task("spread (commit)")
            .after(spread_task)
            .instances(1)
            .receive_batch(spread_changes, |shared, batch, _| {
                let mut cells = Shared::modify(&shared.cells);
                for (index_, cell) in batch {
                    cells[index_].value = cell.value;
                    cells[index_].is_odd = cell.is_odd;
                }
            });

        let mark_task = builder
            .task("mark")
            .sends(mark_changes)
            .receive_batch(mark_inbox, move |_, batch, instance| {
                for (index_, mut cell, item) in batch {
                    if !mark_filter(item, &cell) {
                        continue;
                    }
                    mark(item, &mut cell);
                    instance.send(mark_changes, (index_, cell));
                }
            });
        let mark_commit = builder
            .task("mark (commit)")
            .after(mark_task)
            .after(spread_commit)
            .instances(1)
            .receive_batch(mark_changes, |shared, batch, _| {
                let mut cells = Shared::modify(&shared.cells);
                for (index_, cell) in batch {
                    cells[index_].mark = cell.mark;
                }
            });

        let double_task = builder
            .task("double")
            .sends(list_inbox)
            .receive_batch(double_inbox, move |_, batch, instance| {
                for number in batch {
                    double(number, |sent| instance.send(list_inbox, sent));
                }
            });

        let list_task = builder
            .task("list")
            .after(begin_task)
            .after(double_task)
            .after(spread_commit)
            .in_order()
            .receive_batch(list_inbox, move |shared, batch, _| {
                let mut order = Shared::modify(&shared.order);
                let mut total = Shared::modify(&shared.total);
                for number in batch {
                    if !list_filter(number, **total) {
                        continue;
                    }
                    list(number, &mut order, &mut total);
                }
            });

        builder
            .task("widen")
            .after(spread_commit)
            .in_order()
            .receive_batch(widen_inbox, move |shared, batch, _| {
                let mut bounds = Shared::modify(&shared.bounds);
                for pair in batch {
                    widen(pair, &mut bounds);
                }
            });

        let chain_task = builder
            .task("chain")
            .after(mark_commit)
            .sends(chain_changes)
            .run(move |shared, instance| {
                let cells = Shared::view(&shared.cells);
                let mut type_ = Shared::modify(&shared.type_);
                for index_ in 0..cells.len() {
                    let mut cell = cells[index_];
                    chain(&mut cell, index_, &cells, &mut type_);
                    instance.send(chain_changes, (index_, cell));
                }
            });
        builder
            .task("chain (commit)")
            .after(chain_task)
            .instances(1)
            .receive_batch(chain_changes, |shared, batch, _| {
                let mut cells = Shared::modify(&shared.cells);
                for (index_, cell) in batch {
                    cells[index_].neighbour = cell.neighbour;
                    cells[index_].range = cell.range;
                }
            });

        builder
            .task("finish")
            .after(list_task)
            .after(spread_commit)
            .run(move |shared, _| {
                let order = Shared::view(&shared.order);
                let mut index = Shared::modify(&shared.index);
                let offset = **Shared::view(&shared.offset);
                let total = **Shared::view(&shared.total);
                let mut root = Shared::modify(&shared.root);
                let mut journal = Shared::modify(&shared.journal);
                finish(&order, &mut index, offset, total, &mut root, &mut journal);
            });
        builder.build().expect("CDML has checked this graph")
    }
}
