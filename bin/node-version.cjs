exports.requireSupportedNode = () => {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return
  const found = process.versions.node
  console.error(`dscode needs Node 20.19+ or 22.12+, not ${found}: install a newer one from https://nodejs.org.`)
  process.exit(1)
}
