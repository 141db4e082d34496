# Code, and what is to be found in it. src/analysis/syntax/examples.rs says what each key means.

- extension: ts
  code: |
    app.f = function () {
      const g = () => {
        if (a) {} }
      c.map((b) => { while (b) {
        if (b) {} } }) }
  functions: ["f at 1-5 with 2", "g at 2-3 with 1"]

- extension: ts
  code: |
    let x = 1
    const f = (a = 9) => {
      while (a < 5) {}
      if (a) return a + 1 }
    let y = 2
  faults: ["(false && ((a)))", "-", "2"]

- extension: js
  code: |
    if (c && a.x === a.x) {}
  repeated: ["a.x"]

- extension: ts
  code: |
    const ok: boolean = b && a && a
  repeated: ["a"]

- extension: tsx
  code: |
    const v = <p>{a[0] || a[0]}</p>
  repeated: ["a[0]"]

- extension: js
  code: |
    ok = a[i++] && a[i++]
  repeated: []

- extension: js
  code: |
    node = a && a.ready && a
  repeated: []

- extension: ts
  code: |
    export async function a(): Promise<void> {}
  declares: ["export function a(): Promise<void>"]

- extension: ts
  code: |
    export default function a() {}
  lacks: ["export function a()"]

- extension: ts
  code: |
    export interface User {
      name: string
      id: number
    }
  declares: ["export interface User { name: string; id: number }"]

- extension: ts
  code: |
    export interface User { name: number }
  lacks: ["export interface User { name: string }"]

- extension: ts
  code: |
    export function issue(
      user: string, // who
    ): string { return user }
  declares: ["export function issue(user: string): string"]

- extension: ts
  code: |
    function issue(user: string): string { return user }
  lacks: ["export function issue(user: string): string"]

- extension: ts
  code: |
    export function issue(user: string): string[] { return [] }
  lacks: ["export function issue(user: string): string"]

- extension: ts
  code: |
    export function issue(user: number): string { return '' }
  lacks: ["export function issue(user: string): string"]

- extension: ts
  code: |
    // export function issue(user: string): string
    const a = `export function issue(user: string): string`;
  lacks: ["export function issue(user: string): string"]

- extension: ts
  code: |
    export const add = (a: number): number => a;
  declares: ["export const add = (a: number): number"]

- extension: ts
  code: |
    class A { get(key: string): void {} }
  declares: ["get(key: string): void"]

- extension: ts
  code: |
    export interface User { name: string }
  declares: ["export interface User"]

- extension: js
  code: |
    const a = issue(user); function b() { issue(user) }
  lacks: ["issue(user)"]
