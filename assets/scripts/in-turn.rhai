// Gives the players to the threads in turn.
fn assign(players, threads, map) {
    let owners = [];
    for player in players {
        owners.push(player.id % threads);
    }
    owners
}
