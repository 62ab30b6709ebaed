// Loads each CommonJS file as if it were the first, with an empty module cache, and prints errors.
// It stands in for one process per file where a package has hundreds. Usage: FILE ...
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const compiled = new Map();
const resolved = new Map();

function resolve(folder, specifier) {
  const key = path.join(folder, specifier);
  if (!resolved.has(key)) resolved.set(key, require.resolve(key));
  return resolved.get(key);
}

function load(file, cache) {
  if (!compiled.has(file)) {
    const code = fs.readFileSync(file, "utf8");
    compiled.set(file, vm.compileFunction(code, ["module", "exports", "require"]));
  }
  if (!cache.has(file)) {
    const module = { exports: {} };
    cache.set(file, module);
    const inner = (specifier) => load(resolve(path.dirname(file), specifier), cache);
    compiled.get(file)(module, module.exports, inner);
  }
  return cache.get(file).exports;
}

for (const file of process.argv.slice(2)) {
  try {
    load(file, new Map());
  } catch (error) {
    console.log(String(error).split("\n")[0]);
  }
}
