// What a user does on the page, in the words that the page uses.

import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import type { BrowserContext, Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { open, site } from "./harness.ts";

/** A link of version 1, made as the manual says and not by the page's own code. */
export function linkTo(program: unknown): string {
  return `#v1=${deflateSync(JSON.stringify(program)).toString("base64url")}`;
}

export class Playground {
  readonly editor: Locator;
  readonly query: Locator;
  readonly transcript: Locator;
  readonly notices: Locator;

  constructor(readonly page: Page) {
    this.editor = page.getByRole("textbox", { name: "Editor" });
    this.query = page.getByRole("textbox", { name: "Query", exact: true });
    this.transcript = page.locator("#transcript");
    this.notices = page.getByRole("alert");
  }

  /** `address` follows the site's: a fragment, say. */
  static async open(address = "", user?: BrowserContext): Promise<Playground> {
    const playground = new Playground(await open(site.url + address, user));
    await playground.opened();
    return playground;
  }

  static withProgram(text: string, user?: BrowserContext): Promise<Playground> {
    return Playground.open(linkTo({ files: [{ name: "main.pl", text, load: true }] }), user);
  }

  async opened(): Promise<void> {
    await this.page.locator("main:not([inert])").waitFor();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.opened();
  }

  async goTo(fragment: string): Promise<void> {
    await this.page.evaluate((to) => location.assign(to), fragment);
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  press(name: string): Promise<void> {
    return this.button(name).click();
  }

  async until(...states: string[]): Promise<void> {
    await this.page.locator(states.map((state) => `#prompt[data-state=${state}]`).join()).waitFor();
  }

  /** Does something that starts a query, and waits until the query has begun. */
  async starting(act: () => Promise<void>): Promise<void> {
    await this.transcript.evaluate((view) =>
      view.querySelectorAll(".query").forEach((query) => query.classList.add("old")),
    );
    await act();
    await this.page.locator(".query:not(.old)").waitFor();
  }

  start(query: string): Promise<void> {
    return this.starting(async () => {
      await this.query.fill(query);
      await this.query.press("Enter");
    });
  }

  /** What a query shows, up to when it ends or waits for the user. */
  async ask(query: string): Promise<string> {
    await this.start(query);
    await this.until("idle", "more", "input");
    return this.latest();
  }

  /** What the transcript has below the last query, without the notes of what was loaded. */
  latest(): Promise<string> {
    return this.transcript.evaluate((view) => {
      const blocks = [...view.children];
      const texts = blocks.slice(blocks.findLastIndex((block) => block.matches(".query")) + 1).map((block) => {
        return (block.matches(".answer") ? block.firstChild?.textContent : block.textContent) ?? "";
      });
      return texts
        .filter((text) => !text.startsWith("Loaded "))
        .map((text) => text.replace(/\n$/, ""))
        .join("\n");
    });
  }

  async shows(text: string): Promise<void> {
    await expect.poll(() => this.transcript.textContent()).toContain(text);
  }

  async notifies(text: string): Promise<void> {
    await expect.poll(() => this.notices.textContent()).toContain(text);
  }

  /** The lines that the editor has drawn, which are all of them in a short file. */
  async source(): Promise<string> {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  async edit(text: string): Promise<void> {
    await this.editor.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  /** The records in the browser's storage, by their keys. Those in `put` are written first. */
  records(put: Record<string, unknown> = {}): Promise<Record<string, unknown>> {
    return this.page.evaluate(async (put) => {
      const done = <Result>(request: IDBRequest<Result>): Promise<Result> =>
        new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const store = (await done(indexedDB.open("hornbill"))).transaction("work", "readwrite").objectStore("work");
      for (const [key, record] of Object.entries(put)) store.put(record, key);
      const committed = new Promise((resolve) => (store.transaction.oncomplete = resolve));
      const [keys, values] = await Promise.all([done(store.getAllKeys()), done<unknown[]>(store.getAll()), committed]);
      return Object.fromEntries(keys.map((key, index) => [key as string, values[index]]));
    }, put);
  }

  async saves(text: string): Promise<void> {
    await expect.poll(async () => JSON.stringify(await this.records())).toContain(text);
    await this.page.waitForURL(/#work=/);
  }

  async drop(files: Record<string, Buffer>): Promise<void> {
    const encoded = Object.entries(files).map(([name, bytes]) => [name, bytes.toString("base64")]);
    await this.editor.evaluate((target, encoded) => {
      const dataTransfer = new DataTransfer();
      for (const [name, base64] of encoded)
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, encoded);
  }

  async downloaded(name: string): Promise<Buffer> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(name).last().click()]);
    return readFile(await download.path());
  }
}
