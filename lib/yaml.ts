// What to `import()` in place of the package, which is CommonJS and would have only a default export in the bundle.
export { parseDocument, stringify } from 'yaml'
