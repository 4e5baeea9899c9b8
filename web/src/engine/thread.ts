import { type Remote, wrap } from "comlink";
import { downloadEngine } from "./download.ts";

interface UsesEngine {
  start(module: WebAssembly.Module): Promise<void> | void;
}

/** A worker that has been given the engine. When it ends, for whatever reason, the calls that wait for it are rejected. */
export class Thread<Api extends UsesEngine> {
  readonly started: Promise<void>;
  private readonly api: Remote<Api>;
  private readonly waiting = new Set<(reason: Error) => void>();
  private ending?: Error;

  constructor(private readonly worker: Worker) {
    this.api = wrap<Api>(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      this.end(new Error(event.message || "its script could not be loaded"));
    };
    this.started = this.unlessEnded(async () => {
      const { module } = await downloadEngine();
      await (this.api as Remote<UsesEngine>).start(module);
    });
    this.started.catch((error: unknown) => this.end(error as Error));
  }

  get ended(): boolean {
    return this.ending !== undefined;
  }

  async call<Result>(use: (api: Remote<Api>) => Promise<Result>): Promise<Result> {
    await this.started;
    return this.unlessEnded(() => use(this.api));
  }

  end(reason = new Error("it was ended")): void {
    this.ending ??= reason;
    this.worker.terminate();
    for (const reject of this.waiting) reject(this.ending);
    this.waiting.clear();
  }

  private unlessEnded<Result>(begin: () => Promise<Result>): Promise<Result> {
    if (this.ending) return Promise.reject(this.ending);
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      void begin()
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }
}
