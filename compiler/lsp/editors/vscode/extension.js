// Starts `trimaran lsp` for Tri documents.

const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: "trimaran", args: ["lsp"] };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "tri" }));
  client = new LanguageClient("tri", "Tri", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
