//! C and C++.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Cpp;

impl Support for Cpp {}

impl Layout for Cpp {
    fn name(&self) -> &'static str {
        "C/C++"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[
            Dialect { extensions: &["c"], grammar: || tree_sitter_c::LANGUAGE.into() },
            Dialect {
                extensions: &["cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"],
                grammar: || tree_sitter_cpp::LANGUAGE.into(),
            },
        ]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "CMakeLists.txt CMakePresets.json meson.build subprojects/*.wrap \
                conanfile.{txt,py} conan.lock vcpkg.json vcpkg-configuration.json",
            tests: "CTestCustom.cmake CTestCustom.cmake.in",
            database: "",
        }
    }
}
