# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: rs
  code: |
    fn f() {
      fn g() {
        if a {} }
      for b in c {
        match b { 1 => 1, _ => 2 } } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: rs
  code: |
    const X: u8 = 1;
    fn f(a: [u8; 9]) {
      while a < 5 {}
      if a { return a + 1 } }
    const Y: u8 = 2;
  faults: ["(false && (a))", "-", "2"]

- extension: rs
  code: |
    fn f() -> bool { !a.b || !a.b }
  repeated: ["!a.b"]

- extension: rs
  code: |
    fn f() -> bool { next!() || next!() }
  repeated: []

- extension: rs
  code: |
    #[test]
    fn reflexive() { let same = p.x == p.x; }
  repeated: []

- extension: rs
  code: |
    pub struct Token { #[serde(skip)] pub id: u8, }
  declares: ["pub struct Token { id: u8 }"]

- extension: rs
  code: |
    pub const fn get(mut a: u8) -> u8 { a }
  declares: ["pub fn get(a: u8) -> u8 { ... }"]

- extension: rs
  code: |
    fn get(&mut self) {}
  lacks: ["fn get(&self)"]

- extension: rs
  code: |
    impl A { pub fn get<T>(&self) -> T where T: Default { T::default() } }
  declares: ["fn get<T>(&self) -> T"]

- extension: rs
  code: |
    fn get() -> Option<u8> { None }
  lacks: ["pub fn get() -> Option<u8>"]

- extension: rs
  code: |
    pub struct Token { id: u8 }
  declares: ["pub struct Token"]

- extension: rs
  code: |
    pub struct TokenId;
  lacks: ["pub struct Token"]
