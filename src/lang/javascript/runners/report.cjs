// Node loads this before each program of a check. It has Jest, Vitest and Mocha write a JSON
// report beside it, and AVA print TAP, however deep in the project's scripts they are started.
"use strict";
const fs = require("fs");
const path = require("path");

const report = path.join(__dirname, `jest-${Date.now()}-${process.pid}.json`);
const args = process.argv.slice(2);
const has = (flag) => args.some((arg) => arg.startsWith(flag));

function flagsFor(program) {
  if (/^_?mocha$/.test(program)) return ["--require", __filename];
  if (program === "ava") return has("--tap") || args.includes("-t") ? null : ["--tap"];
  if (has("--outputFile") || has("--json")) return null;
  if (program === "jest") return ["--json", `--outputFile=${report}`];
  if (program !== "vitest" || ["bench", "list", "init"].includes(args[0])) return null;
  const usual = has("--reporter") ? [] : ["--reporter=default"];
  return [...usual, "--reporter=json", `--outputFile.json=${report}`];
}

const flags = flagsFor(path.parse(process.argv[1] || "").name);
if (flags && process.env.SELFDEX_REPORTING === undefined) {
  // A runner that the tests start themselves is their business.
  process.env.SELFDEX_REPORTING = "1";
  const end = process.argv.indexOf("--");
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...flags);
}

// Mocha has room for only one reporter, but it calls this with its runner as `this`.
exports.mochaGlobalSetup = function () {
  const testResults = [];
  const note = (status) => (test, error) => {
    const titles = test.titlePath();
    const result = {
      ancestorTitles: titles.slice(0, -1),
      title: titles[titles.length - 1],
      status,
      failureMessages: error ? [String(error.stack || error)] : [],
    };
    testResults.push({ name: test.file || "", assertionResults: [result] });
  };
  this.on("pass", note("passed"));
  this.on("fail", note("failed"));
  this.on("pending", note("pending"));
  // Mocha does not say that it has given up, so this does, as TAP would.
  this.on("end", () => this.failures && this.suite.bail() && console.log("Bail out!"));
  this.on("end", () => fs.writeFileSync(report, JSON.stringify({ testResults })));
};
