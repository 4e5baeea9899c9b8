import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { newUser, open } from "./support/harness.ts";
import { Playground } from "./support/playground.ts";
import { DIST, serve, type Site } from "./support/server.ts";

/** With a server of its own, which the test may change or close. */
async function visit(prepare: (site: Site) => void = () => undefined): Promise<{ user: Playground; site: Site }> {
  const site = await serve();
  onTestFinished(() => site.close());
  prepare(site);
  const user = new Playground(await open(site.url, await newUser({ serviceWorkers: "allow" })));
  await user.opened();
  return { user, site };
}

const keptOffline = (user: Playground): Promise<void> =>
  expect.poll(() => user.page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");

test("the engine is downloaded once, and then everything works with no server", async () => {
  const { user, site } = await visit();
  await keptOffline(user);
  expect(site.sent.filter(({ path }) => /\.(bin|wasm)$/.test(path))).toHaveLength(1);
  await site.close();

  await user.reload();
  await user.goTo("#example=family.pl");
  await user.press("Check");
  await user.page.getByText("3 of 4 pass.").waitFor();
  await user.editor.locator(".pl-call").first().waitFor();
  expect(await user.ask("X #= 1 + 2.")).toBe("X = 3.");
});

test("an update breaks no open tab, and leaves no old cache", async () => {
  const { user, site } = await visit();
  await keptOffline(user);
  const [old] = await user.page.evaluate(() => caches.keys());

  // The new build has other assets, and the server no longer has the old ones.
  for (const { path } of site.sent) if (path.startsWith("assets/")) site.overrides.set(path, null);
  const worker = await readFile(join(DIST, "sw.js"), "utf8");
  site.overrides.set("sw.js", worker.replace(/.*/, 'const BUILD = { version: "next", assets: ["assets/next.js"] };'));
  site.overrides.set("assets/next.js", "");
  site.overrides.set("index.html", "<!doctype html><title>The next build</title>");
  await user.page.evaluate(async () => {
    await (await navigator.serviceWorker.ready).update();
  });
  await expect
    .poll(() => user.page.evaluate(async () => (await navigator.serviceWorker.ready).waiting?.state))
    .toBe("installed");

  await user.ask("true.");
  await user.edit("needs(a_new_worker).");
  expect(await user.ask("needs(X).")).toBe("X = a_new_worker.");
  const next = await open(site.url, user.page.context());
  expect(await next.title()).toBe("The next build");

  // The same host, but outside the playground's folder.
  await next.goto(new URL("/", site.url).href);
  await user.page.close();
  await expect.poll(() => next.evaluate(() => caches.keys())).toEqual([old.replace(/\S+$/, "next")]);
});

test("a failed download is reported, and tried again", async () => {
  const engine = /assets\/engine[^"]*/.exec(await readFile(join(DIST, "sw.js"), "utf8"))?.[0] ?? "";
  const { user, site } = await visit(({ overrides }) => overrides.set(engine, null));
  expect(await user.ask("true.")).toContain("The engine could not be started: the server answered 404");
  site.overrides.clear();
  // A download that began before the server was mended may fail once more.
  await expect.poll(() => user.ask("true.")).toBe("true.");
});

test("the page's policy allows no other host", async () => {
  const user = await Playground.open();
  const policy = (await user.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content")) ?? "";
  const sources = policy.split(";").flatMap((directive) => directive.trim().split(" ").slice(1));
  expect(policy).toContain("default-src 'none'");
  expect(new Set(sources)).toEqual(
    new Set(["'none'", "'self'", "'wasm-unsafe-eval'", "'unsafe-inline'", "data:", "blob:"]),
  );
});

test("opened from a disk, the page says that it needs a server", async () => {
  const warning = "must be opened from a web server";
  const fromDisk = await open(pathToFileURL(join(DIST, "index.html")).href);
  expect(await fromDisk.getByText(warning).isVisible()).toBe(true);
  const { page } = await Playground.open();
  expect(await page.getByText(warning).isVisible()).toBe(false);
});
