//! Joins the Rust code of the guide's pages, as a reader who pastes it into one file does.

use std::path::Path;
use std::{env, fs, io};

/// In the order of reading. The pages on conversion, bufferization and transform ops are programs of their own.
const PAGES: &[&str] = &["README", "dialect", "errors", "patterns", "interfaces", "analyses", "passes"];

fn main() -> io::Result<()> {
    let mut code = String::new();
    for page in PAGES {
        let path = format!("../../docs/guide/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        let mut is_code = false;
        for line in fs::read_to_string(path)?.lines() {
            if line.starts_with("```") {
                is_code = line == "```rust";
            } else if is_code {
                code.push_str(line);
                code.push('\n');
            }
        }
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo runs this");
    fs::write(Path::new(&folder).join("guide.rs"), code)
}
