mod columns;
mod versions;

use synquake::plugin::Plugin;

synquake::main!(Plugin::balancer::<columns::Columns>(), Plugin::strategy::<versions::Versions>());

#[test]
fn both_pass_the_audit() -> Result<(), synquake::Error> {
    Plugin::balancer::<columns::Columns>().audit()?;
    Plugin::strategy::<versions::Versions>().audit()
}
