// Bundles every directory that has an index file. `node build.mjs editor` builds only that one.
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../fuzzywidgets/widgets/static";
const requestedBundles = process.argv.slice(2);
const entryPoints = readdirSync(".", { withFileTypes: true })
  .filter(
    (entry) =>
      entry.isDirectory() && (!requestedBundles.length || requestedBundles.includes(entry.name)),
  )
  .flatMap(({ name }) =>
    readdirSync(name)
      .filter((file) => /^index\.tsx?$/.test(file))
      .map((file) => ({ in: `${name}/${file}`, out: name })),
  );

const { metafile } = await build({
  entryPoints,
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".css": "text" },
  // Some hosts have an AMD loader, which plotly would register with instead of exporting.
  define: { "define.amd": "false" },
  logLevel: "warning",
  metafile: true,
});

// Bundles ship in wheels and exported pages, so append the licences of their dependencies.
for (const [bundle, { inputs }] of Object.entries(metafile.outputs)) {
  const packageNames = Object.keys(inputs).flatMap(
    (file) => file.match(/(?<=node_modules\/)[^/]+/) ?? [],
  );
  for (const name of new Set(packageNames)) {
    appendFileSync(bundle, `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`)}*/\n`);
  }
}

if (!requestedBundles.length) {
  const builtFiles = new Set(entryPoints.map(({ out }) => `${out}.js`));
  for (const file of readdirSync(outdir)) if (!builtFiles.has(file)) rmSync(`${outdir}/${file}`);
}
