// A spin lock for each leaf, made of a shared number:
// 0 is free, and 1 is taken.
fn run(action) {
    let leaves = action.leaves();
    for leaf in leaves {
        while !compare_and_swap(leaf, 0, 1) {}
    }
    action.perform();
    for leaf in leaves { store(leaf, 0); }
}
