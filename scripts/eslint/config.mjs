import js from "@eslint/js";

const globals = { console: "readonly", WebAssembly: "readonly" };

export default [js.configs.recommended, { languageOptions: { globals } }];
