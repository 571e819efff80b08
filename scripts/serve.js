// Serves the built site on loopback. Without --port, it takes 8000 or the next port that is free.

import console from "node:console";
import { parseArgs } from "node:util";

import { context } from "esbuild";

const host = "127.0.0.1";
const { values } = parseArgs({
  options: { port: { type: "string" }, folder: { type: "string", default: "dist" } },
});
const server = await context({});
const { port } = await server.serve({ host, servedir: values.folder, port: values.port && Number(values.port) });
console.log(`spvlab is at http://${host}:${port}/`);
