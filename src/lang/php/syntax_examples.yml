# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: php
  code: |
    <?php function f() {
      function g() {
        if ($a) {} }
      foreach ($c as $b) {
        $b ? 1 : 2; } }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: php
  code: |
    <?php class A { function a() {} private function b() {} private function __clone() {} }
  private: ["b"]

- extension: php
  code: |
    <?php function f($a = 9) { while ($a < 5) {} if ($a) return $a + 1; }
  faults: ["(false && (($a)))", "-", "2"]

- extension: php
  code: |
    <?php $ok = $a->b || $a->b;
  repeated: ["$a->b"]

- extension: php
  code: |
    <?php $ok = $a == $a;
  repeated: []

- extension: php
  code: |
    <?php class A { public function get(int $k): int {} }
  declares: ["function get(int $k): int"]

- extension: php
  code: |
    <?php if ($a) { b(); } elseif ($a) { c(); } $d = ['e' => 1, 'e' => 2];
  twins: ["RepeatedCondition(1)", "RepeatedKey(1)"]

- extension: php
  code: |
    <?php $a = $b ?: $c; $d = ['e', 'e'];
  twins: []

- extension: php
  code: |
    <?php
    /** @param int $a
     * @param int $b */
    function f($a) {}
  twins: []
