/** The connection to the hub, through `tephra lsp`. */

/** @import { ChildProcess } from "node:child_process" */
/** @import { CommandResults, FromHub, Refusal, Status, ToHub } from "./protocol" */

const { execFile, spawn } = require("node:child_process");
const { homedir } = require("node:os");
const { promisify } = require("node:util");
const { commands, Disposable, EventEmitter, window } = require("vscode");
const { initializeParams } = require("./lsp");
const { Connection } = require("./rpc");
const { program } = require("./settings");
const { plain } = require("./words");
const { before } = require("./workbench");

// Windows looks for a program in the working directory first, so that must not be the workspace.
const PROCESS_OPTIONS = { cwd: homedir(), windowsHide: true };
const STOP_PATIENCE_MS = 2000;
// A program that ends this many times within this period is not started again.
const MOST_ENDINGS = 5;
const ENDINGS_PERIOD_MS = 180_000;

/** This starts `tephra lsp` again if it ends, and `tephra lsp` does the same for the hub. */
class Hub {
  /** @type {EventEmitter<void>} */
  #connected = new EventEmitter();
  /** A new `tephra lsp` is ready, and knows of no document yet. */
  onConnected = this.#connected.event;
  /** @type {EventEmitter<void>} */
  #reset = new EventEmitter();
  /** The hub has gone or been replaced: its marks, questions and status no longer hold. */
  onReset = this.#reset.event;
  /** @type {EventEmitter<void>} */
  #activity = new EventEmitter();
  /** The history has changed. */
  onActivity = this.#activity.event;
  /** @type {EventEmitter<void>} */
  #statusChanged = new EventEmitter();
  onStatus = this.#statusChanged.event;
  /** @type {Status | undefined} Undefined while there is no hub. */
  status;

  #output = window.createOutputChannel("Tephra");
  /** @type {Map<string, (params: any) => unknown>} */
  #handlers = new Map();
  /** @type {{ child: ChildProcess, connection: Connection, ready: boolean } | undefined} */
  #relay;
  #connecting = Promise.resolve();
  /** @type {number[]} */
  #endings = [];

  constructor() {
    this.on("tephra/reset", () => this.#reset.fire());
    this.on("tephra/activity", () => this.#activity.fire());
    this.on("tephra/status", (status) => this.#setStatus(status));
    this.onReset(() => this.#setStatus(undefined));
  }

  get warnings() {
    return this.status?.warnings ?? [];
  }

  get isRunning() {
    return this.#relay?.ready === true;
  }

  /**
   * Handles one of the hub's requests or notifications.
   * @template {keyof FromHub} Method
   * @param {Method} method
   * @param {FromHub[Method]} handler
   */
  on(method, handler) {
    this.#handlers.set(method, handler);
    return new Disposable(() => this.#handlers.delete(method));
  }

  /**
   * Dropped while there is no connection, since a new one is told everything afresh.
   * @template {keyof ToHub} Method
   * @param {Method} method
   * @param {ToHub[Method]} params
   */
  notify(method, params) {
    if (this.#relay?.ready) this.#relay.connection.notify(method, params);
  }

  /**
   * For what is only displayed. Undefined means that there is no hub, or that it failed.
   * @param {string} method
   * @param {object} params
   */
  async query(method, params) {
    if (!this.#relay?.ready) return undefined;
    return this.#relay.connection.request(method, params).catch(this.#log);
  }

  /**
   * Runs a command that only reads, as `query` does.
   * @template {keyof CommandResults} Name
   * @param {Name} command
   * @param {unknown[]} args
   * @returns {Promise<CommandResults[Name] | undefined>}
   */
  async read(command, ...args) {
    const result = await this.query("workspace/executeCommand", { command, arguments: args });
    return result?.error ? undefined : result;
  }

  /**
   * Runs a command for the human, connecting first if need be. Undefined means that that failed.
   * @template {keyof CommandResults} Name
   * @param {Name} command
   * @param {unknown[]} args
   * @returns {Promise<CommandResults[Name] | Refusal | undefined>}
   */
  async execute(command, ...args) {
    await this.#connecting;
    if (!this.isRunning) await this.connect();
    if (!this.#relay?.ready) return undefined;
    return this.#relay.connection.request("workspace/executeCommand", { command, arguments: args });
  }

  /**
   * As `execute`, but a refusal too is undefined. The human has been told why.
   * @template {keyof CommandResults} Name
   * @param {Name} command
   * @param {unknown[]} args
   * @returns {Promise<CommandResults[Name] | undefined>}
   */
  async run(command, ...args) {
    const result = await this.execute(command, ...args);
    return isRefusal(result) ? undefined : result;
  }

  /** Connects afresh, after any attempt that is under way. */
  connect() {
    return this.#inTurn(async () => {
      this.#endings = [];
      await this.stop();
      if (await programRuns()) await this.#start();
    });
  }

  async stop() {
    const relay = this.#relay;
    if (!relay) return;
    // This goes first, so that the hub takes no question that the reset ends for a no.
    const shutDown = relay.connection.request("shutdown").catch(this.#log);
    this.#forgetRelay();
    const deadline = Date.now() + STOP_PATIENCE_MS;
    await before(deadline, shutDown);
    relay.connection.notify("exit");
    await before(deadline, relay.connection.closed);
    relay.child.kill();
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    this.#connecting = this.#connecting.then(step).catch(this.#log);
    return this.#connecting;
  }

  async #start() {
    if (this.#relay) return;
    const child = spawn(program(), ["lsp"], PROCESS_OPTIONS).on("error", this.#log);
    child.stderr.setEncoding("utf8").on("data", (text) => this.#output.append(text));
    const connection = new Connection(child.stdout, child.stdin, this.#handlers, this.#log);
    const relay = { child, connection, ready: false };
    this.#relay = relay;
    void connection.closed.then(() => {
      child.kill();
      if (this.#relay === relay) this.#afterEnding();
    });
    await connection.request("initialize", initializeParams());
    connection.notify("initialized", {});
    relay.ready = true;
    this.#connected.fire();
  }

  #afterEnding() {
    this.#forgetRelay();
    const now = Date.now();
    this.#endings = [...this.#endings.filter((time) => now - time < ENDINGS_PERIOD_MS), now];
    if (this.#endings.length < MOST_ENDINGS) {
      void this.#inTurn(() => this.#start());
      return;
    }
    void warn(`"${program()} lsp" keeps ending. Its output says why.`, {
      "Show Output": () => this.#output.show(),
    });
  }

  /** @param {Status | undefined} status */
  #setStatus(status) {
    this.status = status;
    this.#statusChanged.fire();
  }

  #forgetRelay() {
    this.#relay = undefined;
    this.#reset.fire();
  }

  /** @param {unknown} error */
  #log = (error) => this.#output.appendLine(String(error));
}

/** @param {unknown} result @returns {result is Refusal} */
function isRefusal(result) {
  return result instanceof Object && "error" in result;
}

async function programRuns() {
  try {
    await promisify(execFile)(program(), ["--version"], PROCESS_OPTIONS);
    return true;
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    const problem = code === "ENOENT" ? "was not found" : `does not run (${code})`;
    const fix = `Run "uv tool install ." in Tephra's source folder, or set tephra.command to its path.`;
    void warn(`"${program()}" ${problem}. ${fix}`, {
      "Open Setting": () =>
        commands.executeCommand("workbench.action.openSettings", "tephra.command"),
    });
    return false;
  }
}

/** @param {string} message @param {Record<string, () => unknown>} remedies */
async function warn(message, remedies) {
  /** @type {typeof remedies} */
  const buttons = { ...remedies, "Try Again": () => commands.executeCommand("tephra.reconnect") };
  const choice = await window.showWarningMessage(
    plain(`Tephra: ${message}`),
    ...Object.keys(buttons),
  );
  if (choice) await buttons[choice]?.();
}

exports.Hub = Hub;
exports.isRefusal = isRefusal;
