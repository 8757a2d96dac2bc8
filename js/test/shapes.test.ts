// The browser's shapes and gestures against Python's, by way of tests/widgets/shapes.py.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { handles, isValid } from "../editor/handles";
import { drag, type Partition } from "../editor/moves";
import type { SetState } from "../generated/protocol";
import { bounds, membership } from "../shared/shapes";

function python(command: string, input?: unknown) {
  const options = { cwd: "..", input: JSON.stringify(input), maxBuffer: 1e8 };
  return JSON.parse(`${execFileSync("python", ["-m", "tests.widgets.shapes", command], options)}`);
}

const fixtures: { set: SetState; x: number[]; bounds: number[][] }[] = python("fixtures");

const partition = (sets: SetState[], changes: Partial<Partition> = {}): Partition => ({
  sets,
  locked: sets.map(() => false),
  linked: true,
  range: [0, 10],
  ...changes,
});

function dragged(from: Partition, set: number, name: string | null, dx: number, dy = 0) {
  return drag(from, { set, handle: handles(from.sets[set]).find((h) => h.name === name) }, dx, dy);
}

const triangle = (a: number, b: number, c: number) => ({ kind: "triangle", a, b, c });
const ramp = (start: number, end: number) => ({ kind: "ramp", start, end });
const THREE = [ramp(5, 2), triangle(2, 5, 8), ramp(5, 8)];

test("every shape has Python's degrees", () => {
  for (const { set, x, ...expected } of fixtures) {
    assert.ok(isValid(set), set.kind);
    bounds(set).forEach((shape, side) => {
      x.forEach((at, i) => {
        const error = Math.abs(membership(shape, at) - expected.bounds[side][i]);
        assert.ok(error < 1e-12, `${JSON.stringify(shape)} at ${at}`);
      });
    });
  }
});

test("a whole set moves without changing its form", () => {
  for (const { set } of fixtures) {
    const [moved] = dragged(partition([set]), 0, null, 1.5);
    for (const x of [0.3, 2.7, 4.4, 6.1]) {
      assert.ok(Math.abs(membership(moved, x + 1.5) - membership(set, x)) < 1e-9, set.kind);
    }
  }
});

test("every handle of every type-1 shape follows the pointer", () => {
  for (const { set } of fixtures.filter(({ set }) => !("upper" in set))) {
    for (const { name, x, axis } of handles(set).filter(({ axis }) => axis !== "y")) {
      const follows = [0.1, -0.1].some((dx) => {
        const [moved] = dragged(partition([set]), 0, name, dx);
        return Math.abs((handles(moved).find((h) => h.name === name)?.x ?? 0) - x - dx) < 0.011;
      });
      assert.ok(follows, `${set.kind} ${name} ${axis}`);
    }
  }
});

test("Python accepts whatever a drag makes", () => {
  const made = fixtures.flatMap(({ set }) =>
    handles(set).flatMap(({ name }) =>
      [-20, -1.7, -0.02, 0.02, 2.3, 20].map((dx) => dragged(partition([set]), 0, name, dx, dx)[0]),
    ),
  );
  assert.deepEqual(python("refusals", made), []);
});

test("neighbours move together, unless unlinked or locked", () => {
  const peak = (changes = {}) => dragged(partition(THREE, changes), 1, "b", 1);
  assert.deepEqual(peak(), [ramp(6, 2), triangle(2, 6, 8), ramp(6, 8)]);
  assert.deepEqual(peak({ linked: false }), [THREE[0], triangle(2, 6, 8), THREE[2]]);
  assert.deepEqual(peak({ locked: [true] }), [THREE[0], triangle(2, 6, 8), ramp(6, 8)]);
});

test("a drag stops before a corner passes the next or a ramp turns round", () => {
  const [low, medium, high] = dragged(partition(THREE), 1, "b", 9);
  assert.deepEqual([low, medium, high], [ramp(7.99, 2), triangle(2, 7.99, 8), ramp(7.99, 8)]);
});

test("a lower bound separates inwards and pushes the upper one outwards", () => {
  const set = { kind: "interval", lower: triangle(2, 5, 8), upper: triangle(2, 5, 8) };
  const foot = (dx: number) => dragged(partition([set]), 0, "lower a", dx)[0];
  assert.deepEqual(foot(1), { ...set, lower: triangle(3, 5, 8) });
  assert.deepEqual(foot(-1), { ...set, lower: triangle(1, 5, 8), upper: triangle(1, 5, 8) });
});
