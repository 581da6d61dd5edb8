import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { console: "readonly", WebAssembly: "readonly" } } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  // The viewer's tests run some of their functions in the page.
  { files: ["viewer/**", "tests/view/**"], languageOptions: { globals: globals.browser } },
  { files: ["bindings/npm/**"], languageOptions: { globals: globals["shared-node-browser"] } },
];
