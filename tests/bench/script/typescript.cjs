// One TypeScript process for a whole sweep: it lists definitions and exports, and is the peer.
// Usage: node typescript.cjs ROOT. Each line of input is [method, ...arguments], in JSON.
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");

const root = process.argv[2];
const ts = require(require.resolve("typescript", { paths: [root] }));
const absolute = (file) => path.join(root, file);
const parse = (file, text) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);

let config;
let state;
const versions = new Map();
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => config.options,
  getScriptFileNames: () => config.fileNames,
  getScriptVersion: (file) => (file.includes("/node_modules/") ? "" : version(file)),
  getScriptSnapshot: (file) =>
    fs.existsSync(file) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(file)) : undefined,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getProjectVersion: () => state,
});

function version(file) {
  const text = ts.sys.readFile(file) ?? "";
  if (!versions.has(text)) versions.set(text, String(versions.size));
  return versions.get(text);
}

function program() {
  const { config: json } = ts.readConfigFile(absolute("tsconfig.json"), ts.sys.readFile);
  config = ts.parseJsonConfigFileContent(json, ts.sys, root, {}, absolute("tsconfig.json"));
  state = config.fileNames.map((file) => [file, version(file)]).join();
  return service.getProgram();
}

function declared(statement) {
  const nodes = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations
    : [statement];
  const [{ name, initializer }] = nodes;
  const imported = /^require\(/.test(initializer?.getText() ?? "");
  return nodes.length === 1 && name && ts.isIdentifier(name) && !imported ? name : undefined;
}

function apply(changes) {
  for (const { fileName, textChanges } of changes) {
    let text = ts.sys.readFile(fileName) ?? "";
    const ordered = [...textChanges].sort((a, b) => a.span.start - b.span.start);
    for (const { span, newText } of ordered.reverse()) {
      text = text.slice(0, span.start) + newText + text.slice(span.start + span.length);
    }
    fs.writeFileSync(fileName, text);
  }
}

const format = ts.getDefaultFormatCodeSettings("\n");
const preferences = { allowTextChangesInNewFiles: true };

const methods = {
  // Each top-level definition's name and line.
  definitions(file) {
    const source = parse(file, ts.sys.readFile(absolute(file)));
    const names = source.statements.map(declared).filter(Boolean);
    return names.map((name) => [
      name.text,
      source.getLineAndCharacterOfPosition(name.getStart()).line + 1,
    ]);
  },

  importLines(file, text) {
    const source = parse(file, text);
    const line = (offset) => source.getLineAndCharacterOfPosition(offset).line;
    const commonjs = /^((const|let|var) [^=]+= )?require\(|^(module\.)?exports\b[^=]*= ({|\w+;?$)/;
    const links = source.statements.filter(
      (one) => ts.isImportDeclaration(one) || ts.isExportDeclaration(one) || commonjs.test(one.getText()),
    );
    return links.flatMap((one) => {
      const first = line(one.getStart());
      return Array.from({ length: line(one.end) - first + 1 }, (_, index) => first + index);
    });
  },

  exports(entries) {
    const current = program();
    const checker = current.getTypeChecker();
    return entries.flatMap((entry) => {
      const symbol = checker.getSymbolAtLocation(current.getSourceFile(absolute(entry)));
      const names = symbol ? checker.getExportsOfModule(symbol) : [];
      return names.map(({ name }) => `${name} from ${entry}`);
    });
  },

  // "Move to file". Returns why it would not, if so.
  move(file, line, to) {
    const source = program().getSourceFile(absolute(file));
    const lineOf = (name) => source.getLineAndCharacterOfPosition(name.getStart()).line + 1;
    const statement = source.statements.find((one) => declared(one) && lineOf(declared(one)) === line);
    const range = { pos: statement.getStart(), end: statement.end };
    const action = "Move to file";
    const target = { targetFile: absolute(to) };
    const result = service.getEditsForRefactor(
      source.fileName, format, range, action, action, preferences, target,
    );
    if (!result?.edits.length) return result?.notApplicableReason ?? "no edits";
    apply(result.edits);
  },

  rename(file, to) {
    program();
    apply(service.getEditsForFileRename(absolute(file), absolute(to), format, preferences));
    fs.renameSync(absolute(file), absolute(to));
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [method, ...given] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: methods[method](...given) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
});
