// Runs without locks, then checks that no leaf has changed.
// Each leaf has a version, which every commit there raises.
fn run(action) {
    let leaves = action.leaves();
    loop {
        let versions = [];
        for leaf in leaves { versions.push(load(leaf)); }
        let attempt = action.attempt();

        for leaf in leaves { lock(leaf); }
        let is_valid = true;
        for leaf in attempt.read_leaves() {
            let before = versions[leaves.index_of(leaf)];
            if load(leaf) != before { is_valid = false; }
        }
        if is_valid {
            let written = attempt.written_leaves();
            attempt.commit();
            for leaf in written { fetch_add(leaf, 1); }
        } else {
            attempt.abort();
        }
        for leaf in leaves { unlock(leaf); }
        if is_valid { return; }
    }
}
