//! The options that name a strategy, a balancer or one of their parameters, any of which may be a plug-in's.

use crate::engine::config::{Options, Parameter, Role, is_script, within};
use crate::engine::{balance, sync};
use crate::error::{Error, Result};

/// Every parameter that is declared, with the name of its strategy or balancer.
pub fn parameters() -> impl Iterator<Item = (&'static str, &'static Parameter)> + Clone {
    let strategies = sync::strategies().iter().map(|info| (info.name, info.parameters));
    let owners = strategies.chain(balance::balancers().iter().map(|info| (info.name, info.parameters)));
    owners.flat_map(|(owner, parameters)| parameters.iter().map(move |parameter| (owner, parameter)))
}

/// Those of the strategy and the balancer that `options` name.
pub fn parameters_in_force(options: &Options) -> Vec<(&'static str, &'static Parameter)> {
    parameters().filter(|&(owner, _)| owner == options.sync || owner == options.balancer).collect()
}

/// Checks limits and names, which needs no file to be read. Every combination of options that pass can
/// run; only a map that is too small for its players can still refuse them.
pub fn check_options(options: &Options) -> Result<()> {
    options.check_limits()?;
    sync::named(&options.sync)?;
    balance::named(&options.balancer)?;
    if let Some(role) = Role::ALL.into_iter().find(|&role| lacks_program(options, role)) {
        let name = options.name_of(role);
        return Err(Error::refused(format!(
            "the script `{name:.60}` cannot be run here: give it as a file, in a build with the feature `game`"
        )));
    }
    options.parameters.0.iter().try_for_each(|(key, &value)| {
        let (name, found) = (key.replace('_', "-"), parameters().find(|(owner, it)| it.key(owner) == *key));
        let (_, parameter) =
            found.ok_or_else(|| Error::refused(format!("there is no option `{name:.60}`")))?;
        within(&name, Some(value.into()), parameter.least.into(), parameter.most.into())
    })
}

/// For options that another program stored. Puts the defaults in place of plug-ins that this one lacks, and says so.
pub fn replace_absent(options: &mut Options) -> Vec<String> {
    let (usual, mut notes) = (Options::default(), Vec::new());
    let found = [sync::named(&options.sync).is_ok(), balance::named(&options.balancer).is_ok()];
    for (role, is_found) in Role::ALL.into_iter().zip(found) {
        if !is_found || lacks_program(options, role) {
            let (kind, name, usual) = (role.noun(), options.name_of(role), usual.name_of(role));
            let what = if is_found {
                "a script that this program cannot run"
            } else {
                "a plug-in that this program lacks"
            };
            notes.push(format!(
                "it was saved under the {kind} `{name:.60}`, {what}, so it runs under `{usual}`"
            ));
            options.choose(role, usual, None);
        }
    }
    let is_allowed = |key: &str, value| {
        parameters().any(|(owner, it)| it.key(owner) == key && (it.least..=it.most).contains(&value))
    };
    options.parameters.0.retain(|key, value| is_allowed(key, *value));
    notes
}

fn lacks_program(options: &Options, role: Role) -> bool {
    is_script(options.name_of(role)) && options.scripts.program(role).is_none()
}
