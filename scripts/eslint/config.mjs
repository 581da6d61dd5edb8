import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { console: "readonly", WebAssembly: "readonly" } } },
  // The viewer's tests run some of their functions in the page.
  { files: ["viewer/**", "tests/view/**"], languageOptions: { globals: globals.browser } },
  { files: ["bindings/npm/**"], languageOptions: { globals: globals["shared-node-browser"] } },
];
