use super::*;
use crate::engine::game::people::sight::SIGHT_ENTITIES;
use crate::engine::world::{MAX_GUARD, Square};
use crate::limits;
use Direction::{Down, Left, Right};

const KEYS: [PersonKey; 3] = [PersonKey(7), PersonKey(3), PersonKey(9)];

impl Game {
    /// Something for everyone to do, mostly to do with guards.
    pub fn random_orders(&self, rng: &mut Rng) -> Vec<(PersonKey, Order)> {
        let order = |rng: &mut Rng| Order {
            heading: Right.turned(rng.below(4)),
            stride: if rng.percent(60) { 0 } else { rng.below(256) as u8 },
            intent: if rng.percent(40) { Intent::Attack } else { Intent::ALL[rng.below(5) as usize] },
        };
        self.persons().iter().map(|person| (person.key, order(rng))).collect()
    }
}

/// Each player is the person with the key at its index.
fn peopled(players: &[(i32, i32, u8)]) -> Game {
    let mut game = stage(players);
    game.let_pass(
        &(0..players.len()).map(|id| Passage::TakeOver(KEYS[id], EntityId(id as u32))).collect::<Vec<_>>(),
    );
    game
}

/// One frame in which one person acts.
fn order(game: &mut Game, who: usize, heading: Direction, stride: u8, intent: Intent) {
    game.give_orders(&[(KEYS[who], Order { heading, stride, intent })]);
    run_frames(game, 1);
    assert_eq!(game.validate(), Ok(()));
}

fn stand(game: &mut Game, who: usize, intent: Intent) {
    order(game, who, Right, 0, intent);
}

fn strengths(game: &Game) -> Vec<u8> {
    game.guards().iter().map(|guard| guard.strength).collect()
}

fn seen_by(game: &Game, player: u32) -> Vec<Identity> {
    let mut sight = Sight::default();
    game.look(EntityId(player), &mut sight);
    sight.entities().iter().map(|seen| seen.identity).collect()
}

#[test]
fn a_person_stands_still_without_an_order_and_never_outruns_its_speed() {
    let mut game = peopled(&[(10, 150, 50)]);
    run_frames(&mut game, 3);
    assert_eq!(game.places()[0], Point::new(10, 150));
    order(&mut game, 0, Right, 255, Intent::Nothing);
    run_frames(&mut game, 1);
    assert_eq!(game.places()[0].x, 10 + i32::from(game.players()[0].speed));
}

#[test]
fn a_guard_is_paid_for_in_life_and_gives_it_back() {
    let mut game = peopled(&[(40, 40, 16)]);
    stand(&mut game, 0, Intent::Deploy);
    stand(&mut game, 0, Intent::Deploy);
    assert_eq!((amounts(&game), strengths(&game)), (vec![1], vec![15]));
    assert_eq!(game.guards_by_owner(), [(KEYS[0], 15)].into());
    stand(&mut game, 0, Intent::Retrieve);
    stand(&mut game, 0, Intent::Retrieve);
    assert_eq!((amounts(&game), strengths(&game)), (vec![16], vec![]));
}

/// Tries `GUARDS_EACH`.
#[test]
fn a_guard_has_a_greatest_strength_and_a_person_only_so_many() {
    let mut game = peopled(&[(40, 40, 100)]);
    (0..10).for_each(|_| stand(&mut game, 0, Intent::Deploy));
    assert_eq!(strengths(&game), [MAX_GUARD]);

    let mut game = peopled(&[(0, 110, 50)]);
    for step in 0..2 * limits::GUARDS_EACH {
        game.world().set_amount(EntityId(0), 50);
        game.give_orders(&[(KEYS[0], Order { heading: Right, stride: 0, intent: Intent::Deploy })]);
        run_frames(&mut game, 1);
        for _ in 0..2 {
            game.give_orders(&[(
                KEYS[0],
                Order { heading: [Right, Down][step / 10 % 2], stride: 8, intent: Intent::Nothing },
            )]);
            run_frames(&mut game, 1);
        }
    }
    assert_eq!(game.guards().len(), limits::GUARDS_EACH);
}

#[test]
fn a_guard_bars_others_from_every_side_but_not_its_owner() {
    for (side, from) in [(26, 40), (40, 26), (52, 40), (40, 52)].into_iter().enumerate() {
        let (mut game, heading) = (peopled(&[(34, 34, 50), (from.0, from.1, 50)]), Right.turned(side as u32));
        stand(&mut game, 0, Intent::Deploy);
        (0..2).for_each(|_| order(&mut game, 1, heading, 8, Intent::Nothing));
        assert_eq!(game.places()[1], Point::new(from.0, from.1).moved(heading, 4));
        order(&mut game, 0, Left, 8, Intent::Nothing);
        order(&mut game, 0, Right, 8, Intent::Nothing);
        assert_eq!(game.places()[0], Point::new(34, 34));
    }
}

#[test]
fn a_guard_hides_and_shelters_from_all_but_its_owner_until_it_is_destroyed() {
    // The owner and a weak guest are in the square, and a strong stranger is beside it.
    let mut game = peopled(&[(44, 40, 60), (40, 40, 5), (48, 44, 40)]);
    stand(&mut game, 0, Intent::Deploy);
    let guard = Identity::Guard(Square::at(Point::new(40, 40)).number());
    let [owner, guest, stranger] = KEYS.map(Identity::Person);
    assert_eq!(seen_by(&game, 2), [stranger, guard]);
    assert_eq!(seen_by(&game, 0), [guest, owner, stranger, guard]);
    stand(&mut game, 0, Intent::Attack);
    assert_eq!(amounts(&game), [51, 4, 40]);

    (0..10).for_each(|_| stand(&mut game, 2, Intent::Attack));
    assert_eq!((amounts(&game), strengths(&game)), (vec![51, 4, 50], vec![]));
    assert_eq!(seen_by(&game, 2), [guest, owner, stranger]);
    stand(&mut game, 2, Intent::Attack);
    assert_eq!(amounts(&game), [52, 4, 49]);
}

#[test]
fn a_weaker_attacker_feeds_the_guard_and_a_wall_keeps_it_off() {
    let mut game = peopled(&[(40, 40, 60), (50, 40, 5)]);
    stand(&mut game, 0, Intent::Deploy);
    stand(&mut game, 1, Intent::Attack);
    assert_eq!((amounts(&game), strengths(&game)), (vec![50, 4], vec![11]));

    let mut game = peopled(&[(90, 40, 60), (104, 40, 90)]);
    stand(&mut game, 0, Intent::Deploy);
    stand(&mut game, 1, Intent::Attack);
    assert_eq!(strengths(&game), [10]);
}

#[test]
fn a_guard_is_reported_destroyed_unless_its_owner_took_from_it_in_that_frame() {
    // The owner acts first and can move only 1 life. Two strangers then take what is left.
    let cases =
        [(Intent::Nothing, 2, 2, true), (Intent::Deploy, 2, 1, true), (Intent::Retrieve, 99, 2, false)];
    for (intent, life, strength, is_destroyed) in cases {
        let mut game = peopled(&[(40, 40, 2), (50, 40, 90), (40, 50, 90)]);
        stand(&mut game, 0, Intent::Deploy);
        game.world().set_amount(EntityId(0), life);
        game.world().set_amount(EntityId(3), strength);
        let still = |intent| Order { heading: Right, stride: 0, intent };
        game.give_orders(&[
            (KEYS[0], still(intent)),
            (KEYS[1], still(Intent::Attack)),
            (KEYS[2], still(Intent::Attack)),
        ]);
        let (world, _found, mut view) = (game.world(), &mut QueryBuffer::default(), ViewBuffers::default());
        let act = |id| {
            let request = game.next_action(EntityId(id), &mut view);
            game.rules()
                .perform::<true, _>(
                    world,
                    &request,
                    &mut Direct { world, buffers: &mut ActionBuffers::default() },
                )
                .unwrap()
        };
        let transfers: Vec<_> = Transfer::all(&Vec::from_iter((0..3).map(act)), &[]).collect();
        assert_eq!(world.amount(EntityId(3)), 0, "{intent:?}");
        let endings = game.hits(&transfers).iter().filter(|hit| hit.destroyed).count();
        assert_eq!(endings, usize::from(is_destroyed), "{intent:?}");
    }
}

#[test]
fn hunger_spares_those_who_are_away_and_their_orders_are_passed_over() {
    let mut game = peopled(&[(10, 10, 50), (50, 50, 50)]);
    game.let_pass(&[Passage::Park(KEYS[1])]);
    (0..32).for_each(|_| order(&mut game, 1, Down, 1, Intent::Nothing));
    assert_eq!((amounts(&game), game.places()[1]), (vec![48, 50], Point::new(50, 50)));
}

#[test]
fn people_keep_their_players_and_guards_whoever_else_comes_and_goes() {
    let mut game = peopled(&[(10, 10, 50), (50, 50, 60), (90, 150, 70)]);
    (0..3).for_each(|who| stand(&mut game, who, Intent::Deploy));
    game.set_counts(40, 20).unwrap();
    game.let_pass(&[Passage::Enter(PersonKey(1)), Passage::Leave(KEYS[0]), Passage::Release(KEYS[1])]);
    game.remove_players(&(0..50).map(EntityId).collect::<Vec<_>>());
    game.set_counts(0, 5).unwrap();
    let lives: Vec<_> = game.persons().iter().map(|it| (it.key, game.world().amount(it.player))).collect();
    assert_eq!(lives, [(PersonKey(1), 50), (KEYS[2], 60)]);
    assert_eq!(game.guards_by_owner(), [(KEYS[2], 10)].into());
    assert_eq!((game.players().len(), game.validate()), (2, Ok(())));
    game.set_map(Arc::new(Map::new("", 4, Bitmap::new(15, 15))), None).unwrap();
    assert_eq!((game.guards(), game.validate()), (&[][..], Ok(())));
}

#[test]
fn sight_is_the_nearest_things_in_reach() {
    for (players, is_cut) in [(100, false), (2500, true)] {
        let mut game = stage(&[(70, 130, 50)]);
        game.set_counts(players, 100).unwrap();
        let squared = |at: Point| (at.x - 70).pow(2) + (at.y - 130).pow(2);
        let mut expected: Vec<_> =
            game.entities().map(|it| (squared(it.at()), game.identity(it.id()))).collect();
        expected.retain(|it| it.0 <= SIGHT_REACH * SIGHT_REACH);
        expected.sort();
        assert_eq!(expected.len() > SIGHT_ENTITIES, is_cut);
        let mut expected: Vec<_> = expected.into_iter().take(SIGHT_ENTITIES).map(|it| it.1).collect();
        expected.sort();
        assert_eq!(seen_by(&game, 0), expected);
    }
}

#[test]
fn whatever_people_ask_stays_in_its_area_and_out_of_other_peoples_squares() {
    for (seed, range) in (0..6).zip([Range::Short, Range::Long].into_iter().cycle()) {
        let (mut game, mut rng) = (stage(&[]), Rng::new(seed));
        game.set_rules(Rules { range, ..RULES }).unwrap();
        game.set_counts(150, 100).unwrap();
        game.let_pass(&(1..60).map(|key| Passage::Enter(PersonKey(key))).collect::<Vec<_>>());
        let mut assaults = 0;
        for _ in 0..60 {
            game.give_orders(&game.random_orders(&mut rng));
            let mut outcomes = Vec::new();
            run_frame(&mut game, |game, request| {
                let (world, buffers) = (game.world(), &mut ActionBuffers::default());
                let Ok(outcome) =
                    game.rules().perform::<true, _>(world, request, &mut Direct { world, buffers });
                let (area, reach) =
                    (game.rules().area_of_interest::<true>(request), game.rules().longest_reach());
                assert!(request.player.body().grown(reach).encloses(area));
                assert!(outcome.target().is_none_or(|it| area.encloses(it.body())));
                let is_stranger = |post: &&crate::engine::world::Post| post.owner != request.player.id();
                let mut entered = world.guards.over(outcome.player.body()).filter(is_stranger);
                assert!(
                    entered.all(|post| post.square.area().overlaps(request.player.body())),
                    "{request:?}"
                );
                outcomes.push((request.kind, outcome.gained));
                outcome
            });
            assaults += outcomes.iter().filter(|it| it.0 == ActionKind::Assault && it.1 != 0).count();
            assert_eq!(game.validate(), Ok(()));
        }
        assert!(assaults > 20, "seed {seed}: {assaults}");
    }
}
