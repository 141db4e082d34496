# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

- id: skip_mark
  keywords: [ignore, cfg]
  rule:
    kind: attribute_item
    regex: '(?s)^#\[\s*(ignore\b|cfg\s*\(.*(any\(\s*\)|false|FALSE|not\(\s*test\s*\)))'
  bad: ['#[ignore] fn a() {}', '#[ignore = "slow"] fn a() {}', '#[cfg(any())] fn a() {}']
  good: ['#[cfg(unix)] fn a() {}', '#[ignored] fn a() {}']

- id: conditional_skip_mark
  keywords: [cfg, should_panic]
  rule:
    kind: attribute_item
    regex: '(?s)^#\[\s*(should_panic|cfg\s*\(|cfg_attr\s*\(.*,\s*ignore)'
    not: { regex: '^#\[\s*cfg\s*\(\s*test\s*\)' }
  bad: ['#[cfg(unix)] fn a() {}', '#[should_panic] fn a() {}', '#[cfg_attr(miri, ignore)] fn a() {}']
  good: ['#[cfg(test)] mod a {}', '#[cfg_attr(unix, inline)] fn a() {}']

- id: conditional_skip
  keywords: ['#![cfg']
  rule:
    kind: inner_attribute_item
    regex: '(?s)^#!\[(cfg\s*\(|cfg_attr\s*\(.*,\s*ignore)'
    not: { regex: '^#!\[cfg\s*\(\s*test\s*\)' }
  bad: ['#![cfg(unix)]']
  good: ['#![cfg(test)]', '#![cfg_attr(docsrs, feature(a))]']

- id: case
  keywords: ['[case', test_case]
  rule: { kind: attribute_item, regex: '^#\[(case::|(\w+::)*(case|test_case)\s*[(\]])' }
  bad: ['#[case(1, 2)] fn a() {}', '#[case::empty("")] fn a() {}', '#[test_case(1 => 2)] fn a() {}']
  good: ['#[cases] fn a() {}']

- id: never_fails
  keywords: [catch_unwind]
  rule: { kind: let_declaration, regex: '^let\s+_\s*=[^(]*catch_unwind\(' }
  bad: ['fn a() { let _ = panic::catch_unwind(|| f()); }']
  good: ['fn a() { let result = panic::catch_unwind(|| f()); }']
