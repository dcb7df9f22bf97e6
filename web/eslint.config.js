import js from "@eslint/js";

// The type check knows the globals.
export default [{ ignores: ["dist", "drawing", "example"] }, js.configs.recommended, { rules: { "no-undef": "off" } }];
