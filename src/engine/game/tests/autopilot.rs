use super::*;

const KEY: PersonKey = PersonKey(1);

fn plan(game: &Game, goal: Goal) -> Result<Autopilot, &'static str> {
    game.flight(game.person(KEY).unwrap(), goal).plan()
}

fn place(game: &Game) -> Point {
    game.places()[game.person(KEY).unwrap().player.index()]
}

/// Gives the units walked.
fn fly(game: &mut Game, pilot: &mut Autopilot) -> u32 {
    let mut walked = 0;
    while let Some(order) = pilot.steer(place(game), 8) {
        let from = place(game);
        game.give_orders(&[(KEY, order)]);
        run_frames(game, 1);
        walked += from.steps_to(place(game));
    }
    walked
}

#[test]
fn it_takes_the_shortest_way_round_a_wall() {
    let mut game = stage(&[(90, 10, 50)]);
    game.let_pass(&[Passage::TakeOver(KEY, EntityId(0))]);
    let mut pilot = plan(&game, Goal::Place(Point::new(111, 21))).unwrap();
    // It plans over every second unit, which can cost a step there and back.
    let shortest = 90 + 21 + 79;
    assert!((shortest..=shortest + 2).contains(&fly(&mut game, &mut pilot)));
    assert_eq!(place(&game), Point::new(111, 21));
}

#[test]
fn it_says_why_there_is_no_way() {
    let mut game = stage(&[(90, 10, 50), (40, 40, 50)]);
    game.let_pass(&[Passage::TakeOver(KEY, EntityId(0)), Passage::TakeOver(PersonKey(2), EntityId(1))]);
    game.give_orders(&[(PersonKey(2), Order { heading: Direction::Up, stride: 0, intent: Intent::Deploy })]);
    run_frames(&mut game, 1);
    for (goal, cause) in [
        (Goal::Place(Point::new(-9, i32::MAX)), "off the map"),
        (Goal::Place(Point::new(i32::MIN, 0)), "off the map"),
        (Goal::Place(Point::new(101, 5)), "bar every way"),
        (Goal::Place(Point::new(36, 36)), "bar every way"),
        (Goal::Apple, "no apple"),
        (Goal::Quest, "no quest is on"),
        (Goal::Guard, "you have no guard"),
    ] {
        assert!(plan(&game, goal).err().is_some_and(|error| error.contains(cause)), "{goal:?}");
    }
}

#[test]
fn it_ends_wherever_a_change_of_the_world_puts_the_player() {
    let mut game = stage(&[(90, 10, 50)]);
    game.let_pass(&[Passage::TakeOver(KEY, EntityId(0))]);
    // In the wall, across the border, just beyond it and far away.
    let places = [0, 101, 199, 200, 205, 230, 5000];
    for at in places.into_iter().flat_map(|x| places.map(|y| Point::new(x, y))) {
        let mut pilot = plan(&game, Goal::Place(Point::new(111, 21))).unwrap();
        assert!(pilot.steer(place(&game), 8).is_some());
        assert!((0..200).any(|_| pilot.steer(at, 8).is_none()), "{at:?}");
    }
}

#[test]
fn it_gets_past_apples_and_players_on_maps_of_any_cell_size() {
    let mut flown = 0;
    for seed in 0..60 {
        let (mut rng, cell) = (Rng::new(seed), [1, 2, 3, 4, 7, 16][seed as usize % 6]);
        let walls = Bitmap::from_fn(160 / cell, 120 / cell, |_| rng.percent(if cell == 1 { 1 } else { 8 }));
        let mut game = Game::empty(Arc::new(Map::new("", cell, walls)), Rules { seed, ..RULES }, None);
        game.set_counts(20, 80).unwrap();
        game.let_pass(&[Passage::TakeOver(KEY, EntityId(0))]);
        let to = Point::new(rng.below(150) as i32, rng.below(110) as i32);
        let goal = if seed % 5 == 0 { Goal::Apple } else { Goal::Place(to) };
        let Ok(mut pilot) = plan(&game, goal) else { continue };
        let (planned, end) = (pilot.distance_left(place(&game)), pilot.way().last().unwrap());
        let walked = fly(&mut game, &mut pilot);
        assert!(place(&game).steps_to(end) <= 8, "seed {seed}: at {:?}, not {end:?}", place(&game));
        assert!(walked <= 2 * planned + 20, "seed {seed}: {walked} for {planned}");
        flown += 1;
    }
    assert!(flown > 40);
}

/// The stranger stands at `from`, and a guard on the square from (32, 32) to (48, 48).
fn beside_a_guard(map: Map, from: Point) -> Game {
    let mut game = Game::staged(Arc::new(map), RULES, 2, &[(from, 50), (Point::new(40, 40), 50)], 2);
    game.let_pass(&[Passage::TakeOver(KEY, EntityId(0)), Passage::TakeOver(PersonKey(2), EntityId(1))]);
    game.give_orders(&[(PersonKey(2), Order { heading: Direction::Up, stride: 0, intent: Intent::Deploy })]);
    run_frames(&mut game, 1);
    game
}

#[test]
fn it_flies_from_and_to_places_that_touch_a_guard_or_the_border_at_any_cell_size() {
    let sides = [(30, 35), (35, 30), (48, 35), (35, 48), (48, 48)].map(|(x, y)| Point::new(x, y));
    for cell in [1, 2, 3, 5, 7, 11, 13] {
        let map = Map::new("", cell, Bitmap::new(80 / cell, 80 / cell));
        let last = Point::new(map.bounds().max.x - 1, map.bounds().max.y - 1);
        for (from, to) in sides.into_iter().zip(sides.into_iter().skip(1).chain([last])) {
            let mut game = beside_a_guard(map.clone(), from);
            let mut pilot = plan(&game, Goal::Place(to)).unwrap_or_else(|cause| panic!("{cell}: {cause}"));
            fly(&mut game, &mut pilot);
            let at = place(&game);
            assert!(at.body().contains(to) && pilot.distance_left(at) == 0, "{cell}: {at:?}, not {to:?}");
        }
    }
}

#[test]
fn it_arrives_at_a_quest_whose_centre_is_under_a_wall_a_guard_or_a_crowd() {
    for (centre, wall, crowd) in [(20, 19..22, 0), (10, 0..0, 0), (20, 0..0, 6)] {
        let walls = Bitmap::from_fn(40, 40, |cell| wall.contains(&cell.x) && wall.contains(&cell.y));
        let quests = vec![Quest::lasting(Cell::new(centre, centre), 6)];
        let mut game = beside_a_guard(Map { quests, ..Map::new("", 4, walls) }, Point::new(150, 10));
        let centre = game.world().map.cell_rect(Cell::new(centre, centre)).centre();
        game.add_players(&vec![Newcomer { at: centre, life: None }; 4 * crowd * crowd]).unwrap();
        let seat = |id| Passage::TakeOver(PersonKey(100 + id), EntityId(id));
        game.let_pass(&(2..game.players().len() as u32).map(seat).collect::<Vec<_>>());
        let mut pilot = plan(&game, Goal::Quest).unwrap_or_else(|cause| panic!("{centre:?}: {cause}"));
        fly(&mut game, &mut pilot);
        let at = place(&game);
        assert!((at.x - centre.x).pow(2) + (at.y - centre.y).pow(2) <= 24 * 24, "{at:?}");
        assert_eq!(pilot.distance_left(at), 0, "{at:?}");
    }
}
