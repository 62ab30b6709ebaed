/** Shows, keeps and undoes a run, or one file or hunk of it. */

/** @import { Hub } from "./hub" */
/** @import { Part, Refusal } from "./protocol" */
/** @import { RunTabs } from "./runTabs" */

const { commands, Uri, window } = require("vscode");
const { isRefusal } = require("./hub");
const { scopeOf } = require("./runTabs");
const { toast } = require("./toasts");
const { listed, plain } = require("./words");
const { confirm, goTo } = require("./workbench");

/** In each method, a `run` of null is the newest that has anything pending. */
class Runs {
  #hub;
  #tabs;

  /** @param {Hub} hub @param {RunTabs} tabs */
  constructor(hub, tabs) {
    this.#hub = hub;
    this.#tabs = tabs;
  }

  /** @param {number | null} run @param {Part} part */
  async show(run, part) {
    const diff = await this.#hub.run("tephra.diffRun", run);
    if (diff?.files.length === 0) {
      void toast("information", `Tephra: nothing of run ${diff.run} is pending.`);
    } else if (diff) await this.#tabs.open(diff, part);
    return diff;
  }

  /** @param {number | null} run @param {Part} part */
  async keep(run, part) {
    const result = await this.#hub.run("tephra.keepRun", run, part);
    if (result) confirm(`Kept ${result.kept ? "" : "part of "}run ${result.run}`);
    await this.#tabs.settle();
    return result;
  }

  /** @param {number | null} run @param {Part} part */
  async undo(run, part) {
    // The answer to a conflict may come much later, when another run is the newest.
    const chosen = run ?? (await this.#newest());
    const result = await this.#hub.execute("tephra.undoRun", chosen, part);
    if (isRefusal(result)) {
      if (result.error.conflicts) void this.#offerTheRest(chosen, part, result.error);
      return undefined;
    }
    if (result) confirm(result.summary);
    await this.#tabs.settle();
    return result;
  }

  async #newest() {
    const listing = await this.#hub.run("tephra.runs");
    return listing?.runs.find(({ files }) => files.length > 0)?.run ?? null;
  }

  /** @param {number | null} run @param {Part} part @param {Refusal["error"]} error */
  async #offerTheRest(run, part, error) {
    const { conflicts = [], rest, cause } = error;
    const places = conflicts.map((one) => ({ ...one, label: plain(`${one.name}:${one.line}`) }));
    const where = listed(places.map(({ label }) => label));
    const message = cause
      ? `Tephra: nothing was undone, because run ${run} conflicts at ${where}. ${cause}`
      : `Tephra: nothing was undone, because run ${run} has been changed since at ${where}.`;
    const buttons = [...(rest ? ["Undo the Rest"] : []), "Show Conflict"];
    const choice = await toast("error", message, buttons);
    if (choice === "Undo the Rest") await this.undo(run, { ...part, rest: true });
    if (choice !== "Show Conflict") return;
    const title = `Conflicts of Run ${run}`;
    const place = places.length > 1 ? await window.showQuickPick(places, { title }) : places[0];
    if (place) await goTo(place.uri, place.line);
    if (rest) await this.#offerTheRest(run, part, error);
  }
}

/** @param {Runs} runs */
function registerRunCommands(runs) {
  /** @param {string} name @param {"show" | "keep" | "undo"} method */
  const register = (name, method) =>
    commands.registerCommand(name, (run, part) =>
      // A tab's button gives its URI, and then something that is no part.
      run instanceof Uri
        ? runs[method](scopeOf(run).run, scopeOf(run).part)
        : runs[method](run ?? null, part ?? {}),
    );
  return [
    register("tephra.diffRun", "show"),
    register("tephra.keepRun", "keep"),
    register("tephra.undoRun", "undo"),
    register("tephra.keepFile", "keep"),
    register("tephra.undoFile", "undo"),
  ];
}

exports.registerRunCommands = registerRunCommands;
exports.Runs = Runs;
