"""The extension's waiting, in plain Node.js."""

import subprocess

from tests.editors.vscode.code_server import EXTENSION

# Real timers are up to a millisecond early by the clock, now and then. These always are.
WAIT_WITH_EARLY_TIMERS = """
const Module = require("node:module");
const { _load } = Module;
Module._load = (name, ...rest) => (name === "vscode" ? {} : _load(name, ...rest));
let now = 0;
Date.now = () => now;
globalThis.setTimeout = (callback, delay) => {
  now += Math.max(delay - 1, 1);
  setImmediate(callback);
};
require("./src/workbench").before(4000, new Promise(() => {})).then(() => console.log(now));
"""


def test_a_wait_that_expires_ends_no_sooner_than_its_deadline(editor_program):
    command = [editor_program("node"), "-e", WAIT_WITH_EARLY_TIMERS]
    assert int(subprocess.check_output(command, cwd=EXTENSION)) == 4000
