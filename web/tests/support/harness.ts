// Importing this gives a test file a server for web/dist and a browser.

import type { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launch } from "./chromium.ts";
import { serve, type Site } from "./server.ts";

let browser: Browser;
export let site: Site;

beforeAll(async () => {
  [browser, site] = await Promise.all([launch(), serve()]);
});
afterAll(async () => {
  await Promise.all([browser.close(), site.close()]);
});

/** A new user, with empty storage. The test fails if one of their pages throws, or asks another host for anything. */
export async function newUser(options: BrowserContextOptions = {}): Promise<BrowserContext> {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 760 },
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(60_000);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith("http") && hostname !== "127.0.0.1") faults.push(`an outside request: ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context;
}

/** Opens the playground, or another address, in a new tab. */
export async function open(address = site.url, user?: BrowserContext): Promise<Page> {
  const page = await (user ?? (await newUser())).newPage();
  await page.goto(address);
  return page;
}
