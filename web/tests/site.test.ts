import { expect, test } from "vitest";
import { open } from "./support/harness.ts";

test("the site opens from a sub-path", async () => {
  const page = await open();
  expect(await page.title()).toContain("hornbill");
});
