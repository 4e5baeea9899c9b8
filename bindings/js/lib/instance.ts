/** One instance of the WebAssembly, and the calls both ways. `../src/lib.rs` is the other side. */

import { zoneAt } from "./clock.js";
import { EngineCrashed } from "./errors.js";
import { compiledModule } from "./module.js";
import { decodeError } from "./wire.js";
import type { WireError, WireText } from "./wire.js";

/** What the engine asks of its predicates in JavaScript. */
export type PredicateQuestion =
  { call: number; args: WireText } | { next: number } | { cut: number };

type Question =
  | PredicateQuestion
  | { panic: string }
  | { wallTime: true }
  | { entropy: true }
  | { shouldStop: true }
  | { zoneAt: number; name: string | null };

/** What a running engine calls. None may throw, as that would leave the engine half-way. */
export interface Callbacks {
  write(isError: boolean, bytes: Uint8Array): void;
  /** At most `room` bytes, none at the end of the input, or `null` if they must be waited for. */
  read(room: number): Uint8Array | null;
  predicate(question: PredicateQuestion): unknown;
  shouldStop(): boolean;
}

const NO_BYTES = new Uint8Array();

const SILENT: Callbacks = {
  write: () => undefined,
  read: () => NO_BYTES,
  predicate: () => null,
  shouldStop: () => false,
};

interface Exports {
  memory: WebAssembly.Memory;
  serve(jsonLength: number, contentLength: number): void;
}

type Response = { value: unknown } | { error: WireError } | { refusal: string };

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Instance {
  callbacks = SILENT;
  #exports!: Exports;
  /** The bytes that the engine is about to fetch. */
  #offer: Uint8Array[] = [];
  #response: Response = { value: null };
  #content: Uint8Array = NO_BYTES;
  #panic: string | undefined;
  #crash: EngineCrashed | undefined;

  static async create(): Promise<Instance> {
    const instance = new Instance();
    const made = await WebAssembly.instantiate(await compiledModule(), {
      host: instance.#imports(),
    });
    instance.#exports = made.exports as unknown as Exports;
    return instance;
  }

  request(request: object, content: Uint8Array = NO_BYTES): unknown {
    if (this.#crash) throw this.#crash;
    const json = encoder.encode(JSON.stringify(request));
    this.#offer = [json, content];
    try {
      this.#exports.serve(json.length, content.length);
    } catch (cause) {
      // Rust says why it panics, but traps without a word when it is refused memory.
      const why = this.#panic ?? `${String(cause)}; it may have run out of memory`;
      throw (this.#crash = new EngineCrashed(`the Prolog engine has crashed: ${why}`, { cause }));
    }
    const response = this.#response;
    if ("error" in response) throw decodeError(response.error);
    if ("refusal" in response) throw new Error(response.refusal);
    return response.value;
  }

  get hasCrashed(): boolean {
    return this.#crash !== undefined;
  }

  /** The bytes that came with the latest response. */
  takeContent(): Uint8Array {
    const content = this.#content;
    this.#content = NO_BYTES;
    return content;
  }

  /** Valid only until the engine goes on. Addresses above 2 GiB arrive as negative numbers. */
  #view(address: number, length: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, length >>> 0);
  }

  #json(address: number, length: number): unknown {
    return JSON.parse(decoder.decode(this.#view(address, length)));
  }

  #offered(bytes: Uint8Array): number {
    this.#offer = [bytes];
    return bytes.length;
  }

  #answer(question: Question): unknown {
    if ("panic" in question) return (this.#panic = question.panic);
    if ("wallTime" in question) return Date.now() / 1000;
    if ("entropy" in question) return String(crypto.getRandomValues(new BigUint64Array(1))[0]);
    if ("shouldStop" in question) return this.callbacks.shouldStop();
    if ("zoneAt" in question) return zoneAt(question.zoneAt, question.name);
    return this.callbacks.predicate(question);
  }

  #imports(): WebAssembly.ModuleImports {
    const born = performance.now();
    return {
      receive: (address: number): void => {
        for (const bytes of this.#offer.splice(0)) {
          this.#view(address, bytes.length).set(bytes);
          address += bytes.length;
        }
      },
      respond: (json: number, length: number, content: number, contentLength: number): void => {
        this.#response = this.#json(json, length) as Response;
        this.#content = contentLength === 0 ? NO_BYTES : this.#view(content, contentLength).slice();
      },
      ask: (json: number, length: number): number => {
        const answer = this.#answer(this.#json(json, length) as Question);
        return this.#offered(encoder.encode(JSON.stringify(answer ?? null)));
      },
      write: (isError: number, bytes: number, length: number): void => {
        this.callbacks.write(isError !== 0, this.#view(bytes, length));
      },
      read: (room: number): number => {
        const bytes = this.callbacks.read(room);
        return bytes ? this.#offered(bytes) : -1;
      },
      monotonic: (): number => performance.now() - born,
    };
  }
}
