# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: go
  code: |
    var x = 1
    func f(a [9]int) {
      for a < 5 {}
      if a { return a + 1 } }
    var y = 2
  faults: ["(false && (a))", "-", "2"]

- extension: go
  code: |
    package p
    var ok = a != nil && a != nil
  repeated: ["a != nil"]

- extension: go
  code: |
    package p
    var ok = <-c && <-c
  repeated: []

- extension: go
  code: |
    package a
    func (s *S) Get(k string) (int, error) { return 0, nil }
  declares: ["func (s *S) Get(k string) (int, error)"]

- extension: go
  code: |
    package a
    func Get(k string) int { return 0 }
  lacks: ["func Get(k string) error"]
