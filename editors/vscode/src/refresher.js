/** Runs one refresh at a time, and gathers a burst of requests into one. */

// After a slow refresh the next waits this many times as long, which leaves the hub to the agents.
const BACKOFF = 5;

class Refresher {
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #last = Promise.resolve();
  #lastDuration = 0;
  #refresh;
  #delay;

  /** @param {() => Promise<void>} refresh @param {() => number} delay In milliseconds. */
  constructor(refresh, delay) {
    this.#refresh = refresh;
    this.#delay = delay;
  }

  /** It waits for a refresh that is under way too, so requests never pile up at a slow hub. */
  soon() {
    const delay = Math.max(this.#delay(), BACKOFF * this.#lastDuration);
    this.#timer ??= setTimeout(() => this.#last.then(() => this.now()), delay);
  }

  now() {
    this.dispose();
    const timed = async () => {
      const start = performance.now();
      await this.#refresh();
      this.#lastDuration = performance.now() - start;
    };
    this.#last = this.#last.then(timed, timed);
    return this.#last;
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

exports.Refresher = Refresher;
