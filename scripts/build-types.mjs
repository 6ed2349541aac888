// Writes the library's declarations: those of src/index.ts and of what they import, and no others.
// Usage: node scripts/build-types.mjs [FOLDER]
import { dirname, resolve } from "node:path";
import ts from "typescript";

function fail(diagnostic) {
  const text = ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n");
  throw new Error(`${diagnostic.file?.fileName ?? "tsconfig.build.json"}: ${text}`);
}

const { fileNames, options } = ts.getParsedCommandLineOfConfigFile(
  "tsconfig.build.json",
  { outDir: resolve(process.argv[2] ?? "dist/types"), noCheck: true },
  { ...ts.sys, onUnRecoverableConfigFileDiagnostic: fail },
);
const program = ts.createProgram(fileNames, options);

const reached = new Set([resolve("src/index.ts")]);
for (const source of reached) {
  const { diagnostics } = program.emit(program.getSourceFile(source), (path, text) => {
    ts.sys.writeFile(path, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith(".")) reached.add(resolve(dirname(source), fileName.replace(/\.js$/, ".ts")));
    }
  });
  diagnostics.forEach(fail);
}
