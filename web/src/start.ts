// The engine takes longest to get ready, so it is asked for before the rest of the page's code is even read.

import { downloadEngine } from "./engine/download.ts";

downloadEngine().catch(() => "The first query tries again, and reports a failure.");
void import("./main.ts");
