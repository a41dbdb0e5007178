declare module 'picomatch' {
  const picomatch: {
    (glob: string, options: { dot: boolean; posix: boolean }): (path: string) => boolean
    scan(pattern: string): { base: string; glob: string }
  }
  export default picomatch
}
