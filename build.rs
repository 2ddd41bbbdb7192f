//! Gives the program its icon on Windows.

fn main() {
    println!("cargo::rerun-if-changed=assets/synquake.ico");
    #[cfg(feature = "window")]
    embed_resource::compile_for("assets/synquake.rc", ["synquake"], embed_resource::NONE)
        .manifest_optional()
        .expect("the icon can be compiled");
}
