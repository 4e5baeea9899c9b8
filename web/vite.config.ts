import { defineConfig } from "vite";
import { packedEngine, serviceWorker } from "./tools/plugins.ts";

export default defineConfig({
  base: "./",
  plugins: [packedEngine(), serviceWorker()],
  worker: { format: "es" },
  build: {
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licences.txt" },
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
});
