# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: py
  code: |
    def f():
      def g():
        if a: pass
      for b in c:
        if b: pass
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: py
  code: |
    x = 1
    def f(a=9):
      while a < 5: pass
      if a: return a + 1
    y = 2
  faults: ["False and (a)", "-", "2"]

- extension: py
  code: |
    if (a == 0  # why
      and a==0): pass
  repeated: ["a==0"]

- extension: py
  code: |
    ok = 너비 > 0 or b or (너비 > 0)
  repeated: ["너비 > 0"]

- extension: py
  code: |
    ok = self.x == self.x
  repeated: ["self.x"]

- extension: py
  code: |
    ok = read() and read()
  repeated: []

- extension: py
  code: |
    ok = n > 0 and refill() and n > 0
  repeated: []

- extension: py
  code: |
    ok = s == 'a b' or s == 'a  b'
  repeated: []

- extension: py
  code: |
    ok = a and b or a and c
  repeated: []

- extension: py
  code: |
    ok = x == x or x != x
  repeated: []

- extension: py
  code: |
    def is_nan(p): return not p.x == p.x
  repeated: []

- extension: py
  code: |
    ok = 1 == 1
  repeated: []

- extension: py
  code: |
    async def get(key): pass
  lacks: ["def get(key)"]

- extension: py
  code: |
    class Cart(Base): pass
  declares: ["class Cart"]

- extension: py
  code: |
    class A:
        def get(self, key='a') -> int:
            pass
  declares: ["def get(self, key=\"a\"):"]

- extension: py
  code: |
    def f():
        '''def get(key)'''
        get(key)
  lacks: ["def get(key)"]

- extension: py
  code: |
    def get(key, default): pass
  lacks: ["def get(key)"]

- extension: py
  code: |
    def _a(): pass
    class B:
      def _c(self): pass
  private: ["_a"]
