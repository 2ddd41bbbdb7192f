use super::*;
use crate::engine::world::{Rect, Rng};

fn layout() -> Layout {
    Layout::new(Rect::new(0, 0, 1024, 1024), None)
}

fn crowd(rng: &mut Rng, centre: (i32, i32), spread: u32, players: u32) -> Vec<Job> {
    let mut near = |middle: i32| (middle - spread as i32 + rng.below(2 * spread) as i32).clamp(0, 1022);
    (0..players).map(|_| Job { at: Point::new(near(centre.0), near(centre.1)), load: 1 }).collect()
}

fn assign(name: &str, jobs: &[Job], threads: usize) -> Vec<Assignment> {
    let mut assignments = vec![Assignment::new(); threads];
    (named(name).unwrap().build)(&Default::default()).assign(&layout(), jobs, &mut assignments);
    assignments
}

fn heaviest(assignments: &[Assignment]) -> f64 {
    (assignments.iter().map(Vec::len).max().unwrap() * assignments.len()) as f64
        / assignments.iter().map(Vec::len).sum::<usize>() as f64
}

#[test]
fn every_balancer_assigns_every_job_once() {
    for (seed, info) in (0..40).flat_map(|seed| balancers().iter().map(move |info| (seed, info))) {
        let (mut rng, mut balancer) = (Rng::new(seed), (info.build)(&Default::default()));
        let threads = rng.between(1, 64) as usize;
        for _frame in 0..3 {
            let (centre, spread, players) =
                ((rng.below(1024) as i32, 500), rng.between(1, 600), rng.below(3) * rng.below(300));
            let mut jobs = crowd(&mut rng, centre, spread, players);
            jobs.iter_mut().for_each(|job| job.load += rng.below(2) * rng.below(50));
            let mut assignments = vec![Assignment::new(); threads];
            balancer.assign(
                &Layout::new(Rect::new(0, 0, 1024, 1024), Some(rng.below(10))),
                &jobs,
                &mut assignments,
            );
            let mut assigned = assignments.concat();
            assigned.sort_unstable();
            assert_eq!(assigned, (0..players).collect::<Vec<_>>(), "{}, seed {seed}", info.name);
        }
    }
}

#[test]
fn locality_gives_each_of_four_crowds_its_own_thread() {
    let mut rng = Rng::new(1);
    let crowds = [((256, 256), 204), ((256, 768), 197), ((768, 256), 201), ((768, 768), 198)];
    let jobs: Vec<Job> =
        crowds.iter().flat_map(|&(centre, players)| crowd(&mut rng, centre, 40, players)).collect();
    assert_eq!(assign("locality", &jobs, 4).iter().map(Vec::len).collect::<Vec<_>>(), [204, 197, 201, 198]);
}

#[test]
fn locality_splits_a_single_crowd_evenly_even_inside_one_grid_leaf() {
    for (centre, threads) in [((512, 512), 2), ((512, 512), 3), ((480, 480), 8)] {
        let assignments = assign("locality", &crowd(&mut Rng::new(2), centre, 30, 800), threads);
        assert!(heaviest(&assignments) < 1.03, "{threads} threads: {}", heaviest(&assignments));
    }
}

#[test]
fn lightest_relieves_the_overload_that_blocks_keeps() {
    let jobs = crowd(&mut Rng::new(3), (256, 256), 200, 1000);
    assert_eq!(heaviest(&assign("blocks", &jobs, 4)), 4.0);
    assert!(heaviest(&assign("lightest", &jobs, 4)) <= 1.1);
}

#[test]
fn spread_keeps_grid_leaves_whole_and_the_load_even() {
    let jobs = crowd(&mut Rng::new(4), (512, 512), 300, 1000);
    let assignments = assign("spread", &jobs, 3);
    let leaves = |assignment: &Assignment| {
        assignment
            .iter()
            .map(|&job| layout().leaf_at(jobs[job as usize].at))
            .collect::<std::collections::HashSet<_>>()
    };
    assert!(leaves(&assignments[0]).is_disjoint(&leaves(&assignments[1])) && heaviest(&assignments) < 1.02);
}

#[test]
fn round_robin_is_even_and_shares_out_every_quests_players() {
    let jobs = crowd(&mut Rng::new(5), (512, 512), 300, 2400);
    for (threads, quests) in
        [2, 3, 4, 8].into_iter().flat_map(|threads| (1..=8).map(move |quests| (threads, quests)))
    {
        for assignment in assign("round-robin", &jobs, threads) {
            let of_first_quest = assignment.iter().filter(|&&id| id % quests == 0).count() as f64;
            let share = of_first_quest * f64::from(quests) / assignment.len() as f64;
            assert!(
                assignment.len() == 2400 / threads && (0.6..1.4).contains(&share),
                "{threads} threads, {quests} quests: {share}"
            );
        }
    }
}
