# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: java
  code: |
    class A { void f() {
      new B() { void g() {
        if (a) {} } };
      for (B b : c) {
        if (b) {} } } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: java
  code: |
    class A { int x = 1;
    int f(int a) {
      while (a < 5) {}
      if (a) return a + 1; }
    int y = 2; }
  faults: ["(false && ((a)))", "-", "2"]

- extension: java
  code: |
    class A { boolean f() { return this.x == this.x; } }
  repeated: ["this.x"]

- extension: java
  code: |
    class A { public static int size(final String k) { return 0; } }
  declares: ["public int size(String k);"]

- extension: java
  code: |
    class A { @Deprecated(since = "1") public int get(String k) throws E { return 0; } }
  declares: ["public int get(String k)"]
