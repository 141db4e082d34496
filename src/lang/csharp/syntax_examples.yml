# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: cs
  code: |
    class A { void f() {
      void g() {
        if (a) {} }
      foreach (var b in c) {
        if (b) {} } } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: cs
  code: |
    class A { public void A1() {} private void B() {} [Hook] private void C() {} private void Update() {} }
  private: ["B"]

- extension: cs
  code: |
    class A { int f(int a = 9) { while (a < 5) {} if (a) return a + 1; } }
  faults: ["(false && (a))", "-", "2"]

- extension: cs
  code: |
    class A { bool F() => a.X == a.X; }
  repeated: ["a.X"]

- extension: cs
  code: |
    class A { bool F() => a[i++] && a[i++]; }
  repeated: []

- extension: cs
  code: |
    class A { [B] public static int Get(int k) => k; }
  declares: ["public int Get(int k)"]

- extension: cs
  code: |
    class A { int F() => a ? b : b; int G() => a is B ? b : b; }
  twins: ["SameBranches"]
