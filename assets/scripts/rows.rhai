// Each thread keeps one band of the map.
fn assign(players, threads, map) {
    let owners = [];
    for player in players {
        owners.push(player.y * threads / map.height);
    }
    owners
}
