# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: kt
  code: |
    fun f() {
      fun g() {
        if (a) b() }
      for (b in c) {
        when (b) { 1 -> 2 } } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: kt
  code: |
    fun a() = b()
    private fun b() = 1
    private fun c() = 1
    private operator fun A.plus(d: A) = d

  private: ["b", "c"]

- extension: kt
  code: |
    fun f(a: Int = 9) {
      while (a < 5) {}
      if (a) return a + 1
    }
  faults: ["(false && (a))", "-", "2"]

- extension: kt
  code: |
    val ok = a != null && a != null
  repeated: ["a != null"]

- extension: kt
  code: |
    internal fun get(k: Int): Int = k
  declares: ["fun get(k: Int): Int"]

- extension: kt
  code: |
    private fun get(k: Int): Int = k
  lacks: ["fun get(k: Int): Int"]

- extension: kt
  code: |
    /**
     * @param b gone
     */
    fun f(a: Int) = if (a > 0) c else c
  twins: ["SameBranches"]

- extension: kt
  code: |
    val ok = c != '+' && c != '-'
  repeated: []
