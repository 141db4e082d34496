# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: rb
  code: |
    def f
      def g
        b if a end
      while c do
        unless b then 1 end end end
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: rb
  code: |
    class A
      def a; 1 end
      private
      def b; 1 end
    end
    class B
      def c; 1 end
    end
  private: ["b"]

- extension: rb
  code: |
    x = 1
    def f(a = 9)
      while a < 5 do b end
      return a + 1 if a
    end
  faults: ["(false && (a))", "-", "2"]

- extension: rb
  code: |
    ok = @a > 0 && @a > 0
  repeated: ["@a > 0"]

- extension: rb
  code: |
    ok = queue.pop && queue.pop
  repeated: []

- extension: rb
  code: |
    class A
      def get(key)
        1
      end
    end
  declares: ["def get(key)"]

- extension: rb
  code: |
    if a then b elsif c then d elsif a then e end
  twins: ["RepeatedCondition(1)"]

- extension: rb
  code: |
    if a then b else b end
    c = { d: 1, d: 2 }
  twins: ["SameBranches", "RepeatedKey(2)"]

- extension: rb
  code: |
    if a then b else c unless a end
  twins: []
