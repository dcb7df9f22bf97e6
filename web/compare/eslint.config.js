import js from "@eslint/js";

// The type check knows the globals.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
