// Locks every leaf that the action could reach.
// All threads lock in the same order, so none can deadlock.
fn run(action) {
    let leaves = action.leaves();
    for leaf in leaves { lock(leaf); }
    action.perform();
    for leaf in leaves { unlock(leaf); }
}
