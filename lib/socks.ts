// The package is CommonJS, which the build can load on first use only through a module like this one.
export { SocksClient } from 'socks'
