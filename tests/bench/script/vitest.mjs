// As much of Vitest as zod's tests use, on Node's own runner, which starts several times sooner.
export { test } from "node:test";
export { expect } from "expect";
