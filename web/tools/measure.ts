// Measures a first visit to web/dist: what it downloads, and how soon it has its first answer.

import { gzipSync } from "node:zlib";
import { launch } from "../tests/support/chromium.ts";
import { serve } from "../tests/support/server.ts";

const MOST_BYTES = 3_000_000;
const VISITS = 5;

/** Runs in the page. It presses Run as soon as a user could, and notes the time since navigation began. */
function runAtOnce(): void {
  let pressed = false;
  const observer = new MutationObserver(() => {
    if (!pressed && document.querySelector("main:not([inert])")) {
      pressed = true;
      document.getElementById("run")?.click();
    }
    if (!document.querySelector(".answer")) return;
    performance.mark("answered");
    observer.disconnect();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true });
}

const [browser, site] = await Promise.all([launch(), serve()]);
const times: number[] = [];
for (let visit = 0; visit < VISITS; visit++) {
  site.sent.length = 0;
  const page = await browser.newPage();
  await page.addInitScript(runAtOnce);
  await page.goto(site.url);
  await page.locator(".answer").waitFor({ timeout: 120_000 });
  times.push(Math.round(await page.evaluate(() => performance.getEntriesByName("answered")[0].startTime)));
  // By now the page has asked for all that it needs: the analysis too, and the offline copy.
  await page.locator(".pl-bundledCall").first().waitFor();
  await page.evaluate(async () => {
    await navigator.serviceWorker.ready;
  });
  await page.close();
}
await Promise.all([browser.close(), site.close()]);

// Every request counts, those for the offline copy too.
const compressed = site.sent.reduce((sum, { body }) => sum + gzipSync(body).length, 0);
const plain = site.sent.reduce((sum, { body }) => sum + body.length, 0);
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;
console.log(
  `First load: ${megabytes(compressed)} with gzip, ${megabytes(plain)} from a server that compresses nothing, in ${site.sent.length} requests`,
);
console.log(
  `First answer: ${times.toSorted((a, b) => a - b)[Math.floor(VISITS / 2)]} ms after navigation (the median of ${times.join(", ")})`,
);
if (compressed > MOST_BYTES) {
  console.error(`The first load is over ${megabytes(MOST_BYTES)}.`);
  process.exitCode = 1;
}
