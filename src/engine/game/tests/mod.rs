mod autopilot;
mod people;

use super::*;
use crate::engine::config::{Physics, Range};
use crate::engine::world::{
    Bitmap, Cell, Direction, Entity, EntityId, Map, Point, QueryBuffer, Quest, Rect, Rng,
};
use std::convert::Infallible;
use std::sync::Arc;

const RULES: Rules = Rules {
    seed: 1,
    range: Range::Short,
    physics: Physics::On,
    always_write: false,
    workload: crate::engine::config::Workload::BOTS,
};

/// 200 units square, with a wall from x = 100 to 104 in the upper half.
fn stage(players: &[(i32, i32, u8)]) -> Game {
    let walls = Bitmap::from_fn(50, 50, |cell| cell.x == 25 && cell.y < 25);
    let mut game = Game::empty(Arc::new(Map::new("", 4, walls)), RULES, Some(4));
    game.add_players(
        &players
            .iter()
            .map(|&(x, y, life)| Newcomer { at: Point::new(x, y), life: Some(life) })
            .collect::<Vec<_>>(),
    )
    .unwrap();
    game
}

/// Player 0 acts.
fn act(game: &Game, heading: Direction, stride: u8, kind: ActionKind) -> Outcome {
    let request = Request {
        player: Entity::new(EntityId(0), game.places()[0]),
        heading,
        aside: Direction::Down,
        stride,
        kind,
        draw: 0,
    };
    let Ok(outcome) = game.rules().perform::<true, _>(
        game.world(),
        &request,
        &mut Direct { world: game.world(), buffers: &mut Default::default() },
    );
    outcome
}

fn amounts(game: &Game) -> Vec<u8> {
    game.world().amounts().collect()
}

/// One frame on one thread, through any access.
fn run_frame(game: &mut Game, mut perform: impl FnMut(&Game, &Request) -> Outcome) {
    let mut view = ViewBuffers::default();
    let requests: Vec<Request> =
        (0..game.players().len() as u32).map(|id| game.next_action(EntityId(id), &mut view)).collect();
    let (outcomes, mut eaten): (Vec<Outcome>, _) =
        (requests.iter().map(|request| perform(game, request)).collect(), Vec::new());
    game.take_in(&outcomes, &[], &mut eaten);
    game.end_frame(&mut eaten);
}

fn run_frames(game: &mut Game, frames: u32) {
    let mut buffers = ActionBuffers::default();
    for _ in 0..frames {
        run_frame(game, |game, request| {
            game.rules()
                .perform::<true, _>(
                    game.world(),
                    request,
                    &mut Direct { world: game.world(), buffers: &mut buffers },
                )
                .unwrap()
        });
    }
}

#[test]
fn a_move_stops_at_the_first_player_wall_or_border() {
    let end = |players: &[_], heading| act(&stage(players), heading, 32, ActionKind::Nothing).player.at();
    assert_eq!(end(&[(10, 10, 50)], Direction::Right), Point::new(42, 10));
    assert_eq!(end(&[(10, 10, 50), (40, 10, 50), (30, 10, 50)], Direction::Right), Point::new(28, 10));
    assert_eq!(end(&[(80, 10, 50)], Direction::Right), Point::new(98, 10));
    assert_eq!(end(&[(10, 10, 50)], Direction::Up), Point::new(10, 0));
}

#[test]
fn without_physics_walls_stop_nothing() {
    let mut game = stage(&[(80, 10, 50)]);
    game.set_rules(Rules { physics: Physics::Off, ..RULES }).unwrap();
    assert_eq!(act(&game, Direction::Right, 32, ActionKind::Nothing).player.at(), Point::new(112, 10));
}

#[test]
fn a_fight_moves_one_life_from_the_weaker_to_the_stronger() {
    for (before, after) in [
        ([60, 40], [61, 39]),
        ([40, 60], [39, 61]),
        ([50, 50], [50, 50]),
        ([60, 1], [60, 1]),
        ([100, 40], [100, 40]),
    ] {
        let game = stage(&[(10, 10, before[0]), (24, 14, before[1])]);
        act(&game, Direction::Right, 8, ActionKind::Attack);
        assert_eq!(amounts(&game), after);
    }
}

#[test]
fn nothing_reaches_through_a_wall() {
    for kind in [ActionKind::Attack, ActionKind::Shoot] {
        let game = stage(&[(96, 10, 60), (104, 10, 40)]);
        act(&game, Direction::Right, 1, kind);
        assert_eq!(amounts(&game), [60, 40]);
    }
}

#[test]
fn a_long_action_turns_aside_when_stopped_and_then_shoots() {
    let game = stage(&[(90, 10, 60), (98, 90, 40)]);
    let outcome = act(&game, Direction::Right, 10, ActionKind::Shoot);
    assert_eq!((outcome.legs, outcome.player.at()), ([8, 10, 10], Point::new(98, 30)));
    assert_eq!(amounts(&game), [61, 39]);
}

#[test]
fn an_apple_that_is_eaten_up_grows_again_elsewhere() {
    let entities = [(Point::new(10, 10), 20), (Point::new(20, 14), 1)];
    let (mut game, mut eaten) =
        (Game::staged(stage(&[]).world().map.clone(), RULES, 4, &entities, 1), Vec::new());
    let outcome = act(&game, Direction::Right, 8, ActionKind::Eat);
    assert_eq!(amounts(&game), [21, 0]);
    game.take_in(&[outcome], &[], &mut eaten);
    game.end_frame(&mut eaten);
    assert!(game.places()[1] != Point::new(20, 14) && amounts(&game)[1] > 0);
    assert_eq!(game.validate(), Ok(()));
}

#[test]
fn hunger_takes_one_life_in_sixteen_frames_but_never_the_last() {
    let mut game = stage(&[(10, 10, 50), (180, 180, 2)]);
    (0..48).for_each(|_| game.end_frame(&mut Vec::new()));
    assert_eq!((amounts(&game), game.validate()), (vec![47, 1], Ok(())));
}

#[test]
fn bots_find_their_way_through_corridors_of_any_cell_size() {
    for (cell_size, lane) in [(1, 3), (2, 2), (3, 1), (4, 1), (16, 1)] {
        // A serpent of five corridors, with the quest at its far end.
        let is_wall = |x: u32, y: u32| y % 2 == 1 && x != if y % 4 == 1 { 11 } else { 0 };
        let mut map = Map::new(
            "",
            cell_size,
            Bitmap::from_fn(12 * lane, 9 * lane, |cell| is_wall(cell.x / lane, cell.y / lane)),
        );
        map.quests.push(Quest::lasting(Cell::new(11 * lane, 8 * lane), 1));
        for range in [Range::Short, Range::Long] {
            let mut game = Game::empty(Arc::new(map.clone()), Rules { range, ..RULES }, None);
            game.add_players(&[Newcomer { at: Point::new(0, 0), life: None }]).unwrap();
            let arrived = (0..300).any(|_| {
                run_frames(&mut game, 1);
                game.places()[0].steps_to(map.cell_rect(map.quests[0].at).min) < 3 * lane * cell_size / 2
            });
            assert!(arrived, "cell size {cell_size}, {range} range: stuck at {:?}", game.places()[0]);
        }
    }
}

#[test]
fn everyone_starts_in_the_largest_connected_area() {
    let map = Map::new("", 4, Bitmap::from_fn(30, 30, |cell| cell.x == 10));
    let mut game = Game::empty(Arc::new(map), RULES, None);
    game.set_counts(700, 400).unwrap();
    assert!(game.places().iter().all(|at| at.x >= 44) && game.validate().is_ok());
}

#[test]
fn a_player_caught_in_a_new_wall_steps_to_the_nearest_free_place() {
    let mut game = stage(&[(42, 150, 50)]);
    let mut map = Map::clone(&game.world().map);
    (0..50).for_each(|y| (10..14).for_each(|x| map.walls.set(Cell::new(x, y), true)));
    game.set_map(Arc::new(map), None).unwrap();
    assert_eq!(game.places(), [Point::new(38, 150)]);
}

#[test]
fn painting_an_orchard_cell_grows_an_apple_and_erasing_it_takes_it_away() {
    for (cell_size, cell) in (1..=5).flat_map(|size| [(size, Cell::new(5, 6)), (size, Cell::new(7, 3))]) {
        let bare = Arc::new(Map::new("", cell_size, Bitmap::new(20, 20)));
        let (mut game, mut planted) = (Game::empty(bare.clone(), RULES, None), Map::clone(&bare));
        planted.orchard.set(cell, true);
        game.set_map(Arc::new(planted), None).unwrap();
        assert!(matches!(game.places(), [at] if at.body().overlaps(bare.cell_rect(cell))));
        game.set_map(bare, None).unwrap();
        assert_eq!((game.apple_count(), game.validate()), (0, Ok(())), "cell size {cell_size}");
    }
}

/// Notes the boxes that are asked about, and shuffles and repeats what is found.
struct Spy<'a>(Direct<'a>, &'a mut Vec<Rect>, Vec<Entity>);

impl Access for Spy<'_> {
    type Conflict = Infallible;

    fn query(&mut self, area: Rect) -> Result<&[Entity], Infallible> {
        self.1.push(area);
        self.2 = self.0.query(area)?.repeat(2);
        self.2.sort_by_key(|thing| crate::engine::world::mix(thing.to_bits()));
        Ok(&self.2)
    }

    fn read(&mut self, thing: Entity) -> Result<u8, Infallible> {
        self.0.read(thing)
    }

    fn write(&mut self, thing: Entity, amount: u8) -> Result<(), Infallible> {
        self.0.write(thing, amount)
    }

    fn relocate(&mut self, thing: Entity, to: Point) -> Result<(), Infallible> {
        self.0.relocate(thing, to)
    }

    fn buffers(&mut self) -> &mut ActionBuffers {
        self.0.buffers()
    }
}

#[test]
fn actions_stay_in_their_area_of_interest_retrace_truly_and_ignore_list_order() {
    for range in [Range::Short, Range::Long] {
        let mut rng = Rng::new(3);
        let map = Arc::new(Map::new("", 3, Bitmap::from_fn(90, 70, |_| rng.percent(4))));
        let [mut spied, mut plain] =
            [(); 2].map(|()| Game::empty(map.clone(), Rules { range, ..RULES }, Some(5)));
        [&mut spied, &mut plain].into_iter().for_each(|game| game.set_counts(300, 150).unwrap());
        for _ in 0..30 {
            run_frame(&mut spied, |game, request| {
                let (mut asked, mut retraced, buffers) =
                    (Vec::new(), Vec::new(), &mut ActionBuffers::default());
                let Ok(outcome) = game.rules().perform::<true, _>(
                    game.world(),
                    request,
                    &mut Spy(Direct { world: game.world(), buffers }, &mut asked, Vec::new()),
                );
                let (area, reach) =
                    (game.rules().area_of_interest::<true>(request), game.rules().longest_reach());
                assert!(
                    asked.iter().all(|asked| area.intersection(asked.grown(2)) == asked.grown(2)),
                    "{request:?}"
                );
                assert_eq!(
                    area.intersection(
                        Rect::new(request.player.at().x, request.player.at().y, 0, 0).grown(reach)
                    ),
                    area
                );
                // A move that a wall stops at once asks about nothing beyond the player's own body.
                game.rules().retrace(game.world(), request, &outcome, |trace| {
                    retraced.extend(Some(trace.asked).filter(|asked| asked.area() > 4))
                });
                assert_eq!(retraced, asked);
                outcome
            });
        }
        run_frames(&mut plain, 30);
        assert_eq!(spied.hash(), plain.hash());
    }
}
