/** JSON-RPC in LSP's framing, over a child process's standard streams. */

/** @import { Readable, Writable } from "node:stream" */

const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;

/** @typedef {(params: any) => unknown} Handler */

class Connection {
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #pending = new Map();
  #lastId = 0;
  #closed = false;
  #output;
  #handlers;
  #log;

  /**
   * @param {Readable} input
   * @param {Writable} output
   * @param {Map<string, Handler>} handlers For requests and notifications alike.
   * @param {(error: unknown) => void} log
   */
  constructor(input, output, handlers, log) {
    this.#output = output;
    this.#handlers = handlers;
    this.#log = log;
    output.on("error", log);
    /** Settles when the other side has gone, or has sent something that is not LSP. */
    this.closed = this.#listen(input);
  }

  /** @param {string} method @param {unknown} [params] */
  notify(method, params) {
    this.#send({ method, params });
  }

  /** @param {string} method @param {unknown} [params] @returns {Promise<any>} */
  async request(method, params) {
    if (this.#closed) throw new Error("The connection to Tephra has ended.");
    const id = ++this.#lastId;
    const answer = Promise.withResolvers();
    this.#pending.set(id, answer);
    this.#send({ id, method, params });
    return answer.promise;
  }

  /** @param {object} message */
  #send(message) {
    if (this.#closed) return;
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.#output.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  /** @param {Readable} input */
  async #listen(input) {
    try {
      for await (const body of bodies(input)) void this.#receive(JSON.parse(body));
    } catch (error) {
      this.#log(error);
    }
    this.#closed = true;
    for (const { reject } of this.#pending.values()) {
      reject(new Error("The connection to Tephra ended before it answered."));
    }
  }

  /** @param {{ id?: any, method?: string, params?: unknown, result?: unknown, error?: Error }} _ */
  async #receive({ id, method, params, result, error }) {
    if (method !== undefined) {
      const answer = await this.#handle(method, params);
      if (id !== undefined) this.#send({ id, ...answer });
      return;
    }
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new Error(error.message));
    else pending?.resolve(result);
  }

  /** @param {string} method @param {unknown} params */
  async #handle(method, params) {
    const handler = this.#handlers.get(method);
    if (!handler) return { error: { code: METHOD_NOT_FOUND, message: `No method ${method}` } };
    try {
      return { result: (await handler(params)) ?? null };
    } catch (error) {
      this.#log(error);
      return { error: { code: INTERNAL_ERROR, message: String(error) } };
    }
  }
}

/**
 * Each message's body. The chunks of a long one are joined once, when the last has come.
 * @param {AsyncIterable<Buffer>} input
 */
async function* bodies(input) {
  /** @type {Buffer[]} */
  let chunks = [];
  let missing = 0;
  for await (const chunk of input) {
    chunks.push(chunk);
    missing -= chunk.length;
    if (missing > 0) continue;
    let data = Buffer.concat(chunks);
    for (let body = bodyIn(data); body; body = bodyIn(data)) {
      missing = body.end - data.length;
      if (missing > 0) break;
      yield data.toString("utf8", body.start, body.end);
      data = data.subarray(body.end);
    }
    chunks = [data];
  }
}

/** Where the first body lies, once its header is whole. @param {Buffer} data */
function bodyIn(data) {
  const headerEnd = data.indexOf("\r\n\r\n");
  if (headerEnd < 0) return undefined;
  const length = /^Content-Length: *(\d+)/im.exec(data.toString("latin1", 0, headerEnd));
  if (!length) throw new Error("A message has no Content-Length.");
  const start = headerEnd + 4;
  return { start, end: start + Number(length[1]) };
}

exports.Connection = Connection;
