//! Links the installed library, or else builds the checkout's sources into the program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let version = env!("CARGO_PKG_VERSION");
    let installed = pkg_config::Config::new()
        .range_version(version.."2")
        .probe("takeaway");
    if let Err(missing) = installed {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
        assert!(
            root.join("include/takeaway.h").exists(),
            "libtakeaway is not installed, and this crate is not inside its checkout\n{missing}"
        );
        build_statically(&root);
    }
}

/// A dependency cannot give its program a run path, so a shared library would not be found.
fn build_statically(root: &Path) {
    let mut build = cc::Build::new();
    for module in ["absl_config", "fmt", "libhwy"] {
        build.includes(find_include_directories(module));
    }
    // One translation unit lets the compiler inline across components, and is several times
    // quicker to compile. The vector code includes itself, so it stays separate.
    let mut unit = String::new();
    for directory in ["include", "core", "c_api"].map(|name| root.join(name)) {
        println!("cargo::rerun-if-changed={}", directory.display());
        for source in find_sources(&directory) {
            if source.parent().is_some_and(|path| path.ends_with("simd")) {
                build.file(source);
            } else {
                unit += &format!("#include \"{}\"\n", source.display());
            }
        }
    }
    let unit_path = Path::new(&env::var_os("OUT_DIR").unwrap()).join("takeaway.cc");
    fs::write(&unit_path, unit).unwrap();
    build.file(unit_path);
    // Optimised whatever the profile, as an installed library would be.
    build
        .cpp(true)
        .std("c++23")
        .opt_level(3)
        .debug(false)
        .warnings(false)
        .define("NDEBUG", None)
        .define("FMT_HEADER_ONLY", "1")
        .flag("-fno-semantic-interposition")
        .flag("-fno-tree-slp-vectorize")
        // Debian's Abseil includes <ciso646>, which has a #warning in C++20 and later.
        .flag("-Wno-cpp")
        .includes([root, &root.join("include")])
        .compile("takeaway");
}

/// The library uses only the headers of its dependencies, so `module` is not linked.
fn find_include_directories(module: &str) -> Vec<PathBuf> {
    let mut config = pkg_config::Config::new();
    match config.cargo_metadata(false).probe(module) {
        Ok(library) => library.include_paths,
        Err(error) => panic!(
            "building libtakeaway needs {module}: on Debian or Ubuntu, \
             install pkg-config, libabsl-dev, libfmt-dev and libhwy-dev\n{error}"
        ),
    }
}

fn find_sources(path: &Path) -> BTreeSet<PathBuf> {
    if path.extension().is_some_and(|extension| extension == "cc") {
        return BTreeSet::from([path.to_owned()]);
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries
        .flat_map(|entry| find_sources(&entry.path()))
        .collect()
}
