synquake::main!();
