// Type-checks TypeScript, and emits nothing. Each line of input is a folder and files in it, separated by tabs.
// The answer has a line for each error (file, line and message, separated by tabs), and then an empty line.
const path = require("path");
const ts = require("typescript");

const options = {
  noEmit: true, strict: true, noImplicitAny: false, useUnknownInCatchVariables: false, types: [], skipLibCheck: true,
  target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler,
  allowImportingTsExtensions: true, esModuleInterop: true, experimentalDecorators: true, noErrorTruncation: false,
};
const host = ts.createCompilerHost(options);
const parse = host.getSourceFile;
const library = new Map();
host.getSourceFile = (name, ...rest) => {
  if (!name.startsWith(host.getDefaultLibLocation())) return parse(name, ...rest);
  if (!library.has(name)) library.set(name, parse(name, ...rest));
  return library.get(name);
};

require("readline").createInterface({ input: process.stdin }).on("line", (request) => {
  const [folder, ...files] = request.split("\t");
  const program = ts.createProgram(files.map((file) => path.join(folder, file)), options, host);
  for (const file of files) {
    const source = program.getSourceFile(path.join(folder, file));
    for (const error of program.getSemanticDiagnostics(source)) {
      const text = ts.flattenDiagnosticMessageText(error.messageText, " ").replaceAll(folder, "").replace(/\s+/g, " ");
      console.log([file, source.getLineAndCharacterOfPosition(error.start).line + 1, `TS${error.code} ${text}`].join("\t"));
    }
  }
  console.log("");
});
