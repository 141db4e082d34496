# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: cpp
  code: |
    int &A::f() {
      struct B { int *g() {
        if (a) {} } };
      for (auto b : c) {
        if (b) {} } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: c
  code: |
    int a() {}
    static int b() {}
    static inline int c() {}
    int main() {}
  private: ["b"]

- extension: cpp
  code: |
    struct A { static int b() {} };
    int A::c() {}
    TEST(A, D) {}
  private: []

- extension: c
  code: |
    int f(int a[9]) { while (a < 5) {} if (a) return a + 1; }
  faults: ["(0 && ((a)))", "-", "2"]

- extension: cpp
  code: |
    int f(int a = 9) { while (a < 5) {} if (a) return a + 1; }
  faults: ["(0 && ((a)))", "-", "2"]

- extension: c
  code: |
    int ok = a->b && a->b;
  repeated: ["a->b"]

- extension: h
  code: |
    extern int get(const char *k);
  declares: ["int get(const char *k);"]

- extension: c
  code: |
    /** @param b gone */
    int *f(int a) { if (a) g(); else if (a) h(); }
  twins: ["RepeatedCondition(2)"]
