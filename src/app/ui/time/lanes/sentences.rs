//! What a span was, in plain words.

use crate::app::ui::words;
use crate::engine::config::Scheduler;
use crate::engine::probe::{ActionRecord, Activity, Snapshot, Stage};

/// Who acted, and each of its sub-actions.
pub fn action_in_words(snapshot: &Snapshot, action: &ActionRecord) -> String {
    let steps = words::sub_actions(snapshot, action).into_iter().map(|step| format!(" {step}."));
    format!("Player {} on thread {}.{}", action.player.0, action.thread, steps.collect::<String>())
}

pub fn explanation(snapshot: &Snapshot, activity: Activity) -> Option<String> {
    let detail = snapshot.detail.as_deref();
    let overlaps =
        detail.and_then(|it| it.schedule.as_ref()).is_some_and(|it| it.scheduler != Scheduler::Barriers);
    Some(match activity {
        Activity::Stage(Stage::Requests) => "The thread runs the actions of its own players.".into(),
        Activity::Stage(Stage::Admin) if overlaps => {
            "The thread does admin work. The others wait for the upkeep, but not for balancing or saving."
                .into()
        }
        Activity::Stage(Stage::Replies) if overlaps => {
            "The thread builds views and runs bots, first for its own players and then for others'.".into()
        }
        Activity::Idle if overlaps => {
            "The thread waits for a task to be ready, or for a core to run on.".into()
        }
        Activity::Stage(Stage::Admin) => {
            "One thread does the quests, respawns and balancing while the others wait.".into()
        }
        Activity::Stage(Stage::Replies) => {
            "The thread builds its players' views, and their bots choose what to do next.".into()
        }
        Activity::Idle => {
            "The thread waits for the others to reach the barrier, or for a core to run on.".into()
        }
        Activity::Action(player) => action_in_words(snapshot, detail?.actions.get(player.index())?),
        Activity::Wait(index) | Activity::Abort(index) => {
            let conflict = detail?.conflicts.get(index)?;
            format!("{} {}.", words::conflict(snapshot, conflict), words::verdict_name(conflict.verdict))
        }
    })
}
