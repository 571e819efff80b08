// Times the package in Node, beside native SPIRV-Tools in process. docs/performance.md has the method.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { test } from "@playwright/test";

import { assemble, check, disassemble, optimize, trace, validate } from "../../dist/pkg/node.js";
import { everyNth, figure, geometricMean, half, modules, peerTimes, printHeader, printRow } from "./figures";

/** The two sides take turns after this many modules, so both meet the same machine. */
const MODULES_PER_TURN = 25;
const FLAGS = ["-O", "--skip-validation"];

interface Feature {
  name: string;
  /** The job of peer-time that it stands beside. */
  peer?: "-O" | "as" | "dis" | "val";
  /** Does what is not timed, and gives what is. */
  prepare: (file: Buffer) => () => unknown;
}

const FEATURES: Feature[] = [
  { name: "optimize", peer: "-O", prepare: (file) => () => optimize(file, FLAGS) },
  { name: "trace", peer: "-O", prepare: (file) => () => trace(file, FLAGS) },
  { name: "assemble", peer: "as", prepare: (file) => () => assemble(file) },
  { name: "disassemble", peer: "dis", prepare: (file) => () => disassemble(file) },
  { name: "validate", peer: "val", prepare: (file) => () => validate(file) },
  { name: "check", prepare: (file) => check.bind(null, file, optimize(file, FLAGS)) },
];

test("the package", () => {
  console.warn = () => undefined;
  printHeader("The package in Node", ["Function", "Modules"], ["Count", "spvlab, ms", "Native peer, ms", "Speed-up"]);
  const large = modules("large");
  for (const feature of FEATURES) {
    const stride = feature.peer ? 1 : 10;
    // V8 compiles wasm well only once it has run for a while.
    for (const path of everyNth(modules("tuning"), stride)) ourTime(feature, inputOf(feature, path));
    report(feature, `${half} shaders`, everyNth(modules(half), stride));
    for (const path of [large[0], large.at(-1)]) report(feature, `\`${basename(path, ".spv")}\``, [path]);
  }
});

function report(feature: Feature, label: string, paths: string[]): void {
  const pairs: { ours: number; peer?: number }[] = [];
  for (let start = 0; start < paths.length; start += MODULES_PER_TURN) {
    const turn = paths.slice(start, start + MODULES_PER_TURN).map((path) => inputOf(feature, path));
    const peer = feature.peer && peerTimes(feature.peer, turn);
    pairs.push(...turn.map((path, index) => ({ ours: ourTime(feature, path), peer: peer?.[index] })));
  }
  const timed = pairs.filter((pair) => !Number.isNaN(pair.peer));
  const ours = geometricMean(timed.map((pair) => pair.ours));
  const peer = geometricMean(timed.map((pair) => pair.peer));
  const comparison = feature.peer ? [figure(peer), `${figure(peer / ours)}x`] : ["", ""];
  printRow(`\`${feature.name}\``, label, String(timed.length), figure(ours), ...comparison);
}

const inputOf = (feature: Feature, path: string): string => (feature.peer === "as" ? `${path}asm` : path);

/** The best of up to five runs, as for the peer. */
function ourTime(feature: Feature, path: string): number {
  const work = feature.prepare(readFileSync(path));
  let [best, spent] = [Infinity, 0];
  for (let count = 0; count < 5 && spent < 500; count++) {
    const start = performance.now();
    work();
    const took = performance.now() - start;
    [best, spent] = [Math.min(best, took), spent + took];
  }
  return best;
}
